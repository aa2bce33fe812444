"""A small session that ends on a usage limit, for `segue demo`."""

import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from converters.agents.claude.records import SYNTHETIC
from converters.agents.claude.store import project_folder
from converters.agents.contract import Store
from converters.support import jsonl
from converters.support.times import stamp

_CODE = 'def greet(name):\n    return f"Hello, {name}!"\n'


def write(store: Store, project: Path) -> None:
    now, session_id = time.time(), str(uuid4())
    (project / "greet.py").write_text(_CODE, encoding="utf-8")
    (project / "CLAUDE.md").write_text("Every function gets a test.\n", encoding="utf-8")
    tasks = [
        {"content": "Write greet()", "status": "completed"},
        {"content": "Test it", "status": "in_progress"},
    ]
    limit = {
        "isApiErrorMessage": True,
        "apiError": "usage_limit_reached",
        "quotaLimits": {"status": "rejected", "resetsAt": int(now) + 7200},
    }
    records = [
        {"type": "user", "message": {"content": "Add a greet() function, with a test."}},
        *_exchange("Write", {"file_path": str(project / "greet.py"), "content": _CODE}, "File created."),
        *_exchange("TodoWrite", {"todos": tasks}, "Todos updated."),
        *_exchange("Bash", {"command": "python -m pytest -q"}, "2 passed in 0.02s"),
        {"type": "assistant", "message": {"model": SYNTHETIC, "content": "You've hit your 5-hour limit"}}
        | limit,
    ]
    uuids = [None, *(str(uuid4()) for _ in records)]
    common = {"sessionId": session_id, "cwd": str(project), "timestamp": stamp(now)}
    jsonl.publish(
        project_folder(store, str(project)) / f"{session_id}.jsonl",
        [
            record | common | {"parentUuid": uuids[n], "uuid": uuids[n + 1]}
            for n, record in enumerate(records)
        ],
    )


def _exchange(tool: str, arguments: dict[str, Any], result: str) -> list[dict[str, Any]]:
    call = {"type": "tool_use", "id": f"toolu_{tool}", "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": call["id"], "content": result}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [answer]}},
    ]
