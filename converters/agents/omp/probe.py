"""How a session ends: as pi's does, but for the title, retries and Ctrl-C."""

from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Glance, Ref
from converters.agents.kit.causes import is_used_up
from converters.agents.pi import probe as pi
from converters.agents.pi.records import Header, Record
from converters.support import jsonl
from converters.text import one_line

_GAVE_UP = "Retry budget exhausted"
_ABORTED = ("bash", "write", "edit", "ask")  # the tools that are known to end at once when it closes
_SWITCHING = (
    10  # seconds in which, after an error that it does not retry, it may try another account or model
)


def probe(ref: Ref) -> Glance:
    glance = pi.probe(ref)
    if glance.ending == "open" and _was_interrupted(ref.path):
        glance = replace(glance, ending="stopped", reason="cancelled", tool_running=False)
    elif glance.ending in ("open", "waiting") and _was_closed_while_asking(ref.path):
        glance = replace(glance, reason="cancelled")
    if glance.reason == "auth" or is_used_up(glance.detail) or glance.detail.startswith(_GAVE_UP):
        glance = replace(glance, settle=min(glance.settle, _SWITCHING))
    return replace(glance, title=stored_title(ref.path) or glance.title)


def _was_interrupted(path: Path) -> bool:
    """Ctrl-C in a headless run. The results of the calls that it stops are stored after the exit."""
    for entry in jsonl.newest_records(path, Record):
        if entry.custom_type == "session_exit":
            return isinstance(entry.data, dict) and entry.data.get("reason") == "sigint"
        if entry.message and not (entry.message.role == "toolResult" and entry.message.is_error):
            break
    return False


def _was_closed_while_asking(path: Path) -> bool:
    """Closing aborts a tool that runs, and stores its result after the exit. One that is asking gets none."""
    for entry in jsonl.newest_records(path, Record):
        if entry.message:
            break
        match entry.custom_type, entry.data:
            case "session_exit", {"kind": "signal" | "normal", "pendingToolCalls": [*calls]} if calls:
                return all(isinstance(call, dict) and call.get("toolName") in _ABORTED for call in calls)
    return False


def stored_title(path: Path) -> str:
    """It rewrites the first line in place. Older releases kept the title in the header."""
    titles = (line.title for line in islice(jsonl.records(path, Header), 2))
    return one_line(next((title for title in titles if isinstance(title, str) and title.strip()), ""))
