"""capture_syslog.py COMMAND...: in a private mount namespace, prints what the command sends to /dev/log."""
import os
import socket
import subprocess
import sys

subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/dev"], check=True)
os.mknod("/dev/null", 0o20666, os.makedev(1, 3))
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
    log.bind("/dev/log")
    subprocess.run(sys.argv[1:], check=True)
    log.setblocking(False)
    try:
        while True:
            print(log.recv(65536).decode())
    except BlockingIOError:
        pass
