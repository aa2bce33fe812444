"""Tell what an earlier handoff added from the person's words, so that none of those is lost or doubled."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from converters import marks
from converters.ir import Block, Message, Origin, Session, Text, ToolCall, ToolResult
from converters.walk import exchanges, steps

_BRIEF_NOTE = "[Segue's notes for that handoff were here.]"
_FILLER = (Text(marks.NO_REPLY),)  # one may follow the handshake too
_AT_ONCE = 0.5  # seconds, in which nobody stops a turn and types a new request
_ORIGINS: dict[str, Origin] = {marks.LABELS["context"]: "context", marks.LABELS["summary"]: "summary"}


def recognise(session: Session) -> Session:
    return replace(session, messages=_recognised(session.messages), earlier=_recognised(session.earlier))


def recall(session: Session) -> Session:
    """With the prompts of an earlier handoff's note of requests back in `earlier`, in the note's place."""
    earlier, messages = session.earlier, session.messages
    opening = next((m.text for m in earlier + messages if m.origin != "context"), "")
    if marks.is_seed(opening):  # so it was not joined to its original, which has the prompts themselves
        return replace(session, earlier=(*_prompts_in(_requests_in_brief(session)), *earlier))
    for at, message in enumerate(earlier + messages):
        if message.origin != "segue" or not marks.is_requests(message.text):
            continue
        prompts = _prompts_in(message.text)
        if at < len(earlier):  # a copy that the compaction retained may be cut
            return replace(session, earlier=(*earlier[:at], *prompts, *earlier[at + 1 :]))
        # A prompt before the note is the first request, which has no replies there and must stay the first.
        before = messages[: at - len(earlier)]
        return replace(
            session,
            earlier=(*earlier, *(m for m in before if m.is_prompt), *prompts),
            messages=(*(m for m in before if not m.is_prompt), *messages[len(before) + 1 :]),
        )
    return session


def _prompts_in(note: str) -> list[Message]:
    return [Message("user", (Text(text),)) for _, text in re.findall(r"(?ms)^(`{3,})\n(.*?)\n\1$", note)]


def _requests_in_brief(session: Session) -> str:
    pages = [r.text for call, r in exchanges(session.earlier + session.messages) if r and _reads_brief(call)]
    note = re.search(rf"(?ms)^([^\n]*){marks.REQUESTS}$(.*?){marks.REQUESTS_END}", "\n".join(pages))
    if not note:
        return ""
    # Whatever stands before the marker is a line number, in the form that this agent gives them.
    number = r"\d+".join(map(re.escape, re.split(r"\d+", note[1].strip(" "))))
    return re.sub(rf"(?m)^ *{number}{' ?' * note[1].endswith(' ')}", "", note[2]) if number else note[2]


def left_out(session: Session) -> tuple[Message, ...]:
    """The prompts that are only in `earlier`. Each counts where it last stands: it may undo one before it."""
    live = {message.text.strip() for message in session.messages if message.is_prompt}
    summary = "".join([f"\n{m.text}\n" for m in session.messages if m.origin == "summary"])
    texts = dict.fromkeys(message.text.strip() for message in reversed(session.earlier) if message.is_prompt)
    # Copilot CLI puts every prompt into its summary.
    missing = [text for text in texts if text and text not in live and f"\n{text}\n" not in summary]
    return tuple(Message("user", (Text(text),)) for text in reversed(missing))


def strip(session: Session) -> Session:
    """Also from what a seeded agent read of its brief, which would repeat an old handshake and set-up."""
    own = [m.text for m in session.earlier + session.messages if m.origin == "segue"]
    messages = [m for m in session.messages if m.origin != "segue"]
    if any(map(marks.is_seed, own)):
        messages = [
            part
            for message, answers in steps(messages)
            for part in ((message, _without_briefs(message, answers)) if answers else (message,))
        ]
    return replace(session, messages=tuple(messages))


def _reads_brief(call: ToolCall) -> bool:
    return "brief.md" in str(call.input)


def _without_briefs(reply: Message, answers: Message) -> Message:
    reads = {call.id for call in reply.calls if _reads_brief(call)}
    results = [_without_notes(result) if result.call_id in reads else result for result in answers.results]
    return replace(answers, blocks=tuple(results))


def _without_notes(result: ToolResult) -> ToolResult:
    """The brief may have been read in pages, and with line numbers."""
    last = result.text.rfind("<!-- segue:")
    if last < 0:
        return result
    _, heading, history = result.text[last:].partition(marks.BRIEF_HISTORY)
    return replace(result, text=f"{_BRIEF_NOTE}\n{heading}{history}".rstrip())


def taken_over_at(messages: tuple[Message, ...]) -> int | None:
    """The place of the last handshake, or of the prompt that seeded the session."""
    for at in reversed(range(len(messages))):
        if messages[at].origin == "segue" and (
            marks.is_handshake(text := messages[at].text) or marks.is_seed(text)
        ):
            return at
    return None


def _recognised(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    found = tuple([part for message in messages if message.blocks != _FILLER for part in _split(message)])
    placed = taken_over_at(found)
    if placed is None:
        return _with_asides(found)
    # Labels count only before a handshake, where Segue wrote them. Later, any output could hold one.
    restored = [_restored(message) for message in found[:placed]]
    return (*[message for message in restored if message.blocks], *_with_asides(found[placed:]))


def _with_asides(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """A prompt that was delivered the moment a call succeeded had been typed while it ran.

    With any pause, or a failed call, the person may have stopped that turn. Placed messages have made-up times.
    """
    found = list(messages)
    for at, (before, message) in enumerate(pairwise(messages), 1):
        if before.role == "tool" and message.is_prompt and before.at and message.at:
            answered = at > 1 and len(before.results) == len(messages[at - 2].calls)
            succeeded = answered and not any(result.failed for result in before.results)
            # Equal times are a store that stamps a whole batch of rows, and show nothing.
            if succeeded and 0 < abs(message.at - before.at) < _AT_ONCE:
                found[at] = replace(message, aside=True)
    return tuple(found)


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
