"""How a session ends, from its newest messages and, for a request that hangs, the log."""

import time
from itertools import takewhile

from msgspec.structs import replace

from converters import marks
from converters.agents.contract import Glance, Reason, Ref
from converters.agents.kit import endings
from converters.agents.kit.causes import is_used_up, reason_for
from converters.agents.kit.ids import is_id
from converters.agents.kit.resets import reset_time
from converters.agents.opencode import log, speakers, store
from converters.agents.opencode.folder import folder
from converters.agents.opencode.records import Failure, Info, Part, Source, as_sent, is_typed_command
from converters.support.times import epoch

_NEXT_STEP = 3  # seconds within which a turn that goes on writes its next message
_THROTTLE = 90  # seconds; a provider that asks for a longer pause is not merely throttling
_QUESTIONS = ("question", "plan_exit", "plan_enter")
_CUT_OFF = ("length", "content-filter", "error")  # finish reasons
_REASONS: dict[str, Reason] = {
    "ProviderAuthError": "auth",
    "ContextOverflowError": "context-overflow",
    "MessageOutputLengthError": "api-error",
}


def probe(ref: Ref) -> Glance:
    with store.opened(ref) as source:
        if source is None or source.header.parent_id:
            return Glance(ending="empty")
        return replace(
            _ending(ref, source),
            cwd=folder(source),
            title=speakers.title(source),
            headless=source.header.is_scripted,
        )


def _ending(ref: Ref, source: Source) -> Glance:
    unanswered: Info | None = None
    nudged = commanded = False
    for message in source.messages(newest_first=True):
        parts = source.parts(message)
        if len(parts) == 1 and endings.is_filler(message.role, parts[0].text):
            continue
        if source.header.revert or message.time.created < source.header.time.created:
            if not _is_handshake(parts):  # the person has undone the last turn, or a fork copied it
                return Glance(ending="finished", updated_at=message.at)
        if message.role == "user":
            if _is_handshake(parts) and not unanswered:
                return Glance(ending="finished" if commanded else "ready", updated_at=message.at)
            if any(speakers.words(part).typed or part.type in ("file", "compaction") for part in parts):
                unanswered = unanswered or message
            else:
                nudged = True
        elif is_typed_command(message, parts):
            commanded, nudged = True, False
        elif message.role == "assistant":
            glance = _after_reply(ref, source, message, parts)
            if nudged and message.is_summary and not (commanded or message.error):
                return Glance(ending="open", updated_at=glance.updated_at)
            # A prompt is stored at once, also while it waits behind a turn.
            if not unanswered or (is_queued(unanswered, message) and glance.ending != "finished"):
                return glance
            break
    return Glance(ending="open", updated_at=unanswered.at) if unanswered else Glance(ending="empty")


def is_queued(prompt: Info, reply: Info) -> bool:
    return reply.time.completed is None or prompt.time.created < reply.time.completed


def _is_handshake(parts: list[Part]) -> bool:
    return any(marks.is_handshake(as_sent(part.text)) and not part.synthetic for part in parts[-1:])


def _after_reply(ref: Ref, source: Source, message: Info, parts: list[Part]) -> Glance:
    at = epoch(message.time.completed)
    if message.error:
        return _failure(message.error, at or message.at)
    if at is None:
        return _in_progress(ref, source, message, parts)
    if not parts and not message.finish:
        return _given_up(ref, message, at)
    # A refusal ends the turn, unless it came with feedback for the model.
    if any(part.is_refused and "feedback: " not in part.state.error for part in parts):
        if message.finish == "tool-calls":
            return endings.cancelled(at, settle=_NEXT_STEP)
    if message.structured is not None:
        return Glance(ending="finished", updated_at=at)
    last_step = list(takewhile(lambda part: part.type != "step-start", reversed(parts)))
    called = any(part.type == "tool" for part in last_step)
    settle = _NEXT_STEP if called else 0
    if message.finish in _CUT_OFF:
        return endings.failure(f"The reply was cut off ({message.finish}).", at, "api-error", settle=settle)
    if message.finish in ("tool-calls", "unknown") or (called and _goes_on(last_step, message)):
        return Glance(ending="open", updated_at=at)
    if not (
        called or any(part.type == "file" or (part.type == "text" and part.text.strip()) for part in parts)
    ):
        return endings.failure("The model's reply was empty.", at, "api-error", settle=_NEXT_STEP)
    return Glance(ending="finished", updated_at=at)


def _goes_on(step: list[Part], message: Info) -> bool:
    """Some providers say `stop` beside their calls. OpenCode sends them the results all the same."""
    ran_remotely = any(isinstance(part.notes, dict) and part.notes.get("providerExecuted") for part in step)
    return message.finish is not None and not ran_remotely


def _in_progress(ref: Ref, source: Source, message: Info, parts: list[Part]) -> Glance:
    times = [span for part in parts for span in (part.time, part.state.time) if span]
    at = (
        max(epoch(moment) or 0 for moment in [message.time.created, *(t.end or t.start for t in times)])
        or None
    )
    running = [part for part in parts if part.is_running and part.state.status == "running"]
    if not running:
        retry = at and log.retry(store.log_of(ref.store), ref.id, message.at or at)
        return (
            _retrying(retry, at) if retry and at and retry.at >= at else Glance(ending="open", updated_at=at)
        )
    if any(part.tool in _QUESTIONS for part in running):
        return Glance(ending="waiting", updated_at=at, tool_running=True)
    if not source.header.parent_id and all(part.tool == "task" for part in running):
        stalled = [_stalled_subagent(ref, part) for part in running]
        if stalled[0] and all(stalled):
            return stalled[0]
    # A command is given its output, empty at first, only once it is approved. Other tools show no such change.
    if not source.header.is_scripted and all(p.tool == "bash" and p.metadata.output is None for p in running):
        return Glance(ending="open", reason="cancelled", updated_at=at, tool_running=True)
    return Glance(ending="open", updated_at=at, tool_running=True)


def _stalled_subagent(parent: Ref, call: Part) -> Glance | None:
    if not is_id(call.metadata.session_id):
        return None
    ref = replace(parent, id=call.metadata.session_id)
    with store.opened(ref) as source:
        glance = _ending(ref, source) if source and source.header.parent_id == parent.id else None
    return glance if glance and glance.wakes and glance.ending == "stopped" else None


def _retrying(retry: log.Retry, at: float) -> Glance:
    """Open while the pause could be an ordinary one; after that, the provider has named a distant time.

    The clock decides, rather than `settle`, since the next attempt may leave the database as it is.
    """
    backoff = 2.5 * 2 ** min(retry.failures - 1, 4)  # 2 s, doubled each time, with up to a quarter added
    pause = backoff + _NEXT_STEP if is_used_up(retry.message) else _THROTTLE
    glance = replace(endings.failure(retry.message, retry.at), updated_at=at, wakes=True)
    return glance if retry.asleep and time.time() > retry.at + pause else replace(glance, ending="open")


def _given_up(ref: Ref, message: Info, at: float) -> Glance:
    """A reply closed with nothing in it: a wait that the person ended, or an overflow about to be compacted."""
    retry = log.retry(store.log_of(ref.store), ref.id, message.at) if message.at else None
    if retry and retry.asleep and message.at and is_used_up(retry.message):
        return replace(_retrying(retry, message.at), ending="stopped", wakes=False)  # still the same limit
    return endings.cancelled(at, settle=_NEXT_STEP)


def _failure(error: Failure, at: float | None) -> Glance:
    text, body = str(error.data.get("message") or error.name), str(error.data.get("responseBody") or "")
    if error.name == "MessageAbortedError":  # by Esc, or by closing the terminal: 1.19.5 records them alike
        return endings.cancelled(at)
    status = error.data.get("statusCode")
    coded = "usage-limit" if is_used_up(body) else _REASONS.get(error.name)
    reason = reason_for(text, status if type(status) is int else None, coded)
    resets_at = reset_time(f"{body[:2000]} {text}", at) or _retry_after(error, at)
    return endings.failure(text, at, reason, resets_at=resets_at)


def _retry_after(error: Failure, at: float | None) -> float | None:
    match error.data.get("responseHeaders"):
        case {"retry-after-ms": str(span)}:
            return reset_time(f"retry after {span} ms", at)
        case {"retry-after": str(span)} if span[:1].isdigit():
            return reset_time(f"retry after {span} s", at)
        case {"retry-after": str(date)}:
            from email.utils import mktime_tz, parsedate_tz

            moment = parsedate_tz(date)
            return epoch(mktime_tz(moment)) if moment and 1970 < moment[0] < 3000 else None
    return None
