"""The IR into a transcript.

It holds no model, usage or entrypoint: 2.1.358 would switch to that model, compact at once, or hide the session.
"""

from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from converters import marks
from converters.agents.claude.store import project_folder
from converters.agents.contract import Ref, Store, placed_ref
from converters.agents.kit.toolbox import as_object
from converters.ir import Block, Image, Message, Session, Text, ToolCall, ToolResult
from converters.support import jsonl
from converters.support.times import stamp


def place(store: Store, session: Session) -> Ref:
    path = project_folder(store, str(session.cwd)) / f"{session.id}.jsonl"
    jsonl.publish(path, _records(session))
    return placed_ref(store, session.id, path)


def _records(session: Session) -> Iterator[dict[str, Any]]:
    parent = None
    for at, uuid, fields in _entries(session):
        links = {"parentUuid": parent, "isSidechain": False, "uuid": uuid}
        yield links | fields | {"timestamp": stamp(at), "cwd": session.cwd, "sessionId": session.id}
        parent = uuid
    yield {"type": "custom-title", "customTitle": session.title, "sessionId": session.id}


def _entries(session: Session) -> Iterator[tuple[float | None, str, dict[str, Any]]]:
    for message in session.messages:
        if (goal := session.pending.goal) and marks.is_handshake(message.text):
            noted = {"type": "goal_status", "met": False, "sentinel": True, "condition": goal.objective}
            yield message.at, str(uuid4()), {"type": "attachment", "attachment": noted | {"segue": True}}
        uuid, kind = str(uuid4()), "assistant" if message.role == "assistant" else "user"
        yield message.at, uuid, {"type": kind, "message": _body(message, uuid)}


def _body(message: Message, uuid: str) -> dict[str, Any]:
    content = [_block(block) for block in message.blocks]
    if message.role != "assistant":
        return {"role": "user", "content": content}
    return {
        "id": "msg_" + uuid.replace("-", ""),
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": "tool_use" if message.calls else "end_turn",
        "stop_sequence": None,
    }


def _block(block: Block) -> dict[str, Any]:
    match block:
        case ToolCall():
            return {"type": "tool_use", "id": block.id, "name": block.name, "input": as_object(block.input)}
        case ToolResult():
            rich = [_block(Text(block.text)), *map(_block, block.images)]
            return {
                "type": "tool_result",
                "tool_use_id": block.call_id,
                "content": rich if block.images else block.text,
                "is_error": block.failed,
            }
        case Image():
            source = {"type": "base64", "media_type": block.media_type, "data": block.data}
            return {"type": "image", "source": source}
    return {"type": "text", "text": block.text}
