"""Recognise what an earlier handoff added, so that none of it passes for the person's words."""

from collections.abc import Iterator

from msgspec.structs import replace

from converters import marks
from converters.ir import Block, Message, Origin, Session, Text, ToolResult

_ORIGINS: dict[str, Origin] = {marks.LABELS["context"]: "context", marks.LABELS["summary"]: "summary"}


def recognise(session: Session) -> Session:
    return replace(session, messages=_recognised(session.messages), earlier=_recognised(session.earlier))


def strip(session: Session) -> Session:
    return replace(session, messages=tuple([m for m in session.messages if m.origin != "segue"]))


def taken_over_at(messages: tuple[Message, ...]) -> int | None:
    """The place of the last handshake, or of the prompt that seeded the session."""
    for at in reversed(range(len(messages))):
        if messages[at].origin == "segue" and (
            marks.is_handshake(text := messages[at].text) or marks.is_seed(text)
        ):
            return at
    return None


def _recognised(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    found = tuple([part for message in messages for part in _split(message)])
    placed = taken_over_at(found)
    if placed is None:
        return found
    # Labels count only before a handshake, where Segue wrote them. Later, any output could hold one.
    restored = [_restored(message) for message in found[:placed]]
    return (*[message for message in restored if message.blocks], *found[placed:])


def _split(message: Message) -> Iterator[Message]:
    """Agents join a handshake to the prompt that follows it."""
    own = (
        [b for b in message.blocks if isinstance(b, Text) and marks.is_own(b.text)]
        if message.is_prompt
        else []
    )
    if not own:
        yield message
        return
    run: list[Block] = []
    for block in message.blocks:
        if block not in own:
            run.append(block)
            continue
        if run:
            yield replace(message, blocks=tuple(run))
        yield replace(message, blocks=(block,), origin="segue")
        run = []
    if run:
        yield replace(message, blocks=tuple(run))


def _restored(message: Message) -> Message:
    if message.role == "tool":
        return replace(message, blocks=tuple(map(_restored_result, message.results)))
    if message.role == "assistant":
        return replace(message, blocks=tuple([b for b in message.blocks if b != Text(marks.NO_REPLY)]))
    first, *rest = message.blocks
    for label, origin in _ORIGINS.items():
        if isinstance(first, Text) and first.text.startswith(label.rstrip()):
            text = first.text[len(label) :]
            return replace(message, blocks=(Text(text), *rest) if text else tuple(rest), origin=origin)
    return message


def _restored_result(result: ToolResult) -> ToolResult:
    if result.text == marks.STUB:
        return replace(result, status="unknown")
    if result.failed and result.text.startswith(marks.REFUSED.rstrip()):
        return replace(result, status="refused", text=result.text[len(marks.REFUSED) :])
    return result
