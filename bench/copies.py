"""copies.py RECORD COUNT: fills the record's directory with that many jobs like it.

Prints, for a stand-in, what squeue would say of them. The record itself goes.
"""

import json
import os
import pathlib
import pwd
import sys
import time


def squeue_row(record, user, state="PENDING"):
    submitted = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(record["submitted_epoch_s"]))
    host, reason = ("wn1", "None") if state == "RUNNING" else ("n/a", "Priority")
    return f"{record['native_id']}|N/A|{state}|0|{host}|{reason}|{user}|{submitted}|0|main|cebatch:{record['tag']}|true"


def add_copy(model, state_dir, number):
    key = f"copy{number:018}"
    job_id = f"{model['backend']}/{model['stamp']}/{number}"
    job_dir = f"{state_dir}/spool/{key}"
    record = dict(model, id=job_id, key=key, tag=f"{key}-{model['tag'][-12:]}", native_id=str(number),
                  queue="main", job_dir=job_dir, output_dir=f"{job_dir}/out")
    os.makedirs(job_dir)
    pathlib.Path(f"{state_dir}/{key}.json").write_text(json.dumps(record, indent=1) + "\n")
    pathlib.Path(f"{state_dir}/{key}.lock").touch()
    os.symlink(key, f"{state_dir}/{job_id.replace('/', '+')}.id")
    return record


if __name__ == "__main__":
    path = pathlib.Path(sys.argv[1]).absolute()
    original = json.loads(path.read_text())
    path.unlink()
    path.with_suffix(".lock").unlink()
    for n in range(int(sys.argv[2])):
        print(squeue_row(add_copy(original, path.parent, 1000 + n), pwd.getpwuid(os.geteuid()).pw_name))
