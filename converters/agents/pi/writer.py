"""The IR into a session file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from converters.agents.contract import Ref, Store, placed_ref
from converters.agents.kit.models import answered
from converters.agents.kit.toolbox import as_object
from converters.agents.pi.store import session_folder
from converters.ir import Block, Image, Message, Session, Text, ToolCall
from converters.support import jsonl
from converters.support.times import stamp

_NONE_USED = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
# 1.10.0 adopts the last reply's model if it can, so this names one that nobody has.
# It crashes on a reply without usage, and compacts at once on a large figure.
_REPLY = {
    "role": "assistant",
    "api": "segue",
    "provider": "segue",
    "model": "handoff",
    "usage": _NONE_USED | {"totalTokens": 0, "cost": _NONE_USED | {"total": 0}},
}


def place(store: Store, session: Session) -> Ref:
    now = stamp(None)
    path = file_in(session_folder(store, str(session.cwd)), session, now)
    name = {
        "type": "session_info",
        "id": "00000000",
        "parentId": None,
        "timestamp": now,
        "name": session.title,
    }
    jsonl.publish(path, [header(session, now), name, *entries(session, name["id"])])
    return placed_ref(store, session.id, path)


def file_in(folder: Path, session: Session, now: str) -> Path:
    return folder / f"{now.replace(':', '-').replace('.', '-')}_{session.id}.jsonl"


def header(session: Session, now: str) -> dict[str, Any]:
    return {"type": "session", "version": 3, "id": session.id, "timestamp": now, "cwd": session.cwd}


def entries(session: Session, parent: str | None) -> Iterator[dict[str, Any]]:
    for number, (at, body) in enumerate(_bodies(answered(session)), 1):
        message = body | {"timestamp": round((at or 0) * 1000)}
        own = f"{number:08x}"
        yield {"type": "message", "id": own, "parentId": parent, "timestamp": stamp(at), "message": message}
        parent = own


def _bodies(session: Session) -> Iterator[tuple[float | None, dict[str, Any]]]:
    calls: list[ToolCall] = []
    for message in session.messages:
        if message.role == "tool":
            yield from ((message.at, body) for body in _results(message, calls))
            continue
        content, calls = [_part(block) for block in message.blocks], message.calls
        if message.role == "user":
            yield message.at, {"role": "user", "content": content}
        else:
            yield message.at, _REPLY | {"content": content, "stopReason": "toolUse" if calls else "stop"}


def _results(message: Message, calls: list[ToolCall]) -> Iterator[dict[str, Any]]:
    for call, result in zip(calls, message.results, strict=True):
        yield {
            "role": "toolResult",
            "toolCallId": call.id,
            "toolName": call.name,
            "content": [_part(Text(result.text))],
            "isError": result.failed,
        }


def _part(block: Block) -> dict[str, Any]:
    match block:
        case ToolCall():
            return {
                "type": "toolCall",
                "id": block.id,
                "name": block.name,
                "arguments": as_object(block.input),
            }
        case Image():
            return {"type": "image", "data": block.data, "mimeType": block.media_type}
    return {"type": "text", "text": block.text}
