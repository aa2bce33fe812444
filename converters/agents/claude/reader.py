"""A transcript into the IR."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from converters.agents.claude.branch import COMMAND, Node, Tree
from converters.agents.claude.probe import probe
from converters.agents.claude.records import Part, Record
from converters.agents.claude.speakers import (
    HOOK_FEEDBACK,
    WORDINGS,
    command_line,
    is_expansion,
    speaker,
    starts_turn,
    tagged,
    wordings,
)
from converters.agents.claude.tools import TOOLS
from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.outlines import Allowance, listener
from converters.ir import (
    Block,
    Image,
    Message,
    Origin,
    Pending,
    Plan,
    Reasoning,
    Session,
    Shell,
    Status,
    Subagent,
    Text,
    ToolCall,
    ToolResult,
)
from converters.losses import with_losses
from converters.support import files, jsonl
from converters.support.times import epoch

_REFUSAL = "The user doesn't want to proceed with this tool use."
_CORRECTION = re.compile(
    r"(?:the user said|provided the following reason for the rejection):\s*(.+)", re.DOTALL
)
_TASK_CREATED = re.compile(r"Task #(\w+) created")
_SUMMARY_FOOTER = "\n\nIf you need specific details from before compaction"
_BACKGROUNDED = (
    r"Command (?:running in|was manually|was moved|did not complete)"
    r"[^\n]{0,200}?background[^\n]{0,80}?ID: ([\w-]+)"
)
_STOP_TOOLS = ("TaskStop", "KillShell", "KillBash")
_RECENT = 60

_Said = list[tuple[tuple[Block, ...], Origin]]


def read(ref: Ref, keep: int | None) -> Session:
    if hear := listener.get():
        recite(ref, hear)
    losses: Counter[str] = Counter()
    with jsonl.opened(ref.path) as file:
        tree = Tree(file, losses)
        if tree.has_sidechain and not tree.nodes:  # a subagent's own transcript
            losses.clear()
            file.seek(0)
            tree = Tree(file, losses, sidechain=True)
        earlier, live = tree.split()
        decoder = Decoder(losses)
        messages = decoder.load(file, tree, live, Allowance(keep))
        before = decoder.load(file, tree, earlier, Allowance(keep and 0))
    glance = probe(ref)
    settled = frozenset(decoder.settled | tree.ended_calls)
    pending = Pending(
        tree.undelivered, None, settled, tree.permission_mode == "plan", tree.git_branch, tree.goal
    )
    session = Session(ref.store.agent, ref.id, glance.cwd, glance.title, messages, before, pending)
    return with_losses(session, losses)


def recite(ref: Ref, hear: Callable[[Message], None]) -> None:
    """Rewound turns and subagents' too, whose secrets can come up in the conversation."""
    subagents = (Path(entry) for entry in files.entries(ref.path.with_suffix("") / "subagents"))
    for path in (ref.path, *(path for path in subagents if path.suffix == ".jsonl" and path.is_file())):
        decoder = Decoder(Counter())
        for record in jsonl.records(path, Record):
            for message in decoder.messages(record):
                hear(message)
            if snippet := record.attachment.get("snippet"):  # of a file that something else has changed
                hear(
                    Message(
                        "user", (Text(f"{record.attachment.get('filename')}\n{snippet}"),), origin="context"
                    )
                )


def recent(ref: Ref) -> Session:
    decoder = Decoder(Counter())
    records = islice(jsonl.newest_records(ref.path, Record), _RECENT)
    messages = [m for record in records if not record.is_sidechain for m in decoder.messages(record)]
    return Session(ref.store.agent, ref.id, None, "", tuple(reversed(messages)))


class Decoder:
    """Takes records newest first, so that it can stop decoding whole once the budget is covered."""

    def __init__(self, losses: Counter[str]) -> None:
        self.settled: set[str] = set()
        self._losses = losses
        self._acknowledgements: dict[str, str] = {}  # the results that say more about their calls
        self._following: Record | None = None
        self._stopped: set[str] = set()  # the ids of background commands
        self._commands: set[str] = set()
        self._retried: str | None = None  # the text of a retry, until a real reply precedes it

    def load(
        self, file: BinaryIO, tree: Tree, nodes: list[Node], allowance: Allowance
    ) -> tuple[Message, ...]:
        found = []
        for node in reversed(nodes):
            if allowance.spent and not node.landmark:
                continue
            if allowance.spent and node.place in tree.applied_edits:
                call_id, at = tree.applied_edits[node.place]
                found.append(Message("tool", (ToolResult(call_id, ""),), at, outline=True))
                continue
            if (record := jsonl.fetch(file, node.place, Record)) is None:
                self._losses["unknown"] += 1
                continue
            if record.type == "user" and self._retried and record.text == self._retried:
                self._losses["doubled"] += 1
                continue
            if node.place in tree.retries:
                self._retried = record.text
            elif record.type == "assistant" and not record.is_filler:
                self._retried = None
            expansion = is_expansion(record) and tree.nodes[node.parent].kind == COMMAND
            found += [kept for m in self.messages(record, expansion) if (kept := allowance.admit(m))]
        return tuple(reversed(found))

    def messages(self, record: Record, expansion: bool = False) -> Iterator[Message]:
        at, inherited = epoch(record.timestamp), record.is_inherited
        parts = record.parts
        if record.type == "assistant":
            if not record.is_filler:
                yield Message("assistant", self._blocks(parts), at, inherited=inherited)
        elif record.type == "user":
            results = [self._result(part, record) for part in parts if part.type == "tool_result"]
            if len(results) < len(parts):
                for blocks, origin in reversed(self._said(record, expansion)):
                    yield Message(
                        "user", blocks, at, origin, inherited, aside=bool(results) and origin == "human"
                    )
            if results:
                yield Message("tool", tuple(results), at, inherited=inherited)
        else:
            queued = record.attachment.get("type") == "queued_command"
            for blocks, origin in reversed(self._attached(record.attachment)):
                yield Message("user", blocks, at, origin, inherited, aside=queued and origin == "human")
            return
        self._following = record

    def _said(self, record: Record, expansion: bool) -> _Said:
        who, text = speaker(record), record.text
        if who == "person":
            return authorship.divide(self._blocks(record.parts), wordings(record))
        if who == "command" and starts_turn(record, self._following):
            self._commands.add(command := command_line(text))
            return [((Text(command), *self._blocks(p for p in record.parts if not p.text)), "human")]
        if who == "summary":
            return [((Text(text.partition(_SUMMARY_FOOTER)[0]),), "summary")]
        if who in ("notice", "bash") or expansion or text.startswith(HOOK_FEEDBACK):
            return [((Text(self._notice(text)),), "context")]
        return []

    def _notice(self, text: str) -> str:
        if "<task-notification>" not in text[:1000]:
            return text
        self.settled.add(tagged(text, "tool-use-id"))
        answer = text.partition("<result>")[2].rpartition("</result>")[0]
        return f"{tagged(text, 'summary')}\n{answer}".strip() or text

    def _attached(self, attachment: dict[str, Any]) -> _Said:
        match attachment:
            case {"type": "queued_command", "prompt": prompt}:
                return self._queued(attachment, self._content(prompt))
            case {"type": "goal_status", "met": False, "condition": str(condition)}:
                goal = authorship.goal(condition)
                return [] if goal in self._commands else [((Text(goal),), "human")]
            case {"type": "file", "filename": str(name), "content": {"file": {"content": str(content)}}}:
                return [((Text(f"Contents of {name}:\n{content}"),), "context")]
            case {"type": "file", "content": {"file": {"base64": str(data), "type": str(media_type)}}}:
                return [((Image(media_type, data),), "context")]
        return []

    def _queued(self, attachment: dict[str, Any], blocks: tuple[Block, ...]) -> _Said:
        """What arrived while a turn was running: from the person, a background task or another agent."""
        origin = attachment.get("origin")
        foreign = isinstance(origin, dict) and origin.get("kind") != "human"
        if foreign or attachment.get("commandMode", "prompt") != "prompt":
            said: _Said = [(blocks, "context")]
        else:
            said = [] if attachment.get("isMeta") else authorship.divide(blocks, WORDINGS)
        return [
            (tuple(Text(self._notice(b.text)) if isinstance(b, Text) else b for b in part), whose)
            if whose == "context"
            else (part, whose)
            for part, whose in said
        ]

    def _content(self, content: object) -> tuple[Block, ...]:
        if content is None or isinstance(content, str):
            return (Text(content or ""),)
        try:
            return self._blocks(msgspec.convert(content, list[Part]))
        except msgspec.ValidationError:
            self._losses["unknown"] += 1
            return ()

    def _blocks(self, parts: Iterable[Part]) -> tuple[Block, ...]:
        blocks: list[Block] = []
        for part in parts:
            if part.type == "text":
                blocks.append(Text(part.text))
            elif part.type == "tool_use":
                blocks.append(self._call(part))
            elif part.type in ("thinking", "redacted_thinking"):
                blocks.append(Reasoning(part.thinking))
            elif part.type == "image" and part.source and part.source.data:
                blocks.append(Image(part.source.media_type, part.source.data))
            elif part.type not in ("tool_result", "tool_reference"):
                self._losses["attachment" if part.type in ("image", "document") else "unknown"] += 1
        return tuple(blocks)

    def _call(self, part: Part) -> ToolCall:
        call = TOOLS.call(part.id, part.name, part.input)
        said = self._acknowledgements.pop(part.id, None)
        if part.name in _STOP_TOOLS and isinstance(call.input, dict):
            self._stopped.add(str(call.input.get("task_id") or call.input.get("shell_id")))
        if said and isinstance(call.action, Subagent | Shell) and not said.startswith("Task #"):
            if said in self._stopped:
                self.settled.add(part.id)
            return replace(call, action=replace(call.action, background=True))
        if said and isinstance(call.action, Plan) and (created := _TASK_CREATED.match(said)):
            tasks = tuple(replace(task, id=created[1]) for task in call.action.tasks)
            return replace(call, action=replace(call.action, tasks=tasks))
        return call

    def _result(self, part: Part, record: Record) -> ToolResult:
        images: tuple[Image, ...] = ()
        text = part.content
        if not isinstance(text, str):
            content = Message("tool", self._content(part.content))
            text, images = content.text, tuple(content.images)
        if text.startswith(("Task #", "Async agent launched")):
            self._acknowledgements[part.tool_use_id] = text[:40]
        elif text.startswith("Command ") and (moved := re.match(_BACKGROUNDED, text)):
            self._acknowledgements[part.tool_use_id] = moved[1]
        if not part.is_error:
            return ToolResult(part.tool_use_id, text, "ok", images)
        status = _failure(record, text)
        correction = _CORRECTION.search(text) if status == "refused" else None
        typed = authorship.split(correction[1], WORDINGS).typed if correction else ""
        return ToolResult(part.tool_use_id, text, status, images, typed)


def _failure(record: Record, text: str) -> Status:
    # A call stopped while it ran gets the same words as one that was refused.
    if record.tool_call_ended == "stopped_during_run" or text.startswith("[Request interrupted by user"):
        return "unknown"
    if record.tool_denial_kind:
        return "refused" if record.tool_denial_kind == "user-rejected" else "error"
    return "refused" if text.startswith(_REFUSAL) else "error"
