"""How a transcript's last turn ends."""

from collections.abc import Iterator
from itertools import chain, islice

from msgspec.structs import replace

from converters.agents.claude import limits
from converters.agents.claude.records import Body, Part, Record
from converters.agents.claude.speakers import request, speaker, starts_turn
from converters.agents.contract import Glance, Reason
from converters.agents.kit import endings
from converters.agents.kit.causes import reason_for
from converters.support.times import epoch

_KEPT = 200  # records
_BATCH = 60  # records in which to look for the calls of one reply
_NEXT_BLOCK = 5  # seconds within which a live agent adds the rest of a reply, or asks the model again
_REASONS: dict[str, Reason] = {
    "usage_limit_reached": "usage-limit",
    "billing_error": "usage-limit",
    "authentication_failed": "auth",
    "prompt_too_long": "context-overflow",
    "connection_failed": "api-error",
}
_CUT_OFF: dict[str | None, tuple[Reason, str]] = {
    "max_tokens": ("api-error", "The reply was cut off at the output limit."),
    "model_context_window_exceeded": ("context-overflow", "The reply was cut off at the context window."),
    "refusal": ("api-error", "The provider stopped the reply."),
}
QUESTIONS = ("AskUserQuestion", "ExitPlanMode")
_OUT_OF_TURNS, _STOPPED_BY_HOOK = LAST_NOTES = "max_turns_reached", "hook_stopped_continuation"  # attachments
_INSTANT = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_NOTES_STARTS = (2, 1, 358)  # the first release seen to write `call-started`
# It writes none for a command that it takes to be harmless, and asks about none of them.
_HARMLESS = frozenset("cat cd diff du echo find git grep head ls ps pwd rg sleep sort tail true wc".split())


class Tail:
    """The main conversation's records, newest first. It keeps those that it has passed."""

    def __init__(self, records: Iterator[Record], *, sidechain: bool) -> None:
        self.passed: list[Record] = []
        self._records = (record for record in records if sidechain or not record.is_sidechain)

    def __iter__(self) -> Iterator[Record]:
        for record in self._records:
            if len(self.passed) < _KEPT:
                self.passed.append(record)
            yield record


def ending(tail: Tail) -> Glance:
    following = None
    for record in tail:
        if record.type not in ("user", "assistant"):
            continue
        later = list(tail.passed)
        if record.type == "assistant":
            glance = _after_reply(record, later, tail)
        else:
            glance = (
                _after_result(record, later, tail) if record.has_result else _after_user(record, following)
            )
        if glance:
            return _amended(glance, record, later, tail)
        following = record
    return Glance(ending="empty")


def _amended(glance: Glance, last: Record, later: list[Record], tail: Tail) -> Glance:
    """With what the rest of the turn, and the notes after it, add to its last message."""
    moved = next((note for note in later if note.type == "continued-in"), None)
    retry = next((note for note in later if note.subtype == "api_error"), None)
    silent = glance.reason == "api-error" and not last.is_api_error_message
    if moved:
        successor = str(moved.continued_in_session_id)
        return Glance(ending="finished", updated_at=epoch(moved.timestamp), continued_in=successor)
    if retry and glance.ending == "open":
        status = retry.error.get("status") if isinstance(retry.error, dict) else None
        glance = replace(glance, reason="overloaded" if status == 529 else "api-error")
    elif silent or glance.ending == "finished":
        glance = limits.wrapped_up(chain(tail.passed[len(later) :], tail), later) or glance
    elif glance.reason == "usage-limit":
        glance = replace(glance, wakes=limits.is_armed(later))
    attended = glance.ending == "stopped" and limits.is_attended(later)
    return replace(glance, updated_at=epoch(last.timestamp), orderly_exit=_exited(later), attended=attended)


def _exited(later: list[Record]) -> bool:
    return any(record.is_exit for record in later)


def _is_over(later: list[Record]) -> bool:
    return any(note.subtype == "turn_duration" for note in later)


def _finished(later: list[Record]) -> Glance:
    if any(record.pending_background_agent_count for record in later):
        return Glance(ending="open", tool_running=True)
    return Glance(ending="finished")


def _after_reply(record: Record, later: list[Record], tail: Tail) -> Glance | None:
    if record.is_api_error_message:
        return _failure(record)
    if record.is_filler:
        return None
    if any(part.type == "tool_use" for part in record.parts):
        return _in_calls(record, later, tail)
    stop_reason = record.message.stop_reason if isinstance(record.message, Body) else None
    if stop_reason in _CUT_OFF:
        reason, words = _CUT_OFF[stop_reason]
        return endings.failure(words, None, reason, settle=_NEXT_BLOCK)
    # Before 2.1 a final reply often has no stop_reason.
    unfinished = stop_reason in ("tool_use", "pause_turn") or (stop_reason is None and not record.text)
    if unfinished and not _is_over(later):
        return Glance(ending="open", tool_running=_finished(later).tool_running)
    glance = _finished(later)
    if glance.ending == "finished" and _is_blank(record) and _answer_was_due(tail):
        return endings.failure("The model's reply was empty.", None, "api-error", settle=_NEXT_BLOCK)
    return glance


def _is_blank(reply: Record) -> bool:
    return reply.text.strip() in ("", "(no content)")


def _answer_was_due(tail: Tail) -> bool:
    """Not if an earlier block of the reply gave it, or if nobody asked: a notice may be met with silence."""
    for record in islice(tail, _BATCH):
        if record.type == "user":
            return record.has_result or speaker(record) != "notice"
        if record.type == "assistant" and not _is_blank(record):
            return False
    return True


def _after_result(record: Record, later: list[Record], tail: Tail) -> Glance:
    attached = {note.attachment.get("type") for note in later if isinstance(note.attachment.get("type"), str)}
    if record.tool_denial_ends_turn:
        return endings.cancelled()
    if _OUT_OF_TURNS in attached:
        return endings.failure("The run used all the turns that it was allowed.", None, "api-error")
    if record.tool_ends_turn or _is_over(later) or _STOPPED_BY_HOOK in attached:
        return _finished(later)
    return _in_calls(record, later, tail)


def _in_calls(last: Record, later: list[Record], tail: Tail) -> Glance:
    """A turn that stands at its latest calls, some of which may have been answered."""
    batch = [last]
    for record in islice(tail, _BATCH):
        if record.type == "user" and (not record.has_result or any(r.type == "assistant" for r in batch)):
            break
        batch.append(record)
    if not any(record.type == "assistant" for record in batch):
        return Glance(ending="open")
    parts = [part for record in batch for part in record.parts]
    answered = {part.tool_use_id for part in parts}
    awaited = [part for part in reversed(parts) if part.type == "tool_use" and part.id not in answered]
    if not awaited:
        return _finished(later) if any(record.tool_ends_turn for record in batch) else Glance(ending="open")
    if _exited(later) and _was_asking(awaited[0], last, tail):
        return endings.cancelled()
    asks = any(call.name in QUESTIONS for call in awaited)
    return Glance(ending="waiting" if asks else "open", tool_running=True)


def _was_asking(call: Part, last: Record, tail: Tail) -> bool:
    """Whether the person closed the agent at this call's approval prompt or question."""
    if (last.entrypoint or "").startswith("sdk-"):
        return False
    if call.name in QUESTIONS:
        return True
    for _ in islice(tail, _BATCH):  # a start can be noted well ahead of its call
        pass
    if any(record.tool_use_id == call.id and record.type == "call-started" for record in tail.passed):
        return False
    if call.name != "Bash":
        return call.name in _INSTANT
    release = tuple(int(number) for number in str(last.version).split(".") if number.isdecimal())
    command = str(call.input.get("command", "")) if isinstance(call.input, dict) else ""
    return release >= _NOTES_STARTS and _HARMLESS.isdisjoint(command.split()[:1])


def _after_user(record: Record, following: Record | None) -> Glance | None:
    who = speaker(record)
    if who == "interrupt":
        return endings.cancelled()
    if who == "person":
        return endings.after_prompt(request(record))
    if who in ("notice", "wake") or (who == "command" and starts_turn(record, following)):
        return Glance(ending="open")
    return None


def _failure(record: Record) -> Glance:
    text = record.text
    quota = record.quota_limits if isinstance(record.quota_limits, dict) else {}
    coded = _REASONS.get(str(record.api_error)) or _REASONS.get(str(record.error))
    if not coded and quota.get("status") == "rejected":
        coded = "usage-limit"
    if not coded and (record.api_error_is_transient or _is_throttle(text)):
        coded = "overloaded"
    status = record.api_error_status if isinstance(record.api_error_status, int) else None
    reason = reason_for(text, status, coded)
    glance = endings.failure(text, epoch(record.timestamp), reason, resets_at=epoch(quota.get("resetsAt")))
    return replace(glance, one_model=reason == "usage-limit" and limits.binds_one_model(record))


def _is_throttle(text: str) -> bool:
    return text.startswith("API Error: Rate limit reached") or "Request rejected (429)" in text
