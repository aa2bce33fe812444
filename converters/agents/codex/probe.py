"""How a rollout ends, from its tail; and its folder and title, from both ends."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from converters import marks
from converters.agents.codex import records, speakers, store, usage
from converters.agents.codex.records import CALLS, OUTPUTS, Line, Payload
from converters.agents.contract import Glance, Reason, Ref
from converters.agents.kit import authorship, endings
from converters.agents.kit.causes import reason_for
from converters.support import jsonl
from converters.support.paths import plain
from converters.support.times import epoch
from converters.text import one_line

_HEAD = 60  # records in which the first prompt usually lies
_FIRST_PROMPT = 1000  # records in which to look for it otherwise
_SETTINGS_WITHIN = 2 << 20  # bytes from the end in which to look for the folder of a long turn
_TURN = 60  # records of a turn, from its end, that are enough to judge it by
_ENDS = ("task_complete", "turn_aborted", "thread_rolled_back")
_WRAPPERS = ("<", "# AGENTS.md", "# Context from my IDE", "# Files mentioned", "# In app browser")
_CLOSING_TOOLS = ("update_goal", "send_user_message")  # after which the model need say no more
_SETTINGS = "thread_settings_applied"  # as by `/model`
_IMPORTED = "<EXTERNAL SESSION IMPORTED>"
_EMPTY = "The model's reply was empty."
_NO_CAUSE = "The turn ended without a reply, and this release of Codex records no cause."
_REASONS: dict[str, Reason] = {
    "usage_limit_exceeded": "usage-limit",
    "context_window_exceeded": "context-overflow",
    "unauthorized": "auth",
    **dict.fromkeys(
        ("server_overloaded", "internal_server_error", "rate_limit_exceeded", "flex_unavailable"),
        "overloaded",
    ),
}
_THROTTLED = ("exceeded retry limit, last status: 429", "stream disconnected before completion")


def probe(ref: Ref) -> Glance:
    head = _head(ref.path)
    header = _header(head)
    if isinstance(header.source, dict) and header.source.keys() & {"subagent", "internal"}:
        return Glance(ending="empty")
    marks_turns = any(line.ordinal is not None or line.event == "task_started" for line in head)
    passed: list[Line] = []
    for later_turns, turn in enumerate(_turns(jsonl.newest_records(ref.path, Line))):
        passed += turn[: 2 * _TURN - len(passed)]
        if glance := _ending(turn, marks_turns=marks_turns):
            since = takewhile(lambda line: line.event not in _ENDS, turn)
            if glance.ending == "stopped" and (later_turns or any(line.event == _SETTINGS for line in since)):
                glance = replace(glance, attended=True)
            break
    else:  # a rewind or a fork that has had no turn of its own, or nothing at all
        began = epoch(head[0].timestamp) if head else None
        glance = (
            Glance(ending="finished", updated_at=began) if header.history_base else Glance(ending="empty")
        )
    cwd = _folder(ref, head, passed)
    windows = usage.windows(passed)
    # What matters is who drove the last turn: a scripted session can be resumed by hand.
    drivers = [line.body.turn_attribution for line in passed if isinstance(line.body.turn_attribution, dict)]
    driver = next(filter(None, (found.get("turn_trigger") for found in drivers)), header.source)
    return replace(
        glance,
        cwd=cwd and plain(cwd),
        title=_title(ref, head, passed),
        headless=driver == "exec",
        usage=usage.fullest(windows),
        windows=windows,
    )


def title(ref: Ref) -> str:
    return _title(ref, _head(ref.path), [])


def _folder(ref: Ref, head: list[Line], passed: list[Line]) -> str | None:
    """The latest that is noted. A session can be resumed, or moved, somewhere else."""
    if noted := next(
        filter(None, (records.noted_folder(x) for x in passed if x.type != "session_meta")), None
    ):
        return noted
    began = next(filter(None, chain(map(records.noted_folder, head), map(records.told_folder, head))), None)
    ran_in = next((line.body.item.cwd for line in passed if line.body.item and line.body.item.cwd), None)
    if len(passed) < _TURN or (began and str(ran_in).endswith(began)):
        return began
    size = 0
    for raw in jsonl.newest_lines(ref.path):
        if b'"turn_context"' in raw[:120]:
            return next(filter(None, map(records.noted_folder, jsonl.decode(raw, Line))), began)
        if (size := size + len(raw)) > _SETTINGS_WITHIN:
            break
    return began


def _head(path: Path) -> list[Line]:
    """Up to the first prompt."""
    head = []
    for line in islice(jsonl.records(path, Line), _HEAD):
        head.append(line)
        if speakers.prompt(line):
            break
    return head


def _header(head: list[Line]) -> Payload:
    return head[0].body if head and head[0].kind == "session_meta" else Payload()


def _title(ref: Ref, head: list[Line], passed: list[Line]) -> str:
    header = _header(head)
    name = str(store.given_name(ref) or header.thread_name or "")
    # Some releases name a session by the opening of its first message, wrapper and all.
    if name and not name.startswith(_WRAPPERS):
        return one_line(name)
    path = store.segments(ref)[0].path if header.history_base else ref.path
    oldest = chain(head if path == ref.path else (), _opening(path), head, reversed(passed))
    return _first_request(oldest) or one_line(name if header.thread_name else "")


def _opening(path: Path) -> Iterator[Line]:
    yield from islice(jsonl.records(path, Line), _FIRST_PROMPT)


def _first_request(lines: Iterable[Line]) -> str:
    fallback = ""
    for line in lines:
        text = speakers.prompt(line)
        if text is None and (goal := speakers.noted_goal(line)):
            text = authorship.goal(goal)
        if text and (found := authorship.title([text])):
            return found
        if text == "":
            fallback = authorship.UNWORDED
    return fallback


def _turns(tail: Iterator[Line]) -> Iterator[list[Line]]:
    """Each turn's records, newest first. A long turn comes in pieces."""
    turn: list[Line] = []
    for line in tail:
        turn.append(line)
        if line.event == "task_started" or len(turn) == _TURN:
            yield turn
            turn = []
    yield turn


def _starts_turn(who: speakers.Speaker, part: records.Part) -> bool:
    if who == "context":
        return part.text.startswith(("<heartbeat", "<codex_delegation"))
    return who not in ("harness", "summary")


def _is_conversation(line: Line) -> bool:
    if line.kind != "response_item":
        return line.type == "compacted"
    body = line.body
    if body.type == "message":
        return body.role == "assistant" or any(_starts_turn(*said) for said in speakers.speakers(line))
    if body.name == "goal_objective":
        return False
    return body.type in CALLS or body.type in OUTPUTS or body.type == "reasoning"


def _ending(turn: list[Line], *, marks_turns: bool) -> Glance | None:
    """None for a turn that the model had no part in, as a `!command`: it leaves the last ending standing."""
    end = next((at for at, line in enumerate(turn) if line.event in _ENDS), None)
    # Older releases record no start, so a new turn shows only by its prompt.
    if end is not None and all(speakers.prompt(line) is None for line in turn[:end]):
        glance = _after_end(turn[end:])
        return glance and replace(glance, updated_at=epoch(turn[end].timestamp))
    turn = turn[:end]
    marked = bool(turn) and turn[-1].event == "task_started"
    last = next(filter(_is_conversation, turn), turn[-1] if marked else None)
    if last is None:
        return None
    at = epoch(last.timestamp)
    if marks.is_handshake(speakers.prompt(last) or ""):
        return Glance(ending="ready", updated_at=at)
    if not (marks_turns or marked) and (last.body.role == "assistant" or last.type == "compacted"):
        return Glance(ending="finished", updated_at=at)
    answered = {line.body.call_id for line in turn if line.body.type in OUTPUTS}
    awaited = [
        line.body.name for line in turn if line.body.type in CALLS and line.body.call_id not in answered
    ]
    if "request_user_input" in awaited:  # Codex records no exit, and closing it at a question is no crash
        return Glance(ending="waiting", reason="cancelled", updated_at=at, tool_running=True)
    return Glance(ending="open", updated_at=at, tool_running=bool(awaited))


def _after_end(turn: list[Line]) -> Glance | None:
    end = turn[0]
    if end.event != "task_complete":
        return endings.cancelled() if end.event == "turn_aborted" else Glance(ending="finished")
    match end.body.error:
        case {"message": str(message)}:
            return _failure(message, end.body.error.get("codex_error_info"), turn)
    last = next(filter(_is_conversation, turn), None)
    if last is None:
        return (
            None
            if turn[-1].event == "task_started" and not end.body.last_agent_message
            else Glance(ending="finished")
        )
    if marks.is_handshake(speakers.prompt(last) or ""):
        return Glance(ending="ready")
    blank = last.body.role == "assistant" and not any(part.text.strip() for part in last.body.parts)
    silent = (
        end.body.last_agent_message is None and last.body.role != "assistant" and last.type != "compacted"
    )
    unanswered = silent or (blank and not end.body.last_agent_message)
    if unanswered and not any(line.body.message == _IMPORTED for line in turn):
        return _unexplained(turn)
    return Glance(ending="finished")


def _unexplained(turn: list[Line]) -> Glance:
    """A turn that ended with no reply and no error, which is how older releases record a failure."""
    for line in turn:
        if line.event == "error":
            return _failure(str(line.body.message), line.body.codex_error_info, turn)
    if resets_at := usage.full_until(turn):
        return Glance(ending="stopped", reason="usage-limit", resets_at=resets_at)
    if any(part.text.startswith("<heartbeat") for line in turn for _, part in speakers.speakers(line)):
        return Glance(ending="finished")  # a scheduled check may have nothing to say
    last_call = next((line.body for line in turn if line.body.type in CALLS), Payload())
    if (last_call.name or "").startswith(_CLOSING_TOOLS):
        return Glance(ending="finished")
    return Glance(
        ending="stopped", reason="api-error", detail=_NO_CAUSE if turn[0].ordinal is None else _EMPTY
    )


def _failure(message: str, info: Any, turn: list[Line]) -> Glance:
    code, details = next(iter(info.items())) if isinstance(info, dict) and info else (str(info), None)
    status = details.get("http_status_code") if isinstance(details, dict) else None
    reason = _REASONS.get(code)
    if code.endswith("spend_limit_exceeded"):
        reason = "usage-limit"
    elif code not in _REASONS and message.startswith(_THROTTLED):
        reason = "overloaded"
    reason = reason_for(message, status if isinstance(status, int) else None, reason)
    glance = endings.failure(message, epoch(turn[0].timestamp), reason, resets_at=usage.full_until(turn))
    return replace(glance, one_model="hit your usage limit for " in message)
