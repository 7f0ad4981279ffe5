"""The two ways in, the command and blahpd, and the jobs that go through them."""
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from schedulers import JOB_NAME, run

FINAL = ("done", "failed", "cancelled")


@dataclass
class Job:
    directory: Path
    exit_code: int
    id: str = ""
    key: str = ""
    was_cancelled: bool = False
    was_hurt: bool = False  # by a fault, so it may fail although its payload has ended well
    has_damaged_result: bool = False
    reason_before_start: str = ""  # if a poll said that it had failed, and its ledger was empty

    def ledger(self) -> list[str]:
        path = self.directory / "ledger"
        return path.read_text().split() if path.exists() else []


class Site:
    def __init__(self, build: Path, backend: str, directory: Path):
        self.program, self.backend, self.directory = build / "bin/cebatch", backend, directory
        self.spool = directory / "spool"
        (directory / "site.conf").write_text(
            f"[site]\nbackend = {backend}\nstate_dir = {directory}/state\nspool_dir = {self.spool}\n"
            f"settle_seconds = 3\n[gateway]\nshared_dirs = /\nlog_file = {directory}/log\n")
        os.environ.update(CEBATCH_SITE=str(directory / "site.conf"), BLAHPD_CONFIG_LOCATION=os.devnull)
        self.daemon = subprocess.Popen([build / "libexec/cebatch/blahpd"], text=True,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.daemon.stdout.readline()

    def cebatch(self, *words) -> subprocess.CompletedProcess:
        return run(self.program, *words)

    def say(self, line: str) -> str:
        print(line, file=self.daemon.stdin, flush=True)
        return self.daemon.stdout.readline().strip()

    def ask(self, command: str, argument: str) -> list[str]:
        """The fields of blahpd's result."""
        assert self.say(f"{command} 1 {argument}") == "S"
        deadline = time.monotonic() + 300
        while self.say("RESULTS") == "S 0":
            assert time.monotonic() < deadline, f"no result for {command}"
            time.sleep(0.01)
        return self.daemon.stdout.readline().replace("\\ ", "_").split()

    def write_job(self, name: str, seconds: float, exit_code: int) -> Job:
        job = Job(self.directory / name, exit_code)
        job.directory.mkdir()
        payload = job.directory / JOB_NAME
        payload.write_text(f"#!/bin/sh\ncd {job.directory}\necho $PPID >wrapper\necho start >>ledger\n"
                           f"sleep {seconds} || exit\necho end >>ledger\nexit {exit_code}\n")
        payload.chmod(0o755)
        (job.directory / "job.jdl").write_text(f'Executable = "{JOB_NAME}"; InputSandbox = "{payload}";\n')
        return job

    def submission(self, job: Job, *options) -> list:
        return [self.program, "submit", "--id", job.directory.name, *options, job.directory / "job.jdl"]

    def submit_by_gateway(self, job: Job) -> str:
        fields = self.ask("BLAH_JOB_SUBMIT", f'[Cmd="{job.directory / JOB_NAME}";GridType="{self.backend}";'
                                             f'ClientJobId="{job.directory.name}"]')
        return fields[-1] if fields[1] == "0" else ""

    def state_by_gateway(self, job: Job) -> str:
        fields = self.ask("BLAH_JOB_STATUS", job.id)
        if fields[1] != "0" or fields[3] not in "34":
            return "unknown"
        return "cancelled" if fields[3] == "3" else "done" if "ExitCode=0" in fields[4] else "failed"

    def statuses(self, jobs: list[Job]) -> dict[str, dict]:
        lines = self.cebatch("status", "--json", *(job.id for job in jobs)).stdout.splitlines() if jobs else []
        return {status["id"]: status for status in map(json.loads, lines)}

    def record_of(self, job: Job) -> Path:
        return self.directory / f"state/{os.geteuid()}/{job.key}.json"

    def spool_of(self, job: Job) -> Path:
        return self.spool / f"{os.geteuid()}/spool/{job.key}"
