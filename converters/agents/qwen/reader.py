"""A transcript into the IR."""

import re
from itertools import islice
from typing import BinaryIO

from msgspec.structs import replace

from converters.agents.contract import Ref
from converters.agents.kit import authorship, genai
from converters.agents.kit.genai import Part, Turns
from converters.agents.qwen import legacy
from converters.agents.qwen.branch import Chain
from converters.agents.qwen.folder import worktree
from converters.agents.qwen.probe import probe
from converters.agents.qwen.records import EMPTY_REPLY, WORDINGS, Record, Turn
from converters.agents.qwen.tools import TOOLS
from converters.ir import Pending, Session
from converters.support import jsonl
from converters.support.times import epoch

_RECENT = 120  # records, about half of them telemetry
_RESUME = "\n\nResume the prior task using the summary above."
_REMINDERS = ("<system-reminder>", "<plan-mode-active>")
_FILLERS = (genai.ACKNOWLEDGEMENT, genai.STARTUP_REPLY, EMPTY_REPLY)


def read(ref: Ref, keep: int | None) -> Session:
    if legacy.is_legacy(ref.path):
        return legacy.read(ref, keep)
    decoder = _Decoder(keep)
    history = decoder.turns.history
    with jsonl.opened(ref.path) as file:
        chain = Chain(file, history.losses)
        decoder.turns.background = chain.background
        for places in chain.standing():
            if record := _joined(file, places):
                decoder.add(record)
            else:
                history.losses["unknown"] += 1
    glance = probe(ref)
    entered = worktree(ref, decoder.cwd)
    branch = entered.worktree_branch if entered else decoder.branch
    pending = Pending(settled=frozenset(decoder.settled), read_only=decoder.turns.planning, branch=branch)
    return history.session(ref, glance.cwd, glance.title, pending)


def recent(ref: Ref) -> Session:
    if legacy.is_legacy(ref.path):
        session = legacy.read(ref, None)
        return replace(session, messages=session.messages[-_RECENT:])
    decoder = _Decoder(None)
    for record in reversed(list(islice(jsonl.newest_records(ref.path, Record), _RECENT))):
        if record.is_conversation and not record.is_sidechain:
            decoder.add(record)
    return decoder.turns.history.session(ref, None, "")


def _joined(file: BinaryIO, places: tuple[jsonl.Place, ...]) -> Record | None:
    """Records that share a uuid are fragments of one, unless they are plain repeats."""
    records = [record for place in places if (record := jsonl.fetch(file, place, Record))]
    if len(records) < 2:
        return records[0] if records else None
    fragments = {jsonl.encode(record.parts): record.parts for record in records}
    return replace(records[0], message=Turn(parts=[part for parts in fragments.values() for part in parts]))


class _Decoder:
    def __init__(self, keep: int | None) -> None:
        self.turns = Turns(TOOLS, WORDINGS, keep)
        self.settled: set[str] = set()
        self._tasks: dict[str, str] = {}  # the call that started each background task
        self.cwd: str | None = None
        self.branch = ""
        self._unanswered: str | None = None
        self._objective = self._command = ""
        self._untyped: set[int] = set()  # texts, by hash, since a compaction's copies lose their flags

    def add(self, record: Record) -> None:
        turns, at, parts = self.turns, epoch(record.timestamp), record.parts
        turns.history.inherited = record.forked_from is not None
        unanswered, self._unanswered = self._unanswered, None
        self.cwd, self.branch = record.cwd or self.cwd, record.git_branch or ""
        if (goal := record.goal) and goal.objective:
            self._note_goal(goal.objective, record.payload.cause, at)
        if not record.is_conversation:
            self._command = record.command or self._command
            if (kept := record.payload.compressed_history) is not None:
                self._compact(kept, at)
            elif unanswered and record.answered_locally == unanswered:
                turns.history.rewind(1)
            elif record.payload.phase == "invocation":
                self._unanswered = unanswered
        elif record.type == "assistant":
            turns.reply([part for part in parts if part.text != EMPTY_REPLY], at)
        elif record.type == "tool_result":
            if outcome := record.tool_call_result:
                turns.flagged[outcome.call_id] = outcome.status
            turns.answers(parts, at)
            self._note_tasks(parts)
        elif record.is_untyped:
            self._add_untyped(record, at)
        else:
            aside = record.subtype == "mid_turn_user_message"
            turns.prompt(parts, record.payload.display_text or self._command, at, aside=aside)
            self._unanswered = record.text
        if record.is_conversation:
            self._command = ""

    def _note_goal(self, objective: str, cause: object, at: float | None) -> None:
        if objective != self._objective or cause in ("create", "resume"):
            self.turns.context([Part(authorship.goal(objective))], at, "human")
        self._objective = objective

    def _add_untyped(self, record: Record, at: float | None) -> None:
        for task in re.findall(r"<(?:task-id|tool-use-id)>([^<]+)<", record.text):
            self.settled.add(self._tasks.get(task, task))
        if (
            record.subtype != "goal_runtime"
        ):  # which only restates the goal, for tools that no other agent has
            self._untyped.add(hash(record.text))
            self.turns.context(record.parts, at)

    def _note_tasks(self, parts: list[Part]) -> None:
        for response in filter(None, (part.function_response for part in parts)):
            match response.response:
                case {"output": str(text)} if started := re.match(
                    r"Background .*\n(?:task_)?id: (\S+)", text
                ):
                    self._tasks[started[1]] = response.id or ""

    def _compact(self, kept: list[Turn], at: float | None) -> None:
        """A quick compaction only shortens old results, and has no summary."""
        turns = self.turns
        turns.history.compact()
        for turn, following in zip(kept, [*kept[1:], Turn()], strict=False):
            parts = turn.parts or []
            text = genai.text_of(parts)
            if turn.role == "model":
                turns.reply([part for part in parts if part.text not in _FILLERS], at)
            elif any(part.function_response for part in parts):
                turns.answers(parts, at)
                if said := [part for part in parts if part.text]:
                    turns.prompt(said, "", at, aside=True)
            elif _RESUME in text or genai.text_of(following.parts or ()) == genai.ACKNOWLEDGEMENT:
                summary = genai.text_of(p for p in parts if not (p.text or "").startswith(_REMINDERS))
                turns.context([Part(summary.partition(_RESUME)[0])], at, "summary")
            elif hash(text) in self._untyped:
                turns.context(parts, at)
            elif parts:
                turns.prompt(parts, "", at)
