"""Serves on loopback, in the working directory, until SIGTERM. With CERTIFICATE KEY, over TLS."""
import os
import signal
import ssl
import sys
import time

import common
import marathon
import master

ACTIONS = {action.__name__: action for action in (
    master.restart, master.lose_agent, master.return_agents, master.kill_task, marathon.kill_instances)}


def control(request):
    if request.route == "/set":
        common.settings.update(request.json)
    else:
        ACTIONS[request.route[1:]](*request.query.values())
    return (200,)


def stop(*_):
    common.lock.acquire()
    for process in common.processes:
        common.signal_process(process, signal.SIGKILL)
    os._exit(0)


def redirect(request):
    target = common.settings.get("leader", urls["MASTER"].split("//")[1])
    return common.recorded("307-tasks") + ({"Location": f"//{target}/master{request.path}"},)


tls = None
if len(sys.argv) == 3:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*sys.argv[1:])
agent = common.Server("agent", master.answer_as_agent)
urls = {name.upper(): common.Server(name, answer, tls).url for name, answer in {
    "master": master.answer,
    "standby": redirect,
    "leaderless": lambda _: common.recorded("503-state"),
    "marathon": marathon.answer,
    "myriad": marathon.answer_as_myriad,
}.items()}
urls["CONTROL"] = common.Server("control", control).url
master.allocate(agent.server_port)
signal.signal(signal.SIGTERM, stop)
with open("urls.new", "w") as file:
    file.writelines(f"{name}={url}\n" for name, url in urls.items())
os.rename("urls.new", "urls")
while True:
    time.sleep(0.05)  # any thread may get the signal, but only this one acts on it
