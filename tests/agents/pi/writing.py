"""Small session files, written by hand."""

import json
from pathlib import Path

from converters.agents.pi import AGENT
from converters.support.times import stamp
from tests.samples import store_of

ID = "5f0c7a52-3b1e-4c8d-9a41-7e2d6b90c113"
START = 1_767_607_200


def message(role, content="", **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def reply(text="", stop="stop", **fields):
    return message("assistant", [{"type": "text", "text": text}], stopReason=stop, **fields)


def calling(*ids):
    calls = [
        {"type": "toolCall", "id": each, "name": "bash", "arguments": {"command": "make"}} for each in ids
    ]
    return message("assistant", calls, stopReason="toolUse")


def lines(*entries, **header):
    """Entries are numbered e1, e2 … and each follows the last, unless it says otherwise."""
    head = {"type": "session", "version": 3, "id": ID, "timestamp": stamp(START), "cwd": "/project"} | header
    linked = [
        {"type": entry["type"], "id": f"e{n}", "parentId": f"e{n - 1}" if n > 1 else None}
        | {"timestamp": stamp(START + n)}
        | entry
        for n, entry in enumerate(entries, 1)
    ]
    return "".join(json.dumps(record) + "\n" for record in [head, *linked])


def usual_path():
    return store_of("pi").root / f"sessions/--project--/2026-01-05T10-00-00-000Z_{ID}.jsonl"


def save(text, path=None):
    path = Path(path or usual_path())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def written(*entries, **header):
    return AGENT.recognise(store_of("pi"), save(lines(*entries, **header)))
