"""How a transcript ends, from its tail."""

from collections.abc import Iterator
from itertools import chain, islice

from msgspec.structs import replace

from converters.agents.contract import Glance, Reason, Ref
from converters.agents.copilot import speakers, workspace
from converters.agents.copilot.events import FEEDBACK, MOVES, REFUSAL, Data, Event, header
from converters.agents.copilot.store import own_folder
from converters.agents.kit import authorship, endings
from converters.agents.kit.causes import reason_for
from converters.agents.kit.resets import reset_time
from converters.support import jsonl
from converters.text import one_line

_FURTHEST = 30  # events before the ending in which to look for a move that `workspace.yaml` has missed
_CARRY_ON = 10  # seconds within which a session that goes on after an error shows it
_QUESTIONS = ("ask_user", "exit_plan_mode")
# The errors that end a turn. For some, only the message tells the cause.
_REASONS: dict[str, Reason | None] = {
    **dict.fromkeys(("rate_limit", "quota"), "usage-limit"),
    **dict.fromkeys(("authentication", "authorization"), "auth"),
    "context_limit": "context-overflow",
    "policy": "api-error",
    "query": None,
}
_TELLING = frozenset(
    "user.message assistant.message assistant.turn_start tool.execution_complete permission.requested "
    "permission.completed abort session.error session.task_complete".split()
)


def probe(ref: Ref) -> Glance:
    fields = workspace.fields(own_folder(ref))
    tail, events = _Tail(), jsonl.newest_records(ref.path, Event)
    glance = next(filter(None, map(tail.judge, events)), Glance(ending="empty"))
    if tail.doubtful and glance.ending == "open" and not glance.tool_running:
        glance = tail.doubtful
    if tail.shut_down and glance.ending == "waiting":  # the person closed it instead of answering
        glance = endings.cancelled(glance.updated_at)
    moves = chain(tail.moves, islice(events, _FURTHEST if fields.get("cwd") else None))
    cwd = next(_folders(moves), None) or fields.get("cwd") or header(ref.path).place.cwd or None
    return replace(glance, cwd=cwd, title=_title(ref, fields), orderly_exit=tail.shut_down)


def _folders(events: Iterator[Event]) -> Iterator[str]:
    for event in events:
        if event.type in MOVES and not event.agent_id and (data := event.body()) and data.place.cwd:
            yield data.place.cwd


def _title(ref: Ref, fields: dict[str, str]) -> str:
    """Until it is named, a session's name is the start of its first message, whoever wrote that."""
    name = one_line(fields.get("name") or fields.get("summary") or "")
    if name and (fields.get("user_named") == "true" or not name.startswith(("<", "[", "#"))):
        return name
    fallback = ""
    for event in jsonl.records(ref.path, Event):
        if event.type == "user.message" and not event.agent_id and (data := event.body()):
            if found := authorship.title([speakers.words(data).typed]):
                return found
            if data.attachments:
                fallback = authorship.UNWORDED
    return fallback or name


class _Tail:
    """Takes events newest first, until one decides. `turn_end` never does: a failed request ends with it too."""

    def __init__(self) -> None:
        self.shut_down = False
        self.doubtful: Glance | None = None  # an error that need not be the model's, as from an extension
        self.moves: list[Event] = []
        self._latest: float | None = None
        self._completed: set[str | None] = set()
        self._answered: list[object] = []
        self._asking = False
        self._refused = False  # the person turned a call down, and said nothing more
        self._step_ended = self._filled = False
        self._blank: Glance | None = None  # an empty reply, unless it is only the last piece of one

    def judge(self, event: Event) -> Glance | None:
        if event.agent_id and not event.type.startswith("permission."):  # a subagent asks the same person
            return None
        if event.type in ("session.shutdown", "session.resume"):
            self.shut_down = (
                event.type == "session.shutdown"
            )  # the first since the ending is the one to count
        if event.type in MOVES:
            self.moves.append(event)
        self._step_ended |= event.type == "assistant.turn_end"
        if self._blank and event.type in ("user.message", "tool.execution_complete", "session.start"):
            return self._blank
        if event.type not in _TELLING or (data := event.body()) is None:
            return None
        glance = self._decide(event, data)
        return glance and replace(glance, updated_at=self._latest or event.at)

    def _decide(self, event: Event, data: Data) -> Glance | None:
        match event.type:
            case "tool.execution_complete" if not data.is_user_requested:
                self._completed.add(data.tool_call_id)
                self._latest = self._latest or event.at
                said = str(data.error.get("message")) if isinstance(data.error, dict) else ""
                self._refused |= said.startswith(REFUSAL) and FEEDBACK not in said
            case "session.task_complete" if data.outcome == "continue" or (
                data.success is False and data.outcome != "blocked"
            ):
                return Glance(ending="open")
            case "permission.completed":
                self._answered.append(data.request_id)
            case "permission.requested":
                self._asking |= data.request_id not in self._answered
            case "assistant.message" if endings.is_filler("assistant", data.content or ""):
                self._filled = True
            case "assistant.message" if self._step_ended and not (data.tool_requests or data.said):
                empty = endings.failure(
                    "The model's reply was empty.", event.at, "api-error", settle=_CARRY_ON
                )
                self._blank = self._blank or empty
            case "assistant.message":
                return self._after_reply(data)
            case "assistant.turn_start" if not (self._blank or self._filled):
                return Glance(ending="open")
            case "user.message" if data.agent_mode != "shell":
                return endings.after_prompt(data.content or "")
            case "abort":
                self._latest = None
                out_of_credit = data.reason == "autopilot_credit_limit"
                return Glance(ending="stopped", reason="usage-limit" if out_of_credit else "cancelled")
            case "session.error" if data.error_type in _REASONS:
                self._latest = None
                return _failure(data, event.at)
            case "session.error" if not self._completed:
                self.doubtful = self.doubtful or replace(_failure(data, event.at), settle=_CARRY_ON)
        return None

    def _after_reply(self, data: Data) -> Glance:
        requests = data.tool_requests or []
        awaited = [request.name for request in requests if request.tool_call_id not in self._completed]
        if awaited:
            waiting = self._asking or any(name in _QUESTIONS for name in awaited)
            return Glance(ending="waiting" if waiting else "open", tool_running=True)
        if self._refused and self._step_ended:
            return endings.cancelled(settle=_CARRY_ON)
        if not requests:
            is_last_piece = (data.chunk_index or 0) + 1 >= (data.chunk_count or 1) or self._step_ended
            return Glance(ending="finished" if data.said and is_last_piece else "open")
        # These end a turn with no reply after them. Where a plan is to be carried out, the next step starts at once.
        names = {request.name for request in requests}
        done = "task_complete" in names or ("exit_plan_mode" in names and self._step_ended)
        return Glance(ending="finished" if done else "open")


def _failure(data: Data, at: float | None) -> Glance:
    words = f"{data.message} {data.error_code or ''}"
    reason = reason_for(words, data.status_code, _REASONS.get(data.error_type))
    last = data.message.rpartition("Last error: ")[2]
    glance = endings.failure(last, at, reason, resets_at=reset_time(data.message, at))
    # It may switch to another model, and carry on with that.
    return replace(glance, settle=_CARRY_ON, wakes=True) if data.eligible_for_auto_switch else glance
