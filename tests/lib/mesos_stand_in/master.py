"""A Mesos master and its agents. Tasks really run; events and errors have the recorded shapes."""
import base64
import json
import os
import queue
import re
import signal
import stat
import time
import uuid

import protocol
from common import (ending, fault, later, recorded, recorded_events, settings, signal_process,
                    start_process, stop_process, when_ended)

LIVE = ("TASK_STAGING", "TASK_STARTING", "TASK_RUNNING", "TASK_UNREACHABLE")
EVENTS = {event["type"]: event for event in recorded_events("exit3-subscribe")}
frameworks, offers = {}, {}
absent_agents, awaited_agents = set(), set()  # the second: by a master that has restarted


def agents():
    """By name: the amount of each resource, as NAME or NAME/ROLE, and the attributes."""
    default = {f"node{n}": {"cpus": 16, "mem": 16000} for n in (1, 2, 3)}
    return {name: agent for name, agent in settings.get("agents", default).items() if name not in absent_agents}


def key_of(entry):
    return entry["name"] + ("" if entry.get("role", "*") == "*" else "/" + entry["role"])


def amounts(resources):
    sums = {}
    for entry in resources:
        sums[key_of(entry)] = sums.get(key_of(entry), 0) + entry["scalar"]["value"]
    return sums


def total(amounts_by_key, name):
    return sum(amount for key, amount in amounts_by_key.items() if key.split("/")[0] == name)


def all_tasks():
    return [task for framework in frameworks.values() for task in framework.tasks.values()]


def free_amounts(name):
    free = {key: amount for key, amount in agents()[name].items() if key != "attributes"}
    for task in all_tasks():
        if task.agent == name and task.state in LIVE:
            for key, amount in task.amounts.items():
                free[key] -= amount
    return free


def resource_entry(key, amount, role):
    name, _, owner = key.partition("/")
    return {"name": name, "type": "SCALAR", "scalar": {"value": float(amount)}, "role": owner or "*",
            "allocation_info": {"role": role}, **({"reservation": {"principal": "operator"}} if owner else {})}


def task_error(info, agent, room):
    """Why the master refuses a task, or None. It takes the task's resources out of `room`."""
    for entry in info["resources"]:
        key = key_of(entry)
        room[key] = room.get(key, 0) - entry["scalar"]["value"]
        if room[key] < 0 or entry.get("reservation") != resource_entry(key, 0, "").get("reservation"):
            return f"Total resources {key} required by task and its executor is more than available"
    if info["agent_id"]["value"] != agent:
        return "Task uses invalid agent"
    if not re.fullmatch(r"[^/\\\0-\37]{1,255}", info["task_id"]["value"]):
        return "Task ID contains invalid characters"
    if info.get("max_completion_time", {}).get("nanoseconds", 0) < 0:
        return "Task's `max_completion_time` must be non-negative"
    return None


class Task:
    def __init__(self, framework, info):
        self.framework, self.id, self.agent = framework, info["task_id"]["value"], info["agent_id"]["value"]
        self.amounts, self.state, self.cause = amounts(info["resources"]), "TASK_STAGING", {}
        self.statuses, self.unacknowledged = [], []
        command = info["command"]
        self.process = start_process(
            [command["value"], *command["arguments"][1:]],
            f"sandboxes/frameworks/{framework.id}/executors/{self.id}/runs/latest",
            {variable["name"]: variable["value"] for variable in command["environment"]["variables"]})
        self.update("TASK_STARTING")
        self.update("TASK_RUNNING")
        when_ended(self.process, self.end)
        if "max_completion_time" in info:
            later(info["max_completion_time"]["nanoseconds"] / 1e9, self.run_out_of_time)

    def update(self, state, **more):
        """An agent sends one update at a time, and the next when that is acknowledged."""
        self.state = state
        self.unacknowledged.append({
            **EVENTS["UPDATE"]["update"]["status"], "task_id": {"value": self.id}, "agent_id": {"value": self.agent},
            "state": state, "uuid": base64.b64encode(uuid.uuid4().bytes).decode(), "timestamp": time.time(), **more})
        if len(self.unacknowledged) == 1:
            self.forward()
        if state not in LIVE and [status["state"] for status in self.unacknowledged[:1]] == ["TASK_RUNNING"]:
            self.statuses.append(self.unacknowledged[-1])

    def forward(self):
        for status in self.unacknowledged[:1]:
            self.statuses.append(status)
            self.framework.emit("UPDATE", {"status": status})

    def acknowledge(self, call):
        token = call["uuid"]
        if [(status["uuid"], status["agent_id"]) for status in self.unacknowledged[:1]] != [(token, call["agent_id"])]:
            fault(f"{self.id} has no update {token} to acknowledge")
        elif self.unacknowledged.pop(0)["state"] not in LIVE:
            fault(f"the end of {self.id} is acknowledged before it is stored")
        self.forward()

    def run_out_of_time(self):
        self.cause = {"reason": "REASON_MAX_COMPLETION_TIME_REACHED"}
        signal_process(self.process, signal.SIGKILL)

    def end(self, code):
        if self.state not in LIVE or self.agent in absent_agents:
            return
        self.update("TASK_FAILED" if code else "TASK_FINISHED", message=ending(code), **self.cause)

    def list_name(self):
        return "completed_tasks" if self.framework.is_removed else "unreachable_tasks" if self.state == "TASK_UNREACHABLE" else "tasks"

    def for_operator(self):
        return {"task_id": {"value": self.id}, "framework_id": {"value": self.framework.id}, "state": self.state, "statuses": self.statuses}

    def plain(self):
        return {"id": self.id, "framework_id": self.framework.id, "slave_id": self.agent, "state": self.state,
                "statuses": [{"state": s["state"], "timestamp": s["timestamp"]} for s in self.statuses]}


class Framework:
    def __init__(self, info):
        self.id, self.info, self.stream_id = f"{uuid.uuid4()}-{len(frameworks):04}", info, str(uuid.uuid4())
        self.tasks, self.refused_until, self.events = {}, {}, queue.Queue()
        self.is_connected, self.is_suppressed, self.is_removed, self.is_recovered = True, False, False, False
        frameworks[self.id] = self
        self.emit("SUBSCRIBED", {**EVENTS["SUBSCRIBED"]["subscribed"], "framework_id": {"value": self.id}})
        self.events.put(EVENTS["HEARTBEAT"])

    def emit(self, kind, details):
        self.events.put({"type": kind, kind.lower(): details})

    def has(self, capability):
        return {"type": capability} in self.info["capabilities"]

    def disconnect(self):
        self.is_connected = False
        self.events.put(None)
        for offer_id in [key for key, (owner, *_) in offers.items() if owner is self]:
            del offers[offer_id]

    def notice_hang_up(self):
        """A master learns late that its client has left. With `misses_hang_ups` it has yet to."""
        if settings.get("misses_hang_ups"):
            later(0.1, self.notice_hang_up)
        else:
            self.disconnect()

    def remove(self):
        self.disconnect()
        self.is_removed = True
        for task in self.tasks.values():
            task.statuses.append({"state": "TASK_KILLED", "timestamp": time.time(), "reason": "REASON_FRAMEWORK_REMOVED"})
            task.state = "TASK_KILLED" if task.state in LIVE else task.state
            stop_process(task.process)

    def offer(self, name, port):
        role = self.info["roles"][0]
        free = {key: amount for key, amount in free_amounts(name).items()
                if amount > 0 and key.partition("/")[2] in ("", role)}
        is_taken = any(agent == name for _, agent, _ in offers.values())
        if is_taken or not total(free, "cpus") or time.time() < self.refused_until.get(name, 0):
            return None
        if agents()[name].get("gpus") and not self.has("GPU_RESOURCES"):
            return None
        offer_id = str(uuid.uuid4())
        offers[offer_id] = (self, name, free)
        template = EVENTS["OFFERS"]["offers"]["offers"][0]
        return {
            **template, "id": {"value": offer_id}, "framework_id": {"value": self.id}, "agent_id": {"value": name},
            "hostname": name, "url": {"scheme": "http", "address": {"hostname": name, "ip": "127.0.0.1", "port": port}},
            "attributes": [{"name": key, "type": "TEXT", "text": {"value": value}}
                           for key, value in agents()[name].get("attributes", {}).items()],
            "resources": template["resources"][:1] + [resource_entry(key, amount, role) for key, amount in free.items()]}

    def rescind(self, name):
        for offer_id in [key for key, (owner, agent, _) in offers.items() if owner is self and agent == name]:
            del offers[offer_id]
            self.emit("RESCIND", {"offer_id": {"value": offer_id}})

    def use_offers(self, call):
        used = [offers.pop(item["value"]) if offers.get(item["value"], [None])[0] is self else None for item in call["offer_ids"]]
        for _, name, _ in filter(None, used):
            self.refused_until[name] = time.time() + call["filters"]["refuse_seconds"]
        return used

    def accept(self, call):
        used = self.use_offers(call)
        is_valid = all(used) and len({name for _, name, _ in used}) == 1 and not settings.pop("rescind_once", None)
        room = dict(used[0][2]) if is_valid else {}
        for info in call["operations"][0]["launch"]["task_infos"]:
            refusal = settings.get("refuse", {}).get(info["task_id"]["value"])
            if not is_valid:
                refusal = {"state": "TASK_DROPPED", "reason": "REASON_INVALID_OFFERS", "message": "Task launched with invalid offers"}
            elif message := task_error(info, used[0][1], room):
                refusal = {"state": "TASK_ERROR", "reason": "REASON_TASK_INVALID", "message": message}
            elif info["task_id"]["value"] in self.tasks:
                fault(f"{info['task_id']['value']} is launched twice")
            if refusal:
                self.emit("UPDATE", {"status": {"task_id": info["task_id"], "source": "SOURCE_MASTER", **refusal}})
            else:
                self.tasks[info["task_id"]["value"]] = Task(self, info)

    def listed_tasks(self):
        return [task for task in self.tasks.values() if not (self.is_recovered and task.agent in absent_agents)]

    def shown_tasks(self):
        """`hidden` is what the ACLs keep from the client: "tasks", or "frameworks" with their tasks."""
        return [] if settings.get("hidden") else self.listed_tasks()

    def is_known(self):
        return bool(self.listed_tasks()) or not self.is_recovered

    def plain(self):
        cpus = sum(total(task.amounts, "cpus") for task in self.listed_tasks() if task.list_name() == "tasks" and task.state in LIVE)
        return {"id": self.id, "name": self.info["name"], "user": self.info["user"], "connected": self.is_connected,
                "recovered": self.is_recovered, "used_resources": {"cpus": cpus},
                **by_list(self.shown_tasks(), Task.plain)}


def by_list(tasks, form):
    return {name: [form(task) for task in tasks if task.list_name() == name]
            for name in ("tasks", "completed_tasks", "unreachable_tasks")}


def shown_tasks():
    return [task for framework in frameworks.values() for task in framework.shown_tasks()]


def allocate(agent_port):
    for framework in frameworks.values():
        if framework.is_connected and not framework.is_suppressed:
            made = [offer for offer in (framework.offer(name, agent_port) for name in agents()) if offer]
            if made:
                framework.emit("OFFERS", {"offers": made})
    later(0.1, allocate, agent_port)


def restart():
    """Subscriptions end, and no agent has returned yet."""
    awaited_agents.update(agents())
    absent_agents.update(agents())
    for framework in list(frameworks.values()):
        framework.disconnect()
        framework.is_recovered = True
        if framework.is_removed or not framework.tasks:
            del frameworks[framework.id]


def lose_agent(name):
    absent_agents.add(name)
    awaited_agents.discard(name)
    for framework in frameworks.values():
        framework.rescind(name)
    for task in all_tasks():
        if task.agent == name and task.state in LIVE:
            task.state = "TASK_UNREACHABLE"


def return_agents():
    returning = set(absent_agents)
    absent_agents.clear()
    awaited_agents.clear()
    for task in all_tasks():
        if task.agent in returning and task.state in LIVE and task.process.returncode is None:
            task.state = "TASK_RUNNING"
        elif task.agent in returning and task.state in LIVE:
            task.update("TASK_FAILED", reason="REASON_EXECUTOR_TERMINATED", message="Executor terminated")


def kill_task(task_id):
    for task in all_tasks():
        if task.id == task_id:
            signal_process(task.process, signal.SIGKILL)


def stream(request, stream_id, next_event):
    """Chunks end inside lengths and records, and also span several."""
    request.send_response(200)
    request.send_header("Mesos-Stream-Id", stream_id)
    request.send_header("Transfer-Encoding", "chunked")
    request.end_headers()
    request.close_connection = True
    while (data := next_event()) is not None:
        for piece in filter(None, (data[:1], data[1:9], data[9:-3], data[9:][-3:])):
            request.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            time.sleep(0.002)
    request.wfile.write(b"0\r\n\r\n")


def framed(event):
    record = json.dumps(event).encode()
    return b"%d\n%s" % (len(record), record)


def subscribe(request):
    if "Mesos-Stream-Id" in request.headers:
        return recorded("400-stream-id-on-subscribe")
    info = request.json["subscribe"]["framework_info"]
    canned = settings.get("stream", "").encode()
    if re.search(r"\s|^-|^\.\.?$", info["roles"][0]):
        canned = framed(next(recorded_events("stream-bad-role")))
    elif {"type": "MULTI_ROLE"} not in info["capabilities"]:
        canned = framed(next(recorded_events("stream-roles-without-multi-role")))
    if canned:
        return lambda: stream(request, "canned", iter([canned, None]).__next__)
    framework = Framework(info)
    if not (framework.has("PARTITION_AWARE") and info["checkpoint"] and info["failover_timeout"] > 0):
        fault("the job would not outlive its submitter")

    def next_event():
        try:
            events = [framework.events.get(timeout=0.2)]
        except queue.Empty:
            events = [EVENTS["HEARTBEAT"]]  # writing shows whether the client is still there
        while events[-1] and not framework.events.empty():
            events.append(framework.events.get())
        return b"".join(map(framed, events)) if events[-1] else None

    def follow():
        try:
            stream(request, framework.stream_id, next_event)
        finally:
            later(0, framework.notice_hang_up)

    return follow


def scheduler_call(request):
    call = request.json
    if call["type"] == "SUBSCRIBE":
        return subscribe(request)
    framework = frameworks.get(call["framework_id"]["value"])
    if not framework or framework.is_removed or not framework.is_known():
        return recorded("400-unknown-framework")
    if not framework.is_connected:
        return recorded("403-not-subscribed")
    if request.headers.get("Mesos-Stream-Id") != framework.stream_id:
        return recorded("400-stale-stream-id" if "Mesos-Stream-Id" in request.headers else "400-missing-stream-id")
    {
        "ACCEPT": lambda: framework.accept(call["accept"]),
        "DECLINE": lambda: framework.use_offers(call["decline"]),
        "ACKNOWLEDGE": lambda: framework.tasks[call["acknowledge"]["task_id"]["value"]].acknowledge(call["acknowledge"]),
        "SUPPRESS": lambda: setattr(framework, "is_suppressed", True),
        "TEARDOWN": framework.remove,
    }[call["type"]]()
    return (202,)


def operator_call(call):
    if call["type"] == "GET_TASKS":
        return 200, {"get_tasks": by_list(shown_tasks(), Task.for_operator)}
    framework = frameworks.get(call["teardown"]["framework_id"]["value"])
    if not framework or framework.is_removed or not framework.is_known():
        return recorded("operator-again-400")
    framework.remove()
    return (200,)


def state():
    slaves = [{"id": name, "hostname": name, "active": True,
               "resources": {good: total(agent, good) for good in ("cpus", "mem", "gpus")},
               "used_resources": {"cpus": total(agent, "cpus") - total(free_amounts(name), "cpus")}}
              for name, agent in agents().items()]
    known = [f for f in frameworks.values() if f.is_known() and settings.get("hidden") != "frameworks"]
    return {"slaves": slaves, "unreachable_slaves": float(len(absent_agents - awaited_agents)),
            "recovered_slaves": [{"id": name, "hostname": name} for name in sorted(awaited_agents)],
            "frameworks": [f.plain() for f in known if not f.is_removed],
            "completed_frameworks": [f.plain() for f in known if f.is_removed]}


def task_page(query):
    strangers = [{"id": str(n), "framework_id": "other", "state": "TASK_RUNNING"} for n in range(settings.get("other_tasks", 0))]
    tasks = strangers + [task.plain() for task in shown_tasks()]
    tasks = [task for task in tasks if query.get("framework_id") in (None, task["framework_id"])]
    return {"tasks": tasks[int(query.get("offset", 0)) :][: int(query.get("limit", 100))]}


def answer(request):
    shape = {"/api/v1/scheduler": protocol.SCHEDULER_CALL, "/api/v1": protocol.OPERATOR_CALL}.get(request.route)
    if shape and (refusal := protocol.refusal(request, shape)):
        return refusal
    handler = {
        "POST /api/v1/scheduler": lambda: scheduler_call(request),
        "POST /api/v1": lambda: operator_call(request.json),
        "GET /state": lambda: (200, state()),
        "GET /slaves": lambda: (200, {"slaves": state()["slaves"]}),
        "GET /tasks": lambda: (200, task_page(request.query)),
        "GET /maintenance/status": lambda: (200, {}),
    }.get(f"{request.command} {request.route}")
    return handler() if handler else recorded("404-path")


def answer_as_agent(request):
    virtual = request.query["path"]
    path = "sandboxes" + virtual
    if not os.path.exists(path):
        return (404,)
    if request.route == "/files/download":
        with open(path, "rb") as file:
            return 200, file.read()
    return 200, [{"path": f"{virtual}/{entry.name}", "mode": stat.filemode(entry.stat().st_mode)} for entry in os.scandir(path)]
