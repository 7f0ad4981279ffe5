"""random_verdicts.py SEED COUNT QUEUE...: compares cebatch check with what the scheduler then does.

Each job is judged on the idle cluster, and then all are submitted. One that has not started once
the cluster has drained, and later jobs have passed it, is one that the scheduler will never start.
A job named "fast" should get a node property from the site file. Prints each disagreement.
"""

import collections
import json
import pathlib
import random
import subprocess
import sys
import time

DEADLINE_S = 900
QUIET_ROUNDS = 3


def cebatch(*arguments):
    return subprocess.run(["cebatch", *arguments], capture_output=True, text=True, timeout=300)


def random_layout(dice):
    kind = dice.choice(["serial", "threads", "threads", "hosts", "anywhere", "whole"])
    if kind == "threads":
        return f"CpuNumber = {dice.choice([2, 3, 4, 6, 8, 9, 12, 13, 16, 17])};"
    if kind == "hosts":
        width = dice.choice([1, 2, 4, 5, 8])
        return f"SMPGranularity = {width}; CpuNumber = {width * dice.randint(1, 3) + dice.randint(0, 1)};"
    if kind == "anywhere":
        return f'JobType = "MPICH"; CpuNumber = {dice.choice([2, 3, 5, 12, 14, 15, 20, 28, 29])};'
    return "WholeNodes = true;" if kind == "whole" else ""


def random_job(dice, queues):
    terms = [
        f"other.{name} >= {dice.choice(values)}"
        for name, values in [
            ("GlueCEPolicyMaxWallClockTime", [10, 20, 21, 30, 31, 120, 121, 2880, 2881]),
            ("GlueCEPolicyMaxCPUTime", [60, 240, 241, 2000]),
            ("GlueHostMainMemoryRAMSize", [500, 2000, 4000, 4001, 8192, 8193, 32000, 32001]),
            ("GlueHostMainMemoryVirtualSize", [4096, 4097, 12000, 20480, 20481]),
        ]
        if dice.random() < 0.3
    ]
    lines = [random_layout(dice)]
    if terms:
        lines.append(f'CERequirements = "{" && ".join(terms)}";')
    if dice.random() < 0.2:
        lines.append(f"GPUNumber = {dice.randint(1, 3)};")
    if dice.random() < 0.5:
        lines.append(f'QueueName = "{dice.choice(queues)}";')
    if dice.random() < 0.15:
        lines.append('JobName = "fast";')
    return " ".join(lines)


def write_job(name, text):
    path = pathlib.Path(f"{name}.jdl")
    marker = path.with_suffix(".started").resolve()
    path.write_text(f'Executable = "/usr/bin/touch"; Arguments = "{marker}"; {text}\n')
    return path


def drain(paths):
    """Returns once nothing has run or started while several single jobs came and went."""
    sentinel = write_job("sentinel", 'CERequirements = "other.GlueCEPolicyMaxWallClockTime > 5";')
    deadline = time.monotonic() + DEADLINE_S
    quiet_rounds, started_before = 0, None
    while quiet_rounds < QUIET_ROUNDS:
        assert time.monotonic() < deadline, "the cluster did not drain"
        passed = cebatch("submit", "--wait", sentinel)
        assert passed.returncode == 0, passed.stderr
        time.sleep(2)  # for a scheduling run with the sentinel gone too
        states = [json.loads(line)["state"] for line in cebatch("status", "--json").stdout.splitlines()]
        started = {path for path in paths if path.with_suffix(".started").exists()}
        is_quiet = started == started_before and "running" not in states
        quiet_rounds = quiet_rounds + 1 if is_quiet else 0
        started_before = started
    return started


def main(seed, count, *queues):
    dice = random.Random(int(seed))
    paths = [write_job(f"job{number}", random_job(dice, queues)) for number in range(int(count))]
    pathlib.Path("idle.json").write_text(cebatch("probe").stdout)
    checked = cebatch("check", "--json", "--cluster", "idle.json", *paths)
    verdicts = {row["subject"]: row for row in map(json.loads, checked.stdout.splitlines())}
    assert len(verdicts) == len(paths), checked.stderr
    submitted = {path: cebatch("submit", path) for path in paths}
    started = drain(paths)

    tally = collections.Counter()
    for path, submission in submitted.items():
        row = verdicts[str(path)]
        fate = "started" if path in started else "refused" if submission.returncode else "waiting"
        if fate == "waiting" and '"cancelled"' in cebatch("status", "--json", submission.stdout.strip()).stdout:
            fate = "refused"  # OpenPBS accepts a job that no route takes, and then drops it
        tally[fate] += 1
        said = {row["verdict"]}
        if fate == "waiting":
            queued = cebatch("check", "--json", "--job", submission.stdout.strip())
            said.add(json.loads(queued.stdout)["verdict"] if queued.stdout else queued.stderr)
        if not said <= ({"now"} if fate == "started" else {"never", "down"}):
            tally["wrong"] += 1
            print(f"{path}: {fate}, but check said {said}\n  {path.read_text()}  {row['causes']}")
            print(" ", cebatch("status", "--json", submission.stdout.strip()).stdout or submission.stderr)
    waiting = [result.stdout.strip() for path, result in submitted.items() if path not in started]
    cebatch("cancel", *filter(None, waiting))
    print(json.dumps({fate: tally[fate] for fate in ("started", "refused", "waiting", "wrong")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
