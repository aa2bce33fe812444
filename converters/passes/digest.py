"""Old turns at a line each."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from converters import tokens
from converters.edits.ledger import changes_of
from converters.ir import Message, Text
from converters.support.paths import inside
from converters.text import one_line

_HEADING = (
    "Segue shortened these earlier turns to fit. Each has the person's prompt, and perhaps the outcome."
)
# From the fullest form to the barest: the longest prompt, and whether the outcome is told.
_FORMS = ((None, True), (None, False), (4000, False), (1000, False), (300, False), (100, False))


class Turn(Struct, gc=False):
    number: int
    start: int  # the place of its prompt
    messages: list[Message]


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    turns: list[Turn] = []
    for at, message in enumerate(messages):
        if message.is_prompt:
            turns.append(Turn(len(turns) + 1, at, []))
        if turns:
            turns[-1].messages.append(message)
    return turns


def entries(turns: Sequence[Turn], room: int, cwd: str | None) -> dict[int, str]:
    """By turn number, in the fullest form that fits. If none does, the newest that fit in the barest."""
    room -= tokens.of_message(message([]))
    found: dict[int, str] = {}
    for longest, outcome in _FORMS:
        found, spent = {}, 0
        for turn in reversed(turns):
            entry = _entry(turn, longest, cwd, outcome=outcome)
            spent += cost(entry)
            if spent > room:
                break
            found[turn.number] = entry
        else:
            break
    return dict(reversed(found.items()))


def cost(entry: str) -> int:
    return tokens.of_text(entry) + 1


def message(lines: Sequence[str]) -> Message:
    return Message("user", (Text("\n".join([_HEADING, *lines])),), origin="context")


def _entry(turn: Turn, longest: int | None, cwd: str | None, *, outcome: bool) -> str:
    prompt = turn.messages[0].text
    if longest or turn.number == 1:  # the first prompt stands whole just above
        prompt = one_line(prompt, longest if longest and turn.number > 1 else 60)
    told = "; ".join(_outcome(turn, cwd)) if outcome else ""
    return f"Turn {turn.number}: {prompt}" + (f"\n  → {told}" if told else "")


def _outcome(turn: Turn, cwd: str | None) -> Iterator[str]:
    calls = [call for message in turn.messages for call in message.calls]
    paths = list(dict.fromkeys(change.path for call in calls for change in changes_of(call, cwd)))
    if paths:
        named = ", ".join(one_line(inside(path, cwd) or path, 60) for path in paths[:3])
        yield f"worked on {named}" + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")
    if turn.messages[-1].role == "assistant" and (reply := turn.messages[-1].text):
        yield f"replied: {one_line(reply, 100)}"
