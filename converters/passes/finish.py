"""The last touches that every writer counts on. `Agent.place` lists them."""

import re
import time
from collections.abc import Iterator

from msgspec.structs import replace

from converters import marks
from converters.ir import Block, Message, Session, Text, ToolCall, ToolResult
from converters.passes.narrate import returned_images
from converters.passes.repair import merged

_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_MISTRALS_ID = re.compile(r"[A-Za-z0-9]{9}")
_UNPORTABLE = re.compile(r"[^A-Za-z0-9_-]")
_TICK = 0.002  # seconds between messages, so that times still differ once rounded to milliseconds
_NO_OUTPUT = "(no output)"
_OPENING = "The conversation starts part way through."


def finish(session: Session, *, result_images: bool, alternates: bool = False) -> Session:
    ids = _portable_ids(session, _MISTRALS_ID if alternates else _PORTABLE_ID)
    messages = merged(part for message in session.messages for part in _plain(message, ids, result_images))
    if messages and messages[0].role != "user":  # providers want a user message first
        messages.insert(0, Message("user", (Text(marks.LABELS["context"] + _OPENING),), messages[0].at))
    if alternates:
        messages = list(_alternating(messages))
    return replace(session, messages=_timed(messages), earlier=())


def _alternating(messages: list[Message]) -> Iterator[Message]:
    for at, message in enumerate(messages):
        if at and message.role == "user" and messages[at - 1].role != "assistant":
            yield Message("assistant", (Text(marks.NO_REPLY),))
        yield message


def _portable_ids(session: Session, form: re.Pattern[str]) -> dict[str, str]:
    given = [call.id for message in session.messages for call in message.calls]
    taken = set(given)
    ids = {}
    for number, call_id in enumerate(given):
        if not form.fullmatch(call_id):
            while (name := f"c{number:08}") in taken:
                number += len(given)  # noqa: PLW2901
            ids[call_id] = name
    return ids


def _plain(message: Message, ids: dict[str, str], result_images: bool) -> Iterator[Message]:
    blocks = [_portable(block, ids) for block in message.blocks]
    if message.role == "user" and (label := marks.LABELS.get(message.origin)):
        blocks = [Text(label + marks.defused(message.text)), *message.images]
    images = [] if result_images else [image for result in message.results for image in result.images]
    if images:
        blocks = [replace(block, images=()) for block in blocks]
    yield replace(message, blocks=tuple(blocks), inherited=False)
    if images:
        yield from _plain(returned_images(images, message.at), ids, result_images)


def _portable(block: Block, ids: dict[str, str]) -> Block:
    if isinstance(block, ToolCall):
        name = _UNPORTABLE.sub("_", block.name)[:64] or "tool"
        return replace(block, id=ids.get(block.id, block.id), name=name)
    if isinstance(block, ToolResult):
        text = marks.defused(block.text) if block.text.strip() else _NO_OUTPUT
        if block.status == "refused":
            text = marks.REFUSED + text
        return replace(block, call_id=ids.get(block.call_id, block.call_id), text=text)
    return block


def _timed(messages: list[Message]) -> tuple[Message, ...]:
    """Each keeps its own time where that is earlier than the next one's."""
    latest = time.time()
    timed = []
    for message in reversed(messages):
        latest = min(latest - _TICK, max(message.at or latest, 86400.0))
        timed.append(replace(message, at=latest))
    return tuple(reversed(timed))
