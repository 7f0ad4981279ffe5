"""random_limits.py SEED COUNT RELIEF QUEUE...: compares cebatch check with a cluster that has limits.

It runs as root on the host ce of tools/hosts-up, while long jobs and reservations are in the way.
Random jobs of alice and bob are judged and submitted. Those said to start now must then start, and
those said to wait must not. Then the shell command RELIEF clears the way, and all must start
but those said never to. Prints each disagreement, and then a tally, in which "queued" counts the
waiting jobs that were also judged by their id.
"""

import collections
import json
import pathlib
import random
import subprocess
import sys
import time

from random_verdicts import random_layout, write_job

DEADLINE_S = 120
USERS = ("alice", "bob")


def cebatch(user, *arguments):
    return subprocess.run(["cebatch", *arguments], user=user, group=user, extra_groups=[],
                          capture_output=True, text=True, timeout=300)


def random_job(dice, queues):
    minutes = dice.choice([5, 10, 30, 45, 100, 200, 600])
    queue = f'QueueName = "{dice.choice(queues)}";' if dice.random() < 0.7 else ""
    return f'{random_layout(dice)} {queue} CERequirements = "other.GlueCEPolicyMaxWallClockTime > {minutes}";'


def has_started(path):
    return path.with_suffix(".started").exists()


def settle(expected):
    """Waits for these jobs to start, and then for the scheduler to pass the others over."""
    deadline = time.monotonic() + DEADLINE_S
    while not all(map(has_started, expected)) and time.monotonic() < deadline:
        time.sleep(0.3)
    time.sleep(3)


def judge(user, *arguments):
    checked = cebatch(user, "check", "--json", *arguments)
    rows = [json.loads(line) for line in checked.stdout.splitlines()]
    assert rows, checked.stderr
    return {row["subject"]: row for row in rows}


def main(seed, count, relief, *queues):
    dice = random.Random(int(seed))
    owners = {write_job(f"job{n}", random_job(dice, queues)): dice.choice(USERS) for n in range(int(count))}
    rows = {}
    for user in USERS:
        rows |= judge(user, *(path for path in owners if owners[path] == user))
    said = {path: rows[str(path)]["verdict"] for path in owners}
    tally = collections.Counter(said.values())

    def disagree(path, fate, row):
        tally["wrong"] += 1
        print(f"{path} of {owners[path]} {fate}, but check said {row}\n  {path.read_text()}")

    # A job that waits may hold back the cores that a later one would take, so those go in last.
    ids = {}
    for is_first in (True, False):
        batch = [path for path in owners if (said[path] == "now") == is_first]
        ids |= {path: cebatch(owners[path], "submit", path).stdout.strip() for path in batch}
        settle([path for path in batch if is_first and ids[path]])
    for path in owners:
        if said[path] != "unknown" and has_started(path) != (said[path] == "now"):
            disagree(path, "started" if has_started(path) else "did not start", rows[str(path)])

    waiting = [path for path in owners if ids[path] and not has_started(path)]
    queued = judge("root", *(f"--job={ids[path]}" for path in waiting))
    subprocess.run(relief, shell=True, check=True, stdout=subprocess.DEVNULL)
    settle([path for path in waiting if said[path] == "later"])
    for path in waiting:
        for row in rows[str(path)], queued[ids[path]]:
            if row["verdict"] not in ("unknown", "later" if has_started(path) else "never"):
                disagree(path, "started in the end" if has_started(path) else "never started", row)
    tally["queued"] = len(waiting)
    tally["queued_unknown"] = sum(row["verdict"] == "unknown" for row in queued.values())
    print(json.dumps({key: tally[key] for key in ("now", "later", "never", "unknown", "queued", "queued_unknown", "wrong")}))


main(*sys.argv[1:])
