"""A session file into the IR."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import BinaryIO

from msgspec.structs import replace

from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.pi.branch import Link, Node, live_branch
from converters.agents.pi.probe import opening_title
from converters.agents.pi.records import Body, Header, Part, Record, TypedCall, folder, header, split_prompt
from converters.agents.pi.tools import TOOLS
from converters.errors import SegueError
from converters.ir import Block, Image, Reasoning, Session, Status, Text, ToolResult
from converters.support import jsonl
from converters.support.times import epoch
from converters.text import one_line

_BOOKKEEPING = (
    "session session_info model_change thinking_level_change label usage context_edit compaction title"
).split()
_ATTEMPTS = 3
_RECENT = 60


# How a fork says its own entries, oldest first, in pi's terms.
Translation = Callable[[Iterable[Record]], Iterable[Record]]


class _RewrittenError(Exception):
    """pi rewrites a file of an older version in place when it opens it."""


def read(ref: Ref, keep: int | None, translate: Translation = iter) -> Session:
    for _ in range(_ATTEMPTS):
        try:
            return _read(ref, keep, translate)
        except _RewrittenError:
            continue
    raise SegueError(f"{ref.path} keeps being rewritten.", "Wait until pi has opened it, then try again.")


def _read(ref: Ref, keep: int | None, translate: Translation) -> Session:
    history, head = History(keep), header(ref.path)
    with jsonl.opened(ref.path) as file:
        if not file.seekable():
            raise SegueError(f"{ref.path} is compressed.", "Decompress it, and name the result.")
        branch = live_branch(file, history.losses)
        _add_all(history, head, translate(_entries(history, file, branch.earlier)))
        if branch.compaction:
            history.compact()
            if entry := _fetch(history, file, branch.compaction):
                history.user([Text(str(entry.summary or ""))], epoch(entry.timestamp), "summary")
        _add_all(history, head, translate(_entries(history, file, branch.live)))
    return history.session(ref, folder(ref.path, head), one_line(branch.name) or opening_title(ref.path))


def recent(ref: Ref, translate: Translation = iter) -> Session:
    history, head = History(), header(ref.path)
    for entry in translate(reversed(list(islice(jsonl.newest_records(ref.path, Record), _RECENT)))):
        _add(history, head, entry, None)
    return history.session(ref, head.folder, "")


def _fetch(history: History, file: BinaryIO, node: Node) -> Record | None:
    entry = jsonl.fetch(file, node.place, Record)
    again = entry or jsonl.fetch(file, node.place, Link)
    link = node.link
    if not again or (again.id, again.timestamp) != (link.id, link.timestamp):
        raise _RewrittenError
    if entry is None:
        history.losses["unknown"] += 1
    return entry


def _entries(history: History, file: BinaryIO, nodes: list[Node]) -> Iterator[Record]:
    edits = {str(node.link.target_id): node for node in nodes if node.link.type == "context_edit"}
    for node in nodes:
        if node.link.type in _BOOKKEEPING or not (entry := _fetch(history, file, node)):
            continue
        if isinstance(entry.id, str) and entry.id in edits:
            if edit := _fetch(history, file, edits[entry.id]):
                if edit.replacement is None:
                    continue
                content = edit.replacement.content
                message = entry.message and replace(entry.message, content=content)
                entry = replace(entry, content=content, message=message)
        yield entry


def _add_all(history: History, head: Header, entries: Iterable[Record]) -> None:
    previous, objective = None, None
    for entry in entries:
        if entry.objective and entry.objective != objective:
            objective = entry.objective
            history.user([Text(authorship.goal(objective))], epoch(entry.timestamp))
        _add(history, head, entry, previous)
        if entry.message and entry.message.role != "system":
            previous = entry


def _is_aside(body: Body, previous: Record | None) -> bool:
    """A prompt typed while tools ran is stored after their results, with the time at which it was typed."""
    if not (previous and previous.message and previous.message.role == "toolResult"):
        return False
    typed, answered = epoch(body.timestamp), epoch(previous.timestamp)
    return bool(typed and answered and typed <= answered)


def _add(history: History, head: Header, entry: Record, previous: Record | None) -> None:
    at = epoch(entry.timestamp)
    history.inherited = head.copied(at)
    if entry.type == "message" and entry.message and entry.message.role == "user":
        _add_prompt(history, entry.message, at, aside=_is_aside(entry.message, previous))
    elif entry.type == "message" and entry.message:
        _add_message(history, entry.message, at)
    elif entry.type == "custom_message":
        _add_message(history, Body("custom", entry.content), at)
    elif entry.type == "branch_summary":
        history.user([Text(str(entry.summary or ""))], at, "context")
    elif entry.type not in (*_BOOKKEEPING, "custom"):
        history.losses["unknown"] += 1


def _add_prompt(history: History, body: Body, at: float | None, *, aside: bool) -> None:
    blocks = _blocks(history, body.parts)
    if blocks and isinstance(blocks[0], Text):
        attached, words = split_prompt(blocks[0].text)
        if attached:
            history.user([Text(attached)], at, "context")
            blocks[0] = Text(words)
    for part, origin in authorship.divide(blocks):
        history.user(part, at, origin, aside=aside and origin == "human")


def _add_message(history: History, body: Body, at: float | None) -> None:
    match body.role:
        case "assistant":
            if body.stop_reason not in ("error", "aborted"):
                history.assistant(_blocks(history, body.parts), at)
            elif body.text.strip() or body.call_ids:
                history.losses["unfinished"] += 1
        case "toolResult":
            images = tuple(block for block in _blocks(history, body.parts) if isinstance(block, Image))
            history.result(ToolResult(body.tool_call_id, body.text, _status(body), images), at)
        case "bashExecution":
            if not body.exclude_from_context:
                history.user([Text(_by_hand(body))], at, "context")
        case "custom" | "hookMessage":  # the second is version 2's name
            history.user(_blocks(history, body.parts), at, "context")
        case role if role != "system":
            history.losses["unknown"] += 1


def _blocks(history: History, parts: Iterable[Part]) -> list[Block]:
    blocks: list[Block] = []
    for part in parts:
        if part.type == "text":
            blocks.append(Text(part.text))
        elif isinstance(part, TypedCall) and part.call:
            blocks.append(part.call)
        elif part.type == "toolCall":
            blocks.append(TOOLS.call(part.id, part.name, part.arguments))
        elif part.type == "thinking":
            blocks.append(Reasoning(part.thinking))
        elif part.type == "image" and part.data:
            blocks.append(Image(part.mime_type, part.data))
        else:
            history.losses["attachment" if part.type == "image" else "unknown"] += 1
    return blocks


def _status(body: Body) -> Status:
    """Never `refused`: only extensions ask for approval, and each words a refusal as it likes."""
    if not body.is_error:
        return "ok"
    return "unknown" if body.text.endswith(("Command aborted", "Operation aborted")) else "error"


def _by_hand(body: Body) -> str:
    ending = f"Exit code {body.exit_code}." if body.exit_code else ""
    if body.cancelled:
        ending = "Cancelled."
    return f"The person ran: {body.command}\n{body.output.rstrip()}\n{ending}".rstrip()
