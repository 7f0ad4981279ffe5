"""Plays a gateway in front of blahpd. Job ids come on standard input.

gateway.py CEBATCH arrive GRID_TYPE COUNT SECONDS   submits over a minute, and polls each job every 20 s, for
                                                    SECONDS in all; prints the ids
gateway.py CEBATCH ask COMMAND                      asks this about each id, 50 at a time, as HTCondor does
gateway.py CEBATCH flood COMMAND                    the same, all at once
"""

import heapq
import queue
import subprocess
import sys
import threading
import time

POLL_PERIOD_S = 20
ARRIVAL_S = 60


class Daemon:
    def __init__(self, argv):
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.results = queue.SimpleQueue()
        self.open_count = 0
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        for line in self.process.stdout:
            if line[0].isdigit() or line[0] in "EF":
                self.results.put(line.replace("\\ ", "_").split())

    def say(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def ask(self, *requests):
        self.open_count += len(requests)
        self.say(*requests)

    def collect(self, pause_s=0.02):
        """The results that have come, each as its fields. A failure ends the benchmark."""
        self.say("RESULTS")
        time.sleep(pause_s)
        results = [self.results.get() for _ in range(self.results.qsize())]
        self.open_count -= len(results)
        for fields in results:
            assert fields[1] == "0", fields
        return results

    def finish(self):
        while self.open_count:
            self.collect()
        self.say("QUIT")
        self.process.wait()


def arrive(daemon, grid_type, count, seconds):
    start_s = time.monotonic()
    due = [(start_s + ARRIVAL_S * n / int(count), "") for n in range(int(count))]
    while time.monotonic() < start_s + float(seconds):
        while due and due[0][0] <= time.monotonic():
            job_id = heapq.heappop(due)[1]
            if job_id:
                daemon.ask(f"BLAH_JOB_STATUS 2 {job_id}")
                heapq.heappush(due, (time.monotonic() + POLL_PERIOD_S, job_id))
            else:
                daemon.ask(f'BLAH_JOB_SUBMIT 1 [Cmd="/bin/true";GridType="{grid_type}"]')
        for fields in daemon.collect():
            if fields[0] == "1":
                print(fields[-1])
                heapq.heappush(due, (time.monotonic(), fields[-1]))


def ask(daemon, command, max_open_count=50):
    for job_id in sys.stdin.read().split():
        while daemon.open_count >= max_open_count:
            daemon.collect()
        daemon.ask(f"{command} 1 {job_id}")


def flood(daemon, command):
    daemon.ask(*(f"{command} 1 {job_id}" for job_id in sys.stdin.read().split()))


if __name__ == "__main__":
    blahpd = Daemon([sys.argv[1], "blahpd"])
    {"arrive": arrive, "ask": ask, "flood": flood}[sys.argv[2]](blahpd, *sys.argv[3:])
    blahpd.finish()
