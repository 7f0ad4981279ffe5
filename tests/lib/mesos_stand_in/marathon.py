"""Marathon and Myriad, after their sources. An instance really runs, and is restarted when it exits."""
import re
import signal
import uuid

from common import ending, fault, later, settings, signal_process, start_process, stop_process, when_ended

LABEL = r"[a-z0-9]([a-z0-9-]*[a-z0-9])?"
apps, processes, managers = {}, {}, []


def launch(app):
    """On a host that the app does not have yet."""
    taken = [task["host"] for task in app["tasks"]] if ["hostname", "UNIQUE"] in app["constraints"] else []
    host = next((f"node{n}" for n in (1, 2, 3) if f"node{n}" not in taken), None)
    if not host or apps.get(app["id"]) is not app:
        return
    task = {"id": f"{app['id'][1:].replace('/', '_')}.{uuid.uuid4()}", "host": host, "state": "TASK_RUNNING"}
    app["tasks"].append(task)
    app["tasksRunning"] = len(app["tasks"])
    processes[task["id"]] = start_process(
        app.get("args") or ["/bin/sh", "-c", app["cmd"]], f"sandboxes/{task['id']}", {"MESOS_TASK_ID": task["id"], "HOST": host})

    def replace(code):
        app["tasks"].remove(task)
        app["tasksRunning"] = len(app["tasks"])
        app["lastTaskFailure"] = {"taskId": task["id"], "message": ending(code)}
        later(0.1, launch, app)

    when_ended(processes[task["id"]], replace)


def kill_instances():
    for process in processes.values():
        signal_process(process, signal.SIGKILL)


def invalid(path, error):
    return 422, {"message": "Object is not valid", "details": [{"path": path, "errors": [error]}]}


def accepts(request, media_type):
    ranges = [item.split(";")[0].strip() for item in request.headers.get("Accept", "*/*").split(",")]
    return any(item in ranges for item in (media_type, media_type.split("/")[0] + "/*", "*/*"))


def create(app):
    if not re.fullmatch(rf"(/{LABEL}(\.{LABEL})*)+", app["id"]) or ("cmd" in app) == ("args" in app):
        return invalid("/id", "must be legal")
    own_role = settings.get("marathon_role", "*")
    role, valid_roles = app.get("role", own_role), [own_role, *app["id"].split("/")[1:-1][:1]]
    if role not in valid_roles:
        return invalid("/role", f"got {role}, expected one of: [{', '.join(valid_roles)}]")
    if not set(app.get("acceptedResourceRoles", [])) <= {"*", role}:
        return invalid("/acceptedResourceRoles", f"acceptedResourceRoles can only contain * and {role}")
    if app["id"] in apps:
        return 409, {"message": f"An app with id [{app['id']}] already exists."}
    if app.get("portDefinitions") != [] or app.get("unreachableStrategy") != "disabled":
        fault("the app would claim a port, or be started twice in a partition")
    apps[app["id"]] = app = {"constraints": [], "labels": {}, **app, "tasks": [], "tasksRunning": 0}
    for _ in range(app["instances"]):
        launch(app)
    return 201, app


def answer(request):
    if request.route == "/v2/queue":
        summary = {"rejectSummaryLastOffers": [{"reason": "UnfulfilledConstraint", "declined": 3, "processed": 3}]}
        return 200, {"queue": [{"app": app, "processedOffersSummary": summary}
                               for app in apps.values() if len(app["tasks"]) < app["instances"]]}
    if request.route == "/v2/apps" and request.command == "POST":
        return create(request.json)
    if request.route == "/v2/apps":
        label = request.query.get("label")
        hidden = {} if "embed=apps.tasks" in request.path else {"tasks": None}
        return 200, {"apps": [{**app, **hidden} for app in apps.values() if not label or label in app["labels"]]}
    app_id = request.route.removeprefix("/v2/apps")
    if app_id not in apps:
        return 404, {"message": f"App '{app_id}' does not exist"}
    if request.command == "GET":
        return 200, {"app": apps[app_id]}
    for task in apps.pop(app_id)["tasks"]:
        stop_process(processes[task["id"]])
    return 200, {"deploymentId": str(uuid.uuid4())}


def answer_as_myriad(request):
    profiles = {"small": {"cpu": "2", "mem": "2048"}, "large": {"cpu": "10", "mem": "12288"}, **settings.get("profiles", {})}
    if not accepts(request, "text/plain" if request.route.startswith("/api/cluster/") else "application/json"):
        return (406,)
    if request.route == "/api/config":
        return 200, {"profiles": profiles}
    if request.route == "/api/state":
        return 200, {"activeTasks": managers[:3], "pendingTasks": managers[3:], "stagingTasks": [], "killableTasks": []}
    if request.command != "PUT":
        return (405,)
    profile, count = request.json["profile"], request.json["instances"]
    if profile not in profiles:
        return 400, f"Profile does not exist: '{profile}'".encode()
    if request.route == "/api/cluster/flexup":
        managers.extend(f"nm.{profile}.{uuid.uuid4()}" for _ in range(count))
        return (202,)
    present = [name for name in managers if name.startswith(f"nm.{profile}.")]
    for name in present[-count:]:
        managers.remove(name)
    return 202, b"fewer NodeManagers exist than were asked for" if len(present) < count else b""
