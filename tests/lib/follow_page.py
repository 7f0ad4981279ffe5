"""follow_page.py HOSTS PAGE: does what a page of the manual says, on the submit host of tools/hosts-up.

A block after "... as `PATH`:" is saved there: by root if PATH is absolute, and else by the account of
the next command. In a console block, "NAME$ " and "root# " start a command of that account, and the
lines below are its output. There 4711 stands for any job's number, and "..." for any text or, alone on
a line, for any lines. A command may fail only if its output has an error, or the next one is "echo $?".
With REWRITE_PAGES set, output that differs is written into the page."""
import dataclasses
import difflib
import os
import pathlib
import re
import shlex
import subprocess
import sys
import time

HOSTS_UP = pathlib.Path(__file__).resolve().parents[2] / "tools/hosts-up"
END = "@@end-of-command"
BLOCK = re.compile(r"(?:\bas `(?P<path>[^`\n]+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```$", re.S | re.M)
PROMPT = re.compile(r"^(?:(root)#|([a-z]\w*)\$) (.*)\n", re.M)
# What differs from run to run: job ids, times, ages, and which node of all.q the scheduler chooses.
VARYING = [(r"(sge|local)/\d+/\d+", r"\1/ID"), (r"\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?Z?)?", "TIME"),
           (r" \d+[sm]\b", " AGE"), (r"\bwn[12]\b", "NODE"), (r"[ \t\r]+", " "), (r"(?m)^ | $", "")]
# A reader repeats these until the scheduler has caught up.
QUESTION = re.compile(r"cebatch (status|history|report|check --job)|\w+_status\.sh")
REWRITES = bool(os.environ.get("REWRITE_PAGES"))
PATIENCE_S = 8 if REWRITES else 120


@dataclasses.dataclass
class Step:
    account: str
    command: str
    output: str = ""
    place: slice = None  # of the output in the page


class Shell:
    def __init__(self, hosts: str, account: str):
        self.status = 0
        self.process = subprocess.Popen(
            [HOSTS_UP, "on", hosts, "ce", "setpriv", "--reuid", account, "--regid", account, "--init-groups",
             "--reset-env", "env", "ASAN_OPTIONS=" + os.environ.get("ASAN_OPTIONS", ""), "bash"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.run(f". /srv/env; set -o pipefail; cd /home/{account}")

    def run(self, command: str) -> str:
        self.process.stdin.write(f"(exit {self.status}); {{ {command}\n}} </dev/null; echo {END} $?\n")
        self.process.stdin.flush()
        output = ""
        for line in self.process.stdout:
            text, is_end, status = line.partition(END)
            output += text
            if is_end:
                self.status = int(status)
                return output
        sys.exit(f"the shell ended at: {command}\n{output}")


def read_steps(page: str) -> list[Step]:
    steps, files = [], []
    for block in BLOCK.finditer(page):
        if block["path"]:
            files.append((block["path"], block["text"]))
        if block["kind"] != "console":
            continue
        prompts = list(PROMPT.finditer(page, *block.span("text")))
        if not prompts or prompts[0].start() != block.start("text"):
            sys.exit(f"a console block must start with a prompt:\n{block['text']}")
        for prompt, end in zip(prompts, [later.start() for later in prompts[1:]] + [block.end("text")]):
            account = prompt[1] or prompt[2]
            steps += [Step("root" if path.startswith("/") else account, f"printf %s {shlex.quote(text)} >{path}")
                      for path, text in files]
            files = []
            steps.append(Step(account, prompt[3], page[prompt.end():end], slice(prompt.end(), end)))
    return steps


def matches(shown: str, output: str) -> bool:
    for pattern, replacement in VARYING:
        shown, output = re.sub(pattern, replacement, shown), re.sub(pattern, replacement, output)
    lines = [r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
             for line in shown.splitlines()]
    return re.fullmatch("".join(lines).replace("4711", r"\d+"), output) is not None


def take(step: Step, shell: Shell) -> str:
    deadline = time.monotonic() + PATIENCE_S
    output = shell.run(step.command)
    while not matches(step.output, output) and QUESTION.match(step.command) and time.monotonic() < deadline:
        time.sleep(0.5)
        output = shell.run(step.command)
    return output


def main(hosts: str, path: pathlib.Path) -> None:
    page = path.read_text()
    steps = read_steps(page)
    if not steps:
        sys.exit(f"{path.name} has no commands")
    shells = {account: Shell(hosts, account) for account in {step.account for step in steps}}
    changes = []
    for step, following in zip(steps, [*steps[1:], Step("", "")]):
        shell = shells[step.account]
        output = take(step, shell)
        may_fail = following.command == "echo $?" or "error: " in output
        if shell.status and not may_fail:
            sys.exit(f"{step.command}\n{output}exit status {shell.status}")
        if matches(step.output, output):
            continue
        if not REWRITES or not step.place:
            difference = difflib.unified_diff(step.output.splitlines(True), output.splitlines(True), "page", "output")
            sys.exit(f"{step.command}\n{''.join(difference)}")
        changes.append((step.place, output))
    for shell in shells.values():
        shell.process.communicate()
    for place, output in reversed(changes):
        page = page[:place.start] + output + page[place.stop:]
    if changes:
        path.write_text(page)


main(sys.argv[1], pathlib.Path(sys.argv[2]))
