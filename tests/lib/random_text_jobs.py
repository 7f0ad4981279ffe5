"""random_text_jobs.py ROUNDS: puts seeded random bytes wherever a job has text, quoted as JDL asks.
Checks that no back end's script gains a directive, and that the running job gets the same bytes."""
import os
import random
import re
import subprocess
import sys

PIECES = [b"\n#$ -q x", b"\n#PBS -q x", b"\n#SBATCH -p x", b"\n#BSUB x", b"$(touch pwned)", b"`touch pwned`",
          b"${IFS}", b"'", b'"', b"\\", b"\\n", b"-", b"--help", b"*", b" ", b";", b"&", b"%", b"\xc3\xa9",
          b"\nEND_OF_INPUT\n", b"_PARAM_", b"x" * 5000]
# A carriage return cannot be written inside a JDL string: it is a line break there.
BYTES = [bytes([code]) for code in range(1, 256) if code != 13]
choice = random.Random(1225)


def text():
    return b"".join(choice.choice(choice.choice([PIECES, BYTES])) for _ in range(choice.randint(1, 10)))


def file_name(prefix):
    return prefix + text().replace(b"/", b"").replace(b"x" * 5000, b"")[:200]


def string(raw):
    return b'"' + raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n") + b'"'


def word(raw):
    return b"'" + raw.replace(b"'", b"'\\''") + b"'"


def cebatch(*arguments):
    done = subprocess.run(["cebatch", "submit", *arguments, "job.jdl"], capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_once():
    arguments, value = [text() for _ in range(3)], text()
    program, data, out, out_dir = file_name(b"-p"), file_name(b"-i"), file_name(b"-o"), file_name(b"d")
    with open(program, "wb") as script:
        script.write(b'#!/bin/sh\nprintf "%s\\0" "$@" "$V"; cat\n')
    with open(data, "wb") as contents:
        contents.write(b"input")
    with open("job.jdl", "wb") as jdl:
        jdl.write(b"JobName = %s; Executable = %s; Arguments = %s; Environment = %s; StdInput = %s;"
                  b"InputSandbox = {%s, %s}; StdOutput = %s; OutputSandbox = %s;" % tuple(map(string, [
                      text(), program, b" ".join(map(word, arguments)), b"V='" + value + b"'", data,
                      program, data, out, out])))

    for backend in ["sge", "pbs", "slurm"]:
        script = cebatch("--dry-run", "--backend", backend, b"--output-dir", out_dir)
        head, body = script.split(b"\n\n", 1)
        assert re.fullmatch(rb"#!/bin/bash(\n#(\$|PBS|SBATCH) -[-\w =/:.]+)+", head), head
        assert not re.search(rb"^\s*#(\$|PBS|SBATCH|BSUB)|\r|^.{32000}", body, re.M)
        script.decode("utf-8")
    cebatch("--wait", b"--output-dir", out_dir)
    with open(os.path.join(out_dir, out), "rb") as got:
        assert got.read() == b"\0".join(arguments + [value, b"input"])
    assert not os.path.exists("pwned")


for _ in range(int(sys.argv[1])):
    check_once()
