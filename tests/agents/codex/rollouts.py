"""Small rollouts, written as Codex writes them."""

import json

from converters import pipeline, walk
from converters.agents.codex import AGENT
from converters.support.times import stamp
from tests import samples

ID = "01a2ab17-599e-7361-946b-cdace6c04646"
START = 1_798_000_000
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch"


def item(kind, **fields):
    return "response_item", {"type": kind, **fields}


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def user(*texts, **fields):
    return item("message", role="user", content=[{"type": "input_text", "text": t} for t in texts], **fields)


def reply(text):
    return item("message", role="assistant", content=[{"type": "output_text", "text": text}])


def call(call_id, name, arguments, **fields):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments), **fields)


def output(call_id, text):
    return item("function_call_output", call_id=call_id, output=text)


def script(call_id, source):
    return item("custom_tool_call", call_id=call_id, name="exec", input=source)


def printed(call_id, text="", state="completed"):
    texts = [f"Script {state}\nWall time 0.1 seconds\nOutput:\n", text]
    parts = [{"type": "input_text", "text": text} for text in texts]
    return item("custom_tool_call_output", call_id=call_id, output=parts)


def ran(command, text="", code=0, **fields):
    shown = {"type": "CommandExecution", "id": f"exec-{command}", "command": ["/bin/bash", "-lc", command]}
    shown |= {"aggregated_output": text, "exit_code": code, "status": "failed" if code else "completed"}
    return event("item_completed", item=shown | fields)


def added(path):
    changes = {path: {"type": "add", "content": "x\n"}}
    shown = {
        "type": "FileChange",
        "id": "exec-patch",
        "changes": changes,
        "status": "completed",
        "stdout": "Done",
    }
    return event("item_completed", item=shown)


def turn(*records, **end):
    return [event("task_started"), *records, event("task_complete", **{"last_agent_message": None, **end})]


def write(*records, session_id=ID, paginated=True, **header):
    """Store a rollout, a second between its lines, and return it."""
    store = samples.store_of("codex")
    path = store.root / f"sessions/2026/12/25/rollout-2026-12-25T10-00-00-{session_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    header = {
        "id": session_id,
        "cwd": "/project",
        "history_mode": "paginated" if paginated else "legacy",
    } | header
    with path.open("w", encoding="utf-8") as file:
        for at, (kind, payload) in enumerate([("session_meta", header), *records]):
            line = {"timestamp": stamp(START + at), "type": kind, "payload": payload}
            print(json.dumps(line | ({"ordinal": at} if paginated else {})), file=file)
    return find(session_id)


def find(prefix):
    (ref,) = AGENT.sessions(samples.store_of("codex"), prefix)
    return ref


def read(*records, **options):
    return pipeline.read(write(*records, **options), AGENT)


def sample(name):
    return pipeline.read(samples.only("codex", name), AGENT)


def said(session):
    return [(m.origin, m.text) for m in session.messages if m.role == "user"]


def prompts(session):
    return [message.text for message in session.messages if message.is_prompt]


def exchanges(session):
    """Each call's action, with its result's status and text if it has one."""
    pairs = walk.exchanges(session.messages)
    return [(call.action, *((result.status, result.text) if result else ())) for call, result in pairs]


def losses(session):
    return {loss.kind: loss.count for loss in session.losses}
