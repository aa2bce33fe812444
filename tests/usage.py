"""Accounts with usage figures, left where the agents leave them."""

import json
import os
import time
from uuid import uuid4

from converters.agents import built_in
from converters.support.times import stamp
from watcher.hooks import connections

from .samples import store_of


def install(home, monkeypatch, *names):
    """Programs that only tell a version."""
    folder = home / "bin"
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_text("#!/bin/sh\necho 0.0.1\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def rollout(*windows, at=None, limit="codex", cwd="/project"):
    """A finished Codex session. Each window is its per cent used, its minutes and its reset."""
    at, session_id = at or time.time(), str(uuid4())
    report = {"limit_id": limit} | {
        name: {"used_percent": used, "window_minutes": minutes, "resets_at": int(resets_at)}
        for name, (used, minutes, resets_at) in zip(("primary", "secondary"), windows, strict=False)
    }
    records = [
        ("session_meta", {"id": session_id, "cwd": str(cwd), "source": "cli"}),
        ("event_msg", {"type": "task_started"}),
        (
            "response_item",
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Go"}]},
        ),
        ("event_msg", {"type": "token_count", "rate_limits": report}),
        ("event_msg", {"type": "task_complete", "last_agent_message": "Done."}),
    ]
    path = store_of("codex").root / f"sessions/2026/01/01/rollout-2026-01-01T10-00-00-{session_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps({"timestamp": stamp(at), "type": kind, "payload": body}) for kind, body in records]
    path.write_text("\n".join(lines) + "\n")
    os.utime(path, (at, at))


def report_claude(*, at=None, **windows):
    """Connect Claude Code, and write what its hook would. Each window is its per cent used and its reset."""
    agent, store = built_in("claude"), store_of("claude")
    if not connections.is_connected(agent, store):
        connections.connect(agent, store)
    listed = [
        {"name": n, "used_percent": used, "resets_at": stamp(end)} for n, (used, end) in windows.items()
    ]
    path = connections.folder_of(store, agent.hooks(store)) / "usage/1"
    path.write_text(f"1\n\n{json.dumps(listed)}\n")
    os.utime(path, (at or time.time(),) * 2)
