"""The IR into a session folder: through `copilot sessions import` (since 1.0.85), or else directly."""

import os
import re
from base64 import b64decode
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import replace

from converters import marks
from converters.agents.contract import Ref, Store, placed_ref
from converters.agents.copilot import workspace
from converters.agents.copilot.store import TRANSCRIPT, discard, sessions, state_folder
from converters.agents.kit.models import answered
from converters.errors import PlacementError
from converters.ir import Block, Image, Message, Session, Text, ToolResult
from converters.support import files, jsonl, programs
from converters.support.paths import utf16_units
from converters.support.times import stamp
from converters.text import closing, one_line

_LONGEST_NAME = 100
# How a release answers a command that it does not have.
_NO_IMPORT = (
    r"(?i)invalid command|too many arguments|(unknown|unrecognized|unexpected) (option|argument|\w*command)"
)


class _Diagnostic(Struct):
    message: str = ""


class _Report(Struct, rename="camel"):
    ok: bool
    session_id: str = ""
    message: str = ""
    diagnostics: list[_Diagnostic] = []


def place(store: Store, session: Session) -> Ref:
    folder = state_folder(store) / session.id
    if os.path.lexists(folder):
        raise PlacementError(f"Copilot CLI already has a session {session.id}.")
    imported = _imported_files(store, session) if store.command and programs.installed(store) else None
    contents = imported or _own_files(session)
    try:
        files.publish(folder / TRANSCRIPT, [contents.pop(TRANSCRIPT)])  # a whole session, even alone
        for name, data in contents.items():
            files.publish(folder / name, [data])
    except BaseException:
        discard(folder)
        raise
    return placed_ref(store, session.id, folder / TRANSCRIPT)


def _name(title: str) -> str:
    """The import refuses a name that is long or blank, or holds a double quote or a control character."""
    name = one_line(title.replace('"', "'"), _LONGEST_NAME)
    return (
        name if len(utf16_units(name)) <= _LONGEST_NAME else one_line(name, _LONGEST_NAME // 2)
    ) or "Handoff"


def _messages(session: Session) -> Iterator[Message]:
    """A message has one text here, so Segue's own words get a message to themselves."""
    labels = tuple(marks.LABELS.values())
    for message in answered(session).messages:
        groups: list[list[Block]] = [[]]
        apart = False
        for block in message.blocks:
            if isinstance(block, Text):
                follows, apart = apart, marks.is_own(block.text) or block.text.startswith(labels)
                if groups[-1] and (follows or apart):
                    groups.append([])
            groups[-1].append(block)
        yield from (Message(message.role, tuple(blocks), message.at) for blocks in groups)


def _outcome(result: ToolResult, content: dict[str, Any]) -> dict[str, Any]:
    outcome = {"error": {"message": result.text or "Failed."}} if result.failed else content
    return {"toolCallId": result.call_id, "success": not result.failed, **outcome}


def _imported_files(store: Store, session: Session) -> dict[str, bytes] | None:
    """None if the program has no import. It picks its own id, so it runs on a store that is then thrown away."""
    with programs.input_folder() as folder:
        file = folder / "session.jsonl"
        jsonl.publish(file, _import_records(session, folder))
        scratch = replace(
            store, root=folder / "store", env={**store.env, "COPILOT_HOME": str(folder / "store")}
        )
        if not (made := _run_import(scratch, file)):
            return None
        with files.reading(made.path):
            return {
                path.name: path.read_bytes().replace(made.id.encode(), session.id.encode())
                for path in made.path.parent.iterdir()
                if path.name in (TRANSCRIPT, workspace.FILE)
            }


def _run_import(store: Store, file: Path) -> Ref | None:
    done = programs.run(store, ["sessions", "import", str(file), "--output", "json"], str(file.parent))
    reports = [found for line in done.stdout.split("\n") for found in jsonl.decode(line, _Report)]
    if not reports and re.search(_NO_IMPORT, done.stderr):
        return None
    if reports and reports[-1].ok and (made := sessions(store, reports[-1].session_id)):
        return made[0]
    said = [(report.diagnostics[0] if report.diagnostics else report).message for report in reports]
    complaint = (
        one_line(said[0] if said else closing(done.stderr, 300), 300) or f"exit status {done.returncode}"
    )
    raise PlacementError(
        f"Copilot CLI did not import the session: {complaint.rstrip('.')}.", "Check that it starts by hand."
    )


def _import_records(session: Session, folder: Path) -> Iterator[dict[str, Any]]:
    yield {
        "type": "session",
        "version": 1,
        "externalId": str(uuid4()),
        "createdAt": stamp(None),
        "title": _name(session.title),
        "workspace": {"workingDirectory": session.cwd},
    }
    numbers = count(1)  # a call's id has no colon, so these cannot meet one
    for message in _messages(session):
        at = {"timestamp": stamp(message.at)}
        if message.role != "tool":
            text = [{"type": "text", "text": message.text}]
            content = text + [_attach(image, folder, next(numbers)) for image in message.images]
            yield {
                "type": "message",
                "id": f":{next(numbers)}",
                **at,
                "role": message.role,
                "content": content,
            }
        for call in message.calls:
            yield {"type": "tool-call", "id": call.id, **at, "name": call.name, "arguments": call.input}
        for result in message.results:
            outcome = _outcome(result, {"content": result.text})
            yield {"type": "tool-result", "id": f":{next(numbers)}", **at, **outcome}


def _attach(image: Image, folder: Path, number: int) -> dict[str, str]:
    """The import takes an image only as a file, named relative to its input."""
    name = f"image-{number}.{re.sub('[^a-z]', '', image.media_type.rpartition('/')[2])}"
    try:
        files.publish(folder / name, [b64decode(image.data)])
    except ValueError as error:
        raise PlacementError("An image in the session is damaged.") from error
    return {"type": "attachment", "path": name, "mediaType": image.media_type}


def _own_files(session: Session) -> dict[str, bytes]:
    now = stamp(None)
    about = {
        "id": session.id,
        "cwd": session.cwd,
        "name": _name(session.title),
        "user_named": True,
        "created_at": now,
        "updated_at": now,
    }
    # As JSON values, since invalid YAML makes a resume exit without a word.
    lines = [f"{name}: ".encode() + jsonl.encode(value) + b"\n" for name, value in about.items()]
    events = [jsonl.encode(event) + b"\n" for event in _events(session)]
    return {TRANSCRIPT: b"".join(events), workspace.FILE: b"".join(lines)}


def _events(session: Session) -> Iterator[dict[str, Any]]:
    first = session.messages[0].at
    # No `selectedModel`: it would override the person's own.
    start = {
        "sessionId": session.id,
        "version": 1,
        "producer": "segue",
        "copilotVersion": "1.0.102",
        "startTime": stamp(first),
        "context": {"cwd": session.cwd},
    }
    bodies = [(kind, data, message.at) for message in _messages(session) for kind, data in _bodies(message)]
    parent = None
    for kind, data, at in [("session.start", start, first), *bodies]:
        event_id = str(uuid4())
        yield {"type": kind, "data": data, "id": event_id, "timestamp": stamp(at), "parentId": parent}
        parent = event_id


def _bodies(message: Message) -> Iterator[tuple[str, dict[str, Any]]]:
    if message.role == "user":
        blobs = [
            {"type": "blob", "mimeType": image.media_type, "data": image.data} for image in message.images
        ]
        yield "user.message", {"content": message.text, "attachments": blobs}
    elif message.role == "assistant":
        requests = [{"toolCallId": c.id, "name": c.name, "arguments": c.input} for c in message.calls]
        yield (
            "assistant.message",
            {"messageId": str(uuid4()), "content": message.text, "toolRequests": requests},
        )
    for call in message.calls:
        yield "tool.execution_start", {"toolCallId": call.id, "toolName": call.name, "arguments": call.input}
    for result in message.results:
        yield "tool.execution_complete", _outcome(result, {"result": {"content": result.text}})
