"""listed_verdicts.py sge|slurm <TABLE: compares cebatch check with the scheduler, for chosen jobs.

Each line of the table is options of qsub or sbatch, and may begin with JDL and " | ". It is judged
as a file, with the options as a raw directive of the site. Without JDL it is also submitted past
cebatch, and judged with --job. Prints each disagreement, and then a tally.
"""

import collections
import json
import pathlib
import shlex
import subprocess
import sys
import time

DEADLINE_S = 900
QUIET_ROUNDS = 2
Scheduler = collections.namedtuple("Scheduler", "submit hold script release cancel waiting unfinished")
SCHEDULERS = {
    "sge": Scheduler("qsub -terse -b y -o /dev/null -j y", "-h", "/bin/sleep 0", "qrls", "qdel", "qstat -s p", "qstat"),
    "slurm": Scheduler("sbatch --parsable -o /dev/null", "--hold", "--wrap true", "scontrol release", "scancel",
                       "squeue -h -o %F -t PD", "squeue -h -o %F"),
}


def run(command, *arguments):
    return subprocess.run([*shlex.split(command), *arguments], capture_output=True, text=True, timeout=300)


def first_words(command):
    return {line.split()[0] for line in run(command).stdout.splitlines() if line.split()[0].isdigit()}


def native_id(submission):
    """None if the job was refused."""
    return None if submission.returncode else submission.stdout.split()[-1].split("/")[-1].split(".")[0]


def judge(*arguments):
    checked = run("cebatch check --json --cluster idle.json", *arguments)
    assert checked.stdout, checked.stderr
    return json.loads(checked.stdout)


def submit_both_ways(scheduler, line):
    """Yields how the job was submitted, its id, and what check says of it. The jobs are held."""
    jdl, _, options = line.rpartition(" | ")
    pathlib.Path("job.jdl").write_text(f'Executable = "/bin/true"; {jdl}\n')
    arguments = ["--set", f"rule raw.directive={options}", "job.jdl"]
    yield "file", native_id(run("cebatch submit --hold", *arguments)), judge(*arguments)
    job_id = not jdl and native_id(run(f"{scheduler.submit} {options} {scheduler.hold} {scheduler.script}"))
    if job_id:
        yield "--job", job_id, judge("--job", job_id)


def drain(scheduler):
    """Returns the jobs that still wait, once later ones have passed them on an idle cluster."""
    deadline = time.monotonic() + DEADLINE_S
    quiet_rounds, waiting = 0, None
    while quiet_rounds < QUIET_ROUNDS:
        sentinel = native_id(run(f"{scheduler.submit} {scheduler.script}"))
        assert sentinel, "a job that asks for nothing was refused"
        while sentinel in first_words(scheduler.unfinished):
            assert time.monotonic() < deadline, "the cluster did not drain"
            time.sleep(0.5)
        time.sleep(2)  # for a scheduling run with the sentinel gone too
        is_quiet = first_words(scheduler.unfinished) == waiting
        quiet_rounds = quiet_rounds + 1 if is_quiet else 0
        waiting = first_words(scheduler.waiting)
    return waiting


def main(name):
    scheduler = SCHEDULERS[name]
    pathlib.Path("idle.json").write_text(run("cebatch probe").stdout)
    jobs = [(line, *job) for line in sys.stdin.read().splitlines() for job in submit_both_ways(scheduler, line)]
    run(scheduler.release, ",".join(job_id for _, _, job_id, _ in jobs if job_id))
    waiting = drain(scheduler)
    run(scheduler.cancel, *waiting)

    tally = collections.Counter()
    for line, way, job_id, row in jobs:
        fate = "refused" if not job_id else "waiting" if job_id in waiting else "started"
        tally[fate] += 1
        if (fate == "started") != (row["verdict"] in ("now", "later")):
            tally["wrong"] += 1
            print(f"{line} ({way}): {fate}, but {row['verdict']}", [cause["cause"] for cause in row["causes"]])
    print(json.dumps({fate: tally[fate] for fate in ("started", "refused", "waiting", "wrong")}))


main(*sys.argv[1:])
