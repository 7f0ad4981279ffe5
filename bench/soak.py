"""soak.py CEBATCH DIRECTORY MINUTES: blahpd in sudo mode, with 100,000 live jobs in 20 accounts.

Each job is polled every five minutes, while ten a second arrive and ten end. Slurm's commands are stand-ins.
Prints the polling's share of a core in percent, the peak memory in MB, and its growth after the first third.
"""

import collections
import json
import os
import pathlib
import resource
import subprocess
import sys
import time

from copies import add_copy, squeue_row
from gateway import Daemon

ACCOUNTS = [f"soak{n}" for n in range(20)]
JOBS_PER_ACCOUNT = int(os.environ.get("SOAK_JOBS", 100000)) // len(ACCOUNTS)
POLL_PERIOD_S = 300
ARRIVALS_PER_S = 10
SUBMISSION = 'BLAH_JOB_SUBMIT 1 [Cmd="/bin/true";GridType="slurm"]'
RESULT = "format 1\njob_id {}\nrun 1\nhost wn1\nexit_code 0\ncause \ndetail \nend\n"
FIRST_UID = 52000

cebatch, directory, minutes = sys.argv[1], pathlib.Path(sys.argv[2]), float(sys.argv[3])


def state_dir(account):
    return directory / "state" / str(FIRST_UID + ACCOUNTS.index(account))


def start_job(record, path):
    """As after a poll that has seen it run."""
    path.write_text(json.dumps(dict(record, hosts=["wn1"], started_epoch_s=int(time.time())), indent=1))
    run_dir = pathlib.Path(record["job_dir"], "run", "0")
    run_dir.mkdir(parents=True)
    (run_dir / "started").symlink_to(f"{record['native_id']} {record['tag']}")
    (run_dir / "usage").write_text("10 1 2000\n")


def end_job(account, record):
    os.seteuid(FIRST_UID + ACCOUNTS.index(account))
    pathlib.Path(record["job_dir"], "run/0/result").write_text(RESULT.format(record["native_id"]))
    os.seteuid(0)


def fill(submitter):
    """Each account submits one job, which is copied. Half of the copies run."""
    live = {}
    for index, account in enumerate(ACCOUNTS):
        submitter.say(f"BLAH_SET_SUDO_ID {account}")
        submitter.ask(SUBMISSION)
        while submitter.open_count:
            submitter.collect()
        model = json.loads(next(state_dir(account).glob("*.json")).read_text())
        live[account] = [add_copy(model, state_dir(account), 10**8 + index * 10**6 + n) for n in range(JOBS_PER_ACCOUNT)]
        for record in live[account][::2]:
            start_job(record, state_dir(account) / f"{record['key']}.json")
        rows = (squeue_row(record, account, "PENDING" if n % 2 else "RUNNING") for n, record in enumerate(live[account]))
        (directory / "queues" / account).write_text("\n".join(rows) + "\n")
        subprocess.run(["chown", "-R", account, state_dir(account)], check=True)
    return live


def enqueue(account, job_id):
    """Puts a job that has just arrived into the stand-in's queue."""
    key = os.readlink(state_dir(account) / f"{job_id.replace('/', '+')}.id")
    with open(directory / "queues" / account, "a") as queue:
        print(squeue_row(json.loads((state_dir(account) / f"{key}.json").read_text()), account), file=queue)


def tree_pss_mb(pid):
    """Of a process and its descendants, with shared pages counted once."""
    try:
        own_kib = int(pathlib.Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (OSError, IndexError):
        return 0
    return own_kib / 1024 + sum(map(tree_pss_mb, children))


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    # Two daemons, so that the polling's CPU time can be told from the submissions'.
    submitter, poller = Daemon([cebatch, "blahpd"]), Daemon([cebatch, "blahpd"])
    live = fill(submitter)
    rounds = collections.deque((a, live[a][n]["id"]) for n in range(JOBS_PER_ACCOUNT) for a in ACCOUNTS)
    running = {record["id"]: record for records in live.values() for record in records[::2]}
    polls_per_s, ended, told_count = len(rounds) / POLL_PERIOD_S, set(), 0
    poll_count = arrival_count = 0
    own_mb, peak_mb = [], 0
    start_s = time.monotonic()
    while (now_s := time.monotonic() - start_s) < minutes * 60:
        while poll_count < now_s * polls_per_s:
            account, job_id = rounds.popleft()
            poller.say(f"BLAH_SET_SUDO_ID {account}")
            poller.ask(f"BLAH_JOB_STATUS {int(job_id in ended)} {job_id}")
            if job_id not in ended:
                rounds.append((account, job_id))
            poll_count += 1
        while arrival_count < now_s * ARRIVALS_PER_S:
            index = arrival_count % len(ACCOUNTS)
            submitter.say(f"BLAH_SET_SUDO_ID {ACCOUNTS[index]}")
            submitter.ask(SUBMISSION.replace(" 1 ", f" {index} "))
            account, job_id = next(job for job in rounds if job[1] in running)
            end_job(account, running.pop(job_id))
            ended.add(job_id)
            arrival_count += 1
        for fields in submitter.collect(0):
            enqueue(ACCOUNTS[int(fields[0])], fields[-1])
            rounds.append((ACCOUNTS[int(fields[0])], fields[-1]))
        for fields in poller.collect(0.05):
            assert fields[0] == "0" or fields[3] == "4", fields
            told_count += fields[3] == "4"
        own_mb.append(int(pathlib.Path(f"/proc/{poller.process.pid}/statm").read_text().split()[1]) / 256)
        peak_mb = max(peak_mb, tree_pss_mb(poller.process.pid))
    before_s = children_cpu_s()
    poller.finish()
    cpu_s = children_cpu_s() - before_s
    submitter.finish()
    assert told_count, "no job was seen to end"
    third = len(own_mb) // 3
    print(f"{100 * cpu_s / now_s:.1f} {peak_mb:.1f} {max(own_mb[third:]) - max(own_mb[:third]):.2f} {poll_count} {told_count}")


main()
