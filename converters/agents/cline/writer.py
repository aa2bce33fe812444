"""The IR into a session's folder. Cline lists and opens it without a row in its database."""

import os
import time
from collections.abc import Iterator
from typing import Any

from converters.agents.cline.store import messages_file, touched
from converters.agents.contract import Ref, Store
from converters.agents.kit.models import answered
from converters.agents.kit.toolbox import as_object
from converters.errors import PlacementError
from converters.ir import Block, Image, Session, ToolCall, ToolResult
from converters.support import files, jsonl
from converters.support.times import stamp


def new_id() -> str:
    return f"{int(time.time() * 1000)}_{os.urandom(3).hex()[:5]}"


def place(store: Store, session: Session) -> Ref:
    """The manifest goes last, since that is what Cline looks for."""
    path, now = messages_file(store, session.id), stamp(None)
    head = {"version": 1, "updated_at": now, "agent": "lead", "sessionId": session.id}
    manifest = {
        "version": 1,
        "session_id": session.id,
        "source": "cli",
        "pid": 0,
        "started_at": now,
        "ended_at": now,
        "exit_code": 0,
        "status": "completed",
        "interactive": True,
        # It demands these, and resumes on the person's own settings.
        "provider": "segue",
        "model": "handoff",
        "enable_tools": True,
        "enable_spawn": False,
        "enable_teams": False,
        "cwd": session.cwd,
        "workspace_root": session.cwd,
        "prompt": session.title,
        "metadata": {"title": session.title},
        "messages_path": str(path),
    }
    with files.writing_to(path), files.private_folder(path.parent):
        files.publish(path, [jsonl.encode(head | {"messages": list(_messages(answered(session)))})])
        try:
            files.publish(path.with_name(f"{session.id}.json"), [jsonl.encode(manifest)])
        except BaseException:
            files.delete(path)
            raise
    for ref in touched(store, path):
        return ref
    raise PlacementError(f"{path} is not there after placing it.")


def _messages(session: Session) -> Iterator[dict[str, Any]]:
    names: dict[str, str] = {}
    for number, message in enumerate(session.messages):
        names |= {call.id: call.name for call in message.calls}
        yield {
            "id": f"msg_{number:08x}",
            "role": "assistant" if message.role == "assistant" else "user",
            "content": [_part(block, names) for block in message.blocks],
            "ts": round((message.at or 0) * 1000),
        }


def _part(block: Block, names: dict[str, str]) -> dict[str, Any]:
    match block:
        case ToolCall():
            return {"type": "tool_use", "id": block.id, "name": block.name, "input": as_object(block.input)}
        case ToolResult():
            answered = {"type": "tool_result", "tool_use_id": block.call_id, "name": names[block.call_id]}
            return answered | {"content": block.text, "is_error": block.failed}
        case Image():
            return {"type": "image", "data": block.data, "mediaType": block.media_type}
    return {"type": "text", "text": block.text}
