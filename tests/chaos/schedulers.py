"""A private Grid Engine or Slurm, and the strangers' jobs in it."""
import os
import subprocess
import time
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
# Strangers have the account and the name of our jobs, as the pilots of one VO do.
JOB_NAME = "pilot"


def run(*argv, stdin="", check=False, timeout_s=300) -> subprocess.CompletedProcess:
    return subprocess.run([str(word) for word in argv], input=stdin, text=True, capture_output=True,
                          check=check, timeout=timeout_s)


class Scheduler:
    tool: str
    port_variable: str

    def __init__(self, directory: Path):
        self.directory = directory
        os.environ[self.port_variable] = run(TOOLS / "free-port", check=True).stdout.strip()
        self.tell("start")
        for setting in (directory / "env").read_text().split()[1:]:
            name, value = setting.split("=", 1)
            os.environ[name] = value
        os.environ["PATH"] = "/usr/lib/gridengine:" + os.environ["PATH"]

    def tell(self, verb: str) -> None:
        run(TOOLS / self.tool, verb, self.directory, check=True)

    def mend_nodes(self) -> None:
        """What an admin would do after a fault."""

    def has_cancelled(self, number: str) -> bool:
        return False

    def submit_stranger(self, kind: str) -> str:
        """`kind` is held, waiting, or quick for one that succeeds at once. Returns its number."""
        return run(*self.submit_command, *self.options[kind], stdin="#!/bin/sh\n").stdout.strip()


class GridEngine(Scheduler):
    tool, port_variable = "gridengine-up", "GE_PORT"
    submit_command = ["qsub", "-terse", "-N", JOB_NAME, "-j", "y", "-o", "/dev/null"]
    options = {"held": ["-h"], "waiting": ["-a", "203701010000"], "quick": []}
    remove_command = "qdel"

    def tell(self, verb: str) -> None:
        super().tell(verb)
        # The master itself drops a new job whose number the node still holds, and that looks like a qdel.
        deadline = time.monotonic() + 60
        while verb == "wipe" and any(self.directory.glob("**/active_jobs/*")) and time.monotonic() < deadline:
            time.sleep(0.2)

    def waiting_jobs(self) -> dict[str, str]:
        rows = [line.split() for line in run("qstat", "-s", "p", check=True).stdout.splitlines()[2:]]
        return {row[0]: "held" if "h" in row[4] else "waiting" for row in rows}


class Slurm(Scheduler):
    tool, port_variable = "slurm-up", "SLURM_UP_PORT"
    submit_command = ["sbatch", "--parsable", "-J", JOB_NAME, "-o", "/dev/null"]
    options = {"held": ["--hold"], "waiting": ["--begin=2037-01-01"], "quick": []}
    remove_command = "scancel"

    def has_cancelled(self, number: str) -> bool:
        """A node that has lately run the number cancels the job, by the very request that scancel sends."""
        return f"job {number} and not able to requeue it, cancelling" in (self.directory / "slurmd.log").read_text()

    def mend_nodes(self) -> None:
        if "drain" in run("sinfo", "-h", "-o", "%T").stdout:
            run("scontrol", "update", "NodeName=node1", "State=RESUME")

    def waiting_jobs(self) -> dict[str, str]:
        listing = run("squeue", "-h", "-t", "PD", "-o", "%i %r", check=True).stdout
        return {line.split()[0]: "held" if "Held" in line else "waiting" for line in listing.splitlines()}


SCHEDULERS = {"sge": GridEngine, "slurm": Slurm}
