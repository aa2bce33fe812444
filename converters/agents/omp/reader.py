"""A session file into the IR: oh-my-pi's entries are said in pi's terms, and pi's reader does the rest."""

import base64
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Ref
from converters.agents.kit.configs import string, value
from converters.agents.omp.outcomes import action_of
from converters.agents.omp.probe import stored_title
from converters.agents.omp.store import data_folder
from converters.agents.omp.tools import TOOLS
from converters.agents.pi import reader as pi
from converters.agents.pi.records import Body, Part, Record, TypedCall
from converters.ir import Session
from converters.support import files

_BOOKKEEPING = (
    "title_change model_usage service_tier_change ttsr_injection session_init credential_pin reset_boundary"
).split()
_BLOB = re.compile(r"blob:sha256:([0-9a-f]{64})")
_LARGEST_IMAGE = 32 << 20  # bytes


def read(ref: Ref, keep: int | None) -> Session:
    modes: list[str] = []
    session = pi.read(ref, keep, partial(_translated, data_folder(ref.store) / "blobs", modes))
    pending = replace(session.pending, read_only=modes[-1:] == ["plan"])
    return replace(session, title=stored_title(ref.path) or session.title, pending=pending)


def recent(ref: Ref) -> Session:
    return pi.recent(ref, partial(_translated, data_folder(ref.store) / "blobs", []))


def _translated(blobs: Path, modes: list[str], entries: Iterable[Record]) -> Iterator[Record]:
    """Notes each mode that is entered. A reply is held back until its calls' results have been seen."""
    held: list[Record] = []
    for entry in entries:
        if entry.type == "mode_change":
            modes.append(str(entry.mode))
            entry = replace(entry, type="custom", custom_type=entry.mode)  # noqa: PLW2901 (a goal is its data)
        if entry.type in _BOOKKEEPING:
            continue
        if entry.message and entry.message.role == "assistant":
            yield from _with_typed_calls(held)
            held = []
        held.append(_as_pis(entry, blobs))
    yield from _with_typed_calls(held)


def _as_pis(entry: Record, blobs: Path) -> Record:
    if entry.type == "custom_message" and (typed := _skill_prompt(entry)):
        skill = Part(
            "text",
            f'<skill name="{typed[0]}" location="-">\n{Body(content=entry.content).text}\n</skill>\n\n{typed[1]}',
        )
        return replace(entry, type="message", message=Body("user", [skill]))
    if not (body := entry.message):
        return entry
    if body.role == "fileMention":
        mentioned = body.files if isinstance(body.files, list) else []
        texts = (
            f'<file name="{string(file, "path")}">\n{string(file, "content")}\n</file>' for file in mentioned
        )
        body = Body("custom", "\n".join(texts))
    elif body.role == "pythonExecution":
        body = replace(body, role="bashExecution", command=f"python: {body.code}")
    elif body.role == "developer" or (body.role == "user" and not body.is_typed):
        body = replace(body, role="custom")
    return replace(entry, message=replace(body, content=[_with_data(part, blobs) for part in body.parts]))


def _skill_prompt(entry: Record) -> tuple[str, str] | None:
    """The skill that the person called, and what they typed after its name."""
    if entry.custom_type != "skill-prompt" or entry.attribution != "user" or not value(entry.details, "name"):
        return None
    return string(entry.details, "name"), string(entry.details, "args")


def _with_data(part: Part, blobs: Path) -> Part:
    """Images are kept apart, by their hash."""
    if part.type != "image" or not (blob := _BLOB.fullmatch(part.data)):
        return part
    return replace(
        part, data=base64.b64encode(files.read_small(blobs / blob[1], _LARGEST_IMAGE) or b"").decode()
    )


def _with_typed_calls(entries: list[Record]) -> Iterator[Record]:
    details = {entry.message.tool_call_id: entry.message.details for entry in entries if entry.message}

    def typed(part: Part) -> Part:
        if part.type != "toolCall":
            return part
        call = TOOLS.call(part.id, part.name, part.arguments)
        return TypedCall(
            part.type, id=part.id, call=replace(call, action=action_of(call, details.get(part.id)))
        )

    for entry in entries:
        body = entry.message
        yield replace(entry, message=replace(body, content=list(map(typed, body.parts)))) if body else entry
