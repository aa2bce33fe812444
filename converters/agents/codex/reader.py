"""A rollout, and those that it continues, into the IR."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import dropwhile, groupby, islice
from typing import Any

from converters import marks
from converters.agents.codex import code_mode, records, settings, speakers, store
from converters.agents.codex.calls import Calls
from converters.agents.codex.probe import title
from converters.agents.codex.records import CALLS, OUTPUTS, Item, Line, Part, Payload
from converters.agents.codex.speakers import SUMMARY_PREFACE
from converters.agents.contract import Ref
from converters.agents.kit import authorship
from converters.agents.kit.history import History
from converters.agents.kit.images import from_data_url
from converters.ir import Block, Goal, Image, Pending, Reasoning, Session, Text
from converters.support import jsonl
from converters.support.paths import plain
from converters.support.times import epoch

_RECENT = 80
_RETAINED = 80_000  # characters of prompts that a compaction keeps
_SEALED_SUMMARIES = ("compaction", "compaction_summary", "context_compaction")
_BOOKKEEPING = frozenset(
    (
        "state session_meta world_state token_usage_record inter_agent_communication_metadata session_state "
        "additional_tools configuration_update compaction_trigger ghost_snapshot tool_search_call tool_search_output"
    ).split()
)
_GOAL = "SELECT status FROM thread_goals WHERE thread_id = ?"
_QUEUE = "SELECT payload_json FROM queued_items WHERE thread_id = ? ORDER BY queue_order"


def read(ref: Ref, keep: int | None) -> Session:
    history = History(keep)
    decoder = _Decoder(history)
    chain = store.segments(ref)
    history.losses["gap"] += chain[0].header.history_base is not None
    for segment in chain:
        decoder.enter(segment.header, inherited=segment.header.id != chain[-1].header.id)
        for line in _once_each(jsonl.records(segment.path, Line, history.losses), history.losses):
            if segment.end is not None and (line.ordinal or 0) >= segment.end:
                break
            decoder.line(line)
    calls = decoder.calls
    calls.flush()
    queued = _queued(ref) if decoder.has_run else ()
    branch, goal = _branch(chain[-1].header, calls.cwd), _goal(ref, decoder.goal)
    pending = Pending(queued, calls.plan, frozenset(calls.settled), decoder.planning, branch, goal)
    return history.session(ref, calls.cwd and plain(calls.cwd), title(ref), pending)


def _once_each(lines: Iterator[Line], losses: Counter[str]) -> Iterator[Line]:
    """A second writer may reuse an ordinal for a new line, so only an old time as well makes a line a copy."""
    ordinal, time = -1, ""
    for line in lines:
        if line.ordinal is not None and isinstance(line.timestamp, str):
            if line.ordinal <= ordinal and line.timestamp <= time:
                losses["doubled"] += line.type == "response_item"
                continue
            ordinal, time = line.ordinal, line.timestamp
        yield line


def _branch(header: Payload, cwd: str | None) -> str:
    """It is noted once, for the folder in which the session began."""
    match header.git:
        case {"branch": str(branch)} if header.cwd == cwd:
            return branch
    return ""


def recent(ref: Ref) -> Session:
    history = History()
    decoder = _Decoder(history)
    lines = list(islice(jsonl.newest_records(ref.path, Line), _RECENT))[::-1]
    # An event that is cut off from its script would pass for a call of its own.
    for line in dropwhile(lambda line: line.body.type not in (*CALLS, "message"), lines):
        if line.type != "compacted":
            decoder.line(line)
    decoder.calls.flush()
    return history.session(ref, None, "")


def _goal(ref: Ref, objective: str) -> Goal | None:
    """Only its database says how one stands. A goal that the person paused or cleared has ended."""
    match settings.column(ref.store, "goals", _GOAL, ref.id) if objective else None:
        case None:
            return None
        case ["active" | "usage_limited"]:
            return Goal(objective)
        case ["blocked" | "budget_limited"]:
            return Goal(objective, "stuck")
    return Goal(objective, "ended")


def _queued(ref: Ref) -> tuple[str, ...]:
    """What `codex queue` and the apps hold back. The terminal keeps its own queue in memory."""
    texts = []
    for cell in settings.column(ref.store, "queue", _QUEUE, ref.id):
        match jsonl.decode(cell, dict):
            case [{"UserInput": {"content": list(parts)}}]:
                texts.append(authorship.split(_joined(parts), speakers.WORDINGS).typed)
    return tuple(filter(None, texts))


def _joined(parts: Any) -> str:
    found = (part.get("text") for part in parts if isinstance(part, dict)) if isinstance(parts, list) else ()
    return "\n\n".join(text for text in found if isinstance(text, str))


class _Decoder:
    def __init__(self, history: History) -> None:
        self.calls = Calls(history)
        self.has_run = self.planning = False
        self._history = history
        self._copied_until: str | None = None
        self._prompts: deque[str] = deque()
        self._prompts_size = 0
        self._has_spoken = False
        self._in_turn = self._turn_under_way = False
        self._asides: set[int] = set()  # by their texts' hashes, for a compaction that repeats them
        self._replaying = False
        self.goal = ""  # the latest that is known, which Codex mentions again and again
        self._goal_is_last_request = self._is_handed_over = False

    def enter(self, header: Payload, *, inherited: bool) -> None:
        self.calls.flush()
        self._history.inherited = inherited
        self.calls.cwd = header.cwd if isinstance(header.cwd, str) else self.calls.cwd
        copied = header.forked_from_id and not header.history_base and not inherited
        self._copied_until = str(header.id) if copied else None

    def line(self, line: Line) -> None:
        kind, body = line.kind, line.body
        if body.goal or body.name == "goal_objective":
            self._set_goal(speakers.noted_goal(line), epoch(line.timestamp))
            return
        if kind == "response_item":
            if not (line.payload and self.calls.cwd):
                self.calls.cwd = records.told_folder(line) or self.calls.cwd
            self._item(body, epoch(line.timestamp))
        elif kind == "event_msg":
            self._event(line, body)
        elif kind == "turn_context":
            self.has_run = True
            self.calls.cwd = records.noted_folder(line) or self.calls.cwd
        elif kind == "compacted":
            self._compacted(body, epoch(line.timestamp))
        elif kind not in _BOOKKEEPING:
            self._history.losses["unknown"] += 1

    def _event(self, line: Line, event: Payload) -> None:
        if event.item:
            if event.type == "item_completed" and event.item.type in ("CommandExecution", "FileChange"):
                self.calls.event(event.item, epoch(line.timestamp))
        elif event.type == "patch_apply_end":  # the same, in a rollout that is not paginated
            status = "completed" if event.success else "failed"
            change = Item(
                "FileChange", event.call_id or "", status=status, changes=event.changes, stdout=event.stdout
            )
            self.calls.event(change, epoch(line.timestamp))
        elif event.type == "task_started":
            self.calls.flush()
            self._in_turn, self._turn_under_way = True, False
            self.planning = event.collaboration_mode_kind == "plan"
            if self._copied_until:
                # An older fork copies its parent's lines unmarked. But ids rise with time, a turn's as a session's.
                turn = str(event.turn_id)
                self._history.inherited = len(turn) != len(self._copied_until) or turn < self._copied_until
        elif event.type in ("task_complete", "turn_aborted"):
            self._in_turn = False
        elif event.type == "thread_settings_applied":
            self.calls.cwd = records.noted_folder(line) or self.calls.cwd
        elif event.type == "thread_rolled_back":
            self.calls.flush()
            self._history.rewind(event.num_turns)
            for _ in range(min(event.num_turns, len(self._prompts))):
                self._prompts_size -= len(self._prompts.pop())

    def _item(self, item: Payload, at: float | None) -> None:
        if item.type in CALLS or item.type == "web_search_call":
            self._turn_under_way = True
            self._note_models_goal(item)
            self.calls.call(item, at)
        elif item.type in OUTPUTS:
            if item.name != "goal_objective":
                self.calls.output(item, at)
        elif item.type == "message":
            if item.role == "user":
                self._user(item, at)
            elif item.role == "assistant":
                self._reply(self._blocks(item.parts), at)
        elif item.type == "reasoning":
            self._reply([Reasoning(_joined(item.summary))], at)
        elif item.type == "agent_message":
            self.calls.answered_by(str(item.author))
            self._history.user(self._blocks(item.parts), at, "context")
        elif item.type == "image_generation_call" and isinstance(item.result, str):
            self.calls.pause()
            self._history.user(
                [Text("Codex generated this image."), Image("image/png", item.result)], at, "context"
            )
        elif item.type not in _BOOKKEEPING:
            self._history.losses["encrypted" if item.type in _SEALED_SUMMARIES else "unknown"] += 1

    def _reply(self, blocks: list[Block], at: float | None) -> None:
        self._turn_under_way = True
        self.calls.pause()
        self._history.assistant(blocks, at)

    def _user(self, message: Payload, at: float | None) -> None:
        kept = [(who, part) for who, part in speakers.spoken(message) if who != "harness"]
        for who, run in groupby(kept, lambda pair: pair[0]):
            parts = [part for _, part in run]
            if who in ("goal", "continuation"):
                self._is_handed_over &= who != "goal"
                if who == "goal" and not self._goal_is_last_request:
                    self.goal = ""  # the person may set the same one again
                self._set_goal(parts[0].text if who == "goal" else speakers.objective(parts[0].text), at)
                continue
            self.calls.flush()
            self._has_spoken = True
            if who == "summary":
                self._summary(parts[0].text, at)
            elif who == "context":
                if parts[0].text.startswith("<subagent_notification>"):
                    self.calls.answered_by(parts[0].text.partition('":"')[2].partition('"')[0])
                self._history.user(self._blocks(parts), at, "context")
            else:
                self._prompt(parts, at, aside=who == "answer" or (self._in_turn and self._turn_under_way))

    def _prompt(self, parts: list[Part], at: float | None, *, aside: bool) -> None:
        text = "\n\n".join([part.text for part in parts if part.text])
        if self._replaying:
            aside = hash(text) in self._asides
        elif aside:
            self._asides.add(hash(text))
        else:
            self._asides.discard(hash(text))
        self._goal_is_last_request &= aside
        self._is_handed_over = marks.is_handshake(text) or (
            self._is_handed_over and text == marks.FIRST_PROMPT
        )
        self._retain(text)
        self._history.user(self._blocks(parts), at, aside=aside)

    def _set_goal(self, objective: str, at: float | None) -> None:
        if self._is_handed_over and objective.strip():  # Segue set it, and the history has the request
            self.goal = objective.strip()
        if objective.strip() and objective.strip() != self.goal:
            self.goal, self._goal_is_last_request, self._has_spoken = objective.strip(), True, True
            self.calls.flush()
            self._history.user([Text(authorship.goal(objective))], at)

    def _note_models_goal(self, call: Payload) -> None:
        """A goal that the model gives itself is no request."""
        given: Any = None
        if call.name == "create_goal":
            given = next(iter(jsonl.decode(str(call.arguments), Any)), None)
        elif isinstance(call.input, str) and "create_goal" in call.input:
            given = code_mode.last_argument(call.input, "create_goal")
        if isinstance(given, dict):
            self.goal, self._goal_is_last_request = str(given.get("objective")).strip(), False

    def _retain(self, prompt: str) -> None:
        self._prompts.append(prompt)
        self._prompts_size += len(prompt)
        while self._prompts_size > _RETAINED and len(self._prompts) > 1:
            self._prompts_size -= len(self._prompts.popleft())

    def _summary(self, text: str, at: float | None) -> None:
        summary = text.partition("\n")[2] if text.startswith(SUMMARY_PREFACE) else ""
        self._history.user([Text(summary or text)], at, "summary")

    def _blocks(self, parts: list[Part]) -> list[Block]:
        blocks: list[Block] = []
        for part in parts:
            if part.type in ("input_text", "output_text", "text"):
                blocks.append(Text(part.text))
            elif image := from_data_url(part.image_url):
                blocks.append(image)
            elif part.type in ("input_image", "input_audio", "input_file"):
                self._history.losses["attachment"] += 1
            else:
                self._history.losses["encrypted" if part.type == "encrypted_content" else "unknown"] += 1
        return blocks

    def _compacted(self, checkpoint: Payload, at: float | None) -> None:
        self.calls.flush()
        items = checkpoint.replacement_history or []
        summary = checkpoint.message if isinstance(checkpoint.message, str) else ""
        messages = [item for item in items if item.role == "user"]
        summarised = any(who == "summary" for message in messages for who, _ in speakers.spoken(message))
        if self._has_spoken and not (summary or summarised):
            # OpenAI's summary is encrypted, so the lines that it replaced stand.
            self._history.losses["encrypted"] += any(item.type in _SEALED_SUMMARIES for item in items)
            return
        self._history.compact()
        if items:
            self._prompts.clear()
            self._prompts_size = 0
        self._retained(items, summary, at)
        if summary:
            self._summary(summary, at)

    def _retained(self, items: list[Payload], summary: str, at: float | None) -> None:
        """What a compaction kept. It may leave out the goal, which is then still the request."""
        goal, was_last = self.goal, self._goal_is_last_request
        self._replaying = True
        for prompt in self._prompts:
            self._history.user([Text(prompt)], at, aside=hash(prompt) in self._asides)
        for item in items:
            authors = {who for who, _ in speakers.spoken(item)} if item.role == "user" else set()
            repeats_goal = goal and authors & {"goal", "continuation"}
            if not (repeats_goal or (summary and item.parts and item.parts[0].text == summary)):
                self._item(item, at)
        self._replaying = False
        self.calls.flush()
        if was_last:
            self.goal = ""
            self._set_goal(goal, at)
