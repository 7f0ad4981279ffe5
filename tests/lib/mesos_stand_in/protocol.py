"""What the master demands of a call before it looks at its meaning."""
from common import fault, recorded

# The parts of Mesos's messages that a client here may use. "!" marks a required field; a list
# holds the type of a repeated one, and a set the values of an enumeration.
NUMBER = (int, float)
ID = {"value!": str}
RESOURCE = {"name!": str, "type!": {"SCALAR"}, "scalar": {"value!": NUMBER}, "role": str,
            "reservation": {"principal": str}, "allocation_info": {"role": str}}
COMMAND = {"shell": bool, "value": str, "arguments": [str], "environment": {"variables": [{"name!": str, "value": str}]}}
TASK = {"name!": str, "task_id!": ID, "agent_id!": ID, "resources": [RESOURCE], "command": COMMAND,
        "max_completion_time": {"nanoseconds!": int}, "labels": {"labels": [{"key!": str, "value": str}]}}
FILTERS = {"refuse_seconds": NUMBER}
FRAMEWORK = {"user!": str, "name!": str, "roles": [str], "failover_timeout": NUMBER, "checkpoint": bool,
             "capabilities": [{"type": {"MULTI_ROLE", "PARTITION_AWARE", "GPU_RESOURCES"}}]}
SCHEDULER_CALL = {
    "type": {"SUBSCRIBE", "ACCEPT", "DECLINE", "ACKNOWLEDGE", "SUPPRESS", "KILL", "TEARDOWN"},
    "framework_id": ID,
    "subscribe": {"framework_info!": FRAMEWORK},
    "accept": {"offer_ids": [ID], "filters": FILTERS, "operations": [{"type": {"LAUNCH"}, "launch": {"task_infos": [TASK]}}]},
    "decline": {"offer_ids": [ID], "filters": FILTERS},
    "acknowledge": {"agent_id!": ID, "task_id!": ID, "uuid!": str},
    "kill": {"task_id!": ID},
}
OPERATOR_CALL = {"type": {"GET_TASKS", "TEARDOWN"}, "teardown": {"framework_id!": ID}}
JSON_NAMES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def check(value, shape, path):
    """Raises ValueError in the master's words. What the master would drop silently is a fault."""
    kinds = shape if isinstance(shape, tuple) else (shape,) if isinstance(shape, type) else (type(shape),)
    if type(value) not in ((str,) if isinstance(shape, set) else kinds):
        raise ValueError(f"Not expecting a JSON {JSON_NAMES.get(type(value))} for field '{path.split('.')[-1]}'")
    if isinstance(shape, set) and value not in shape:
        fault(f"the master would drop the value {value} of {path}")
    elif isinstance(shape, list):
        for index, item in enumerate(value):
            check(item, shape[0], f"{path}[{index}]")
    elif isinstance(shape, dict):
        check_message(value, shape, path and path + ".")


def check_message(message, fields, prefix):
    for key in fields:
        if key.endswith("!") and key[:-1] not in message:
            raise ValueError(f"Missing required fields: {prefix}{key[:-1]}")
    for key, inner in message.items():
        if shape := fields.get(key, fields.get(key + "!")):
            check(inner, shape, prefix + key)
        else:
            fault(f"the master would drop the key {prefix}{key}")


def refusal(request, shape):
    """The master's reply to a call that it does not take, or None."""
    if request.command != "POST":
        return recorded("405-get")
    if request.headers.get("Accept", "*/*") not in ("*/*", "application/json"):
        return recorded("406-accept")
    if request.json.get("type") not in shape["type"]:
        return recorded("400-unknown-call")
    try:
        return check(request.json, shape, "")
    except ValueError as error:
        return 400, f"Failed to convert JSON into Call protobuf: {error}".encode()
