"""kill_submitters.py COUNT COMMAND...: for each key, kills the command at random moments until one
run succeeds, and prints what that run printed. Half of the kills take qsub down too."""
import glob
import json
import os
import random
import signal
import subprocess
import sys
import time


def children_of(pid):
    try:
        with open(f"/proc/{pid}/task/{pid}/children") as listing:
            return [int(child) for child in listing.read().split()]
    except OSError:
        return []


def is_bare_intent(key):
    for path in glob.glob(f"state/*/{key}.json"):
        with open(path) as record:
            return json.load(record)["native_id"] is None
    return False


def await_record(key, submitter):
    """On a busy machine, few random kills land between the intent and the id."""
    while submitter.poll() is None and not glob.glob(f"state/*/{key}.json"):
        time.sleep(0.001)


def main(count, command):
    choice = random.Random(4711)
    usual_s = 0.02
    intents = 0
    for number in range(count):
        argv = command + ["--id", f"key{number}"]
        for _ in range(choice.randint(1, 2)):
            victim = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            if number % 4:
                time.sleep(choice.uniform(0, 1.1 * usual_s))
            else:
                await_record(f"key{number}", victim)
            doomed = children_of(victim.pid) if choice.random() < 0.5 else []
            for pid in [victim.pid] * (victim.returncode is None) + doomed:
                try:
                    os.kill(pid, signal.SIGKILL)
                except ProcessLookupError:
                    pass
            victim.wait()
        intents += is_bare_intent(f"key{number}")
        is_fresh = not glob.glob(f"state/*/key{number}.json")
        start_s = time.monotonic()
        print(subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout, end="")
        if is_fresh:  # so that the kills cover a whole submission on a machine of any speed
            usual_s = (usual_s + time.monotonic() - start_s) / 2
    print("intents", intents, file=sys.stderr)


main(int(sys.argv[1]), sys.argv[2:])
