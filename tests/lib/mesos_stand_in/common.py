"""What the stand-ins share: recorded replies, real processes and the HTTP plumbing."""
import json
import os
import signal
import subprocess
import sys
import threading
import traceback
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RECORDED = Path(__file__).resolve().parents[2] / "recorded" / "mesos-master"
lock = threading.RLock()
settings = {}  # what a test has asked for; see `server` in mesos.bash
processes = []


def recorded(name):
    """The status and body that a real master sent."""
    head, body = (RECORDED / f"{name}.reply.http").read_bytes().split(b"\r\n\r\n", 1)
    return int(head.split()[1]), body


def recorded_events(name):
    rest = (RECORDED / f"{name}.recordio").read_bytes()
    while rest:
        length, rest = rest.split(b"\n", 1)
        yield json.loads(rest[: int(length)])
        rest = rest[int(length) :]


def log(name, entry):
    with open(name, "a") as file:
        print(json.dumps(entry), file=file)


def fault(words):
    """A mistake of the client's that a real server would pass over. It fails the test."""
    log("faults", words)


def start_process(argv, sandbox, variables):
    """As an agent does: in the sandbox, with no HOME or USER."""
    os.makedirs(sandbox, exist_ok=True)
    with open(f"{sandbox}/stderr", "w") as output:
        process = subprocess.Popen(
            argv, cwd=sandbox, env={"PATH": "/usr/local/bin:/usr/bin:/bin", **variables},
            stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    processes.append(process)
    return process


def ending(code):
    """The executor's words for a process's return code."""
    return f"Command exited with status {code}" if code >= 0 else f"Command terminated with signal {signal.strsignal(-code)}"


def signal_process(process, number):
    if process.returncode is None:
        try:
            os.killpg(process.pid, number)
        except ProcessLookupError:
            pass


def stop_process(process):
    signal_process(process, signal.SIGTERM)
    later(3, signal_process, process, signal.SIGKILL)


def later(seconds, function, *arguments):
    def locked():
        with lock:
            function(*arguments)

    timer = threading.Timer(seconds, locked)
    timer.daemon = True
    timer.start()


def when_ended(process, function):
    def wait():
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        with lock:
            signal_process(process, signal.SIGKILL)  # what it left behind
            function(process.wait())

    threading.Thread(target=wait, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def send(self, status, body=b"", headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def answer(self):
        url = urllib.parse.urlsplit(self.path)
        self.route, self.query = url.path, dict(urllib.parse.parse_qsl(url.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            self.json = json.loads(self.body or "{}")
        except ValueError:
            return recorded("400-broken-json")
        authorization = self.headers.get("Authorization")
        log("requests", {"server": self.server.name, "method": self.command, "path": self.path,
                         "authorization": authorization, "body": self.json})
        if self.server.name in settings.get("guarded", []) and authorization != settings["authorization"]:
            return recorded("401-state")
        if self.body and "Content-Type" not in self.headers:
            return recorded("400-no-content-type")
        if self.body and self.headers["Content-Type"] != "application/json":
            return recorded("415-charset")
        canned = settings.get("canned", {}).get(self.route)
        if isinstance(canned, str):
            return recorded(canned)
        if canned:
            return canned["status"], canned.get("body", "").encode() * canned.get("times", 1), canned.get("headers")
        return self.server.answer(self)

    def serve(self):
        """An answer is a reply, or a function that writes one. `unanswered` loses it."""
        with lock:
            answer = self.answer()
            is_lost = settings.get("unanswered") in (self.json_type(), f"{self.command} {self.route}")
        if is_lost:
            self.close_connection = True
        elif callable(answer):
            answer()
        else:
            self.send(*answer)

    def json_type(self):
        return getattr(self, "json", {}).get("type", "")

    do_GET = do_POST = do_PUT = do_DELETE = serve


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, name, answer, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.name, self.answer = name, answer
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # a client may hang up
            fault(traceback.format_exc())
