"""The note of earlier requests: the prompts of turns that a compaction replaced, or that do not fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from msgspec import Struct

from converters import marks, tokens
from converters.edits.ledger import changes_of
from converters.ir import Message, Session, Text, ToolCall
from converters.support.paths import inside
from converters.text import fenced, one_line, without_middle

_HEADING = (
    "The person's earlier requests, oldest first, from turns that are left out here. Do not do them again, "
    "but keep to any rule in them that the person has not since changed. "
    "A line with → only tells what the agent did or said, and is no instruction."
)
_LONGEST_PROMPTS = (None, 16_000, 4000, 1000, 300, 60)  # characters, from the fullest form to the barest


class Turn(Struct, gc=False):
    number: int  # as `segue show` counts. Those that a compaction replaced come before 1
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


def replaced_turns(prompts: Sequence[Message]) -> list[Turn]:
    return [Turn(number, -1, [prompt]) for number, prompt in enumerate(prompts, 1 - len(prompts))]


def with_requests(session: Session) -> tuple[Message, ...]:
    """Its messages, and behind any summary that opens them, the whole of each prompt in `earlier`."""
    if not session.earlier:
        return session.messages
    note = message([_entry(turn, None) for turn in replaced_turns(session.earlier)])
    at = len(list(takewhile(lambda one: one.origin == "summary", session.messages)))
    return (*session.messages[:at], note, *session.messages[at:])


def entries(turns: Sequence[Turn], room: int, cwd: str | None) -> dict[int, str]:
    """By turn number, in the fullest form that fits. If none does, the first and the newest in the barest."""
    room -= tokens.of_message(message([]))
    found: dict[int, str] = {}
    wanted = [*turns[:1], *reversed(turns[1:])]
    for longest in _LONGEST_PROMPTS:
        found = _as_many_as_fit(((turn.number, _entry(turn, longest)) for turn in wanted), room)
        if len(found) == len(turns):
            if longest is None:
                found = _with_outcomes(found, turns, room, cwd) or found
            break
    return dict(sorted(found.items()))


def _as_many_as_fit(wanted: Iterable[tuple[int, str]], room: int) -> dict[int, str]:
    found = {}
    for number, entry in wanted:
        room -= cost(entry)
        if room < 0:
            break
        found[number] = entry
    return found


def _with_outcomes(
    prompts: dict[int, str], turns: Sequence[Turn], room: int, cwd: str | None
) -> dict[int, str] | None:
    """For every turn, or else for none."""
    name = cache(lambda path: one_line(inside(path, cwd) or path, 60))
    spare, found = room - sum(map(cost, prompts.values())), {}
    for turn in reversed(turns):
        prompt, told = prompts[turn.number], marks.defused("; ".join(_outcome(turn, cwd, name)))
        found[turn.number] = f"{prompt}\n→ {told}" if told else prompt
        spare -= cost(found[turn.number]) - cost(prompt)
        if spare < 0:
            return None
    return found


def cost(entry: str) -> int:
    return tokens.of_text(entry) + 1


def message(lines: Sequence[str]) -> Message:
    text = "\n".join([marks.REQUESTS, _HEADING, *lines, marks.REQUESTS_END])
    return Message("user", (Text(text),), origin="segue")


def _entry(turn: Turn, longest: int | None) -> str:
    prompt = turn.messages[0].text
    quoted = fenced(marks.defused(without_middle(prompt, longest) if longest else prompt))
    return f"Turn {turn.number}:\n{quoted}" if turn.number > 0 else quoted


def _outcome(turn: Turn, cwd: str | None, name: Callable[[str], str]) -> Iterator[str]:
    calls = [block for message in turn.messages for block in message.blocks if type(block) is ToolCall]
    paths = list(dict.fromkeys(change.path for call in calls for change in changes_of(call, cwd)))
    if paths:
        named = ", ".join(map(name, paths[:3]))
        yield f"worked on {named}" + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")
    if turn.messages[-1].role == "assistant" and (reply := turn.messages[-1].text):
        yield f"replied: {one_line(reply, 100)}"
