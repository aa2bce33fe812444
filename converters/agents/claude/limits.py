"""What a transcript says of a usage limit, beyond the error that may announce it."""

import re
from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from converters.agents.claude.records import Record
from converters.agents.claude.speakers import COMMAND_TAGS, HOOK_FEEDBACK, speaker
from converters.agents.contract import Glance
from converters.agents.kit import endings
from converters.agents.kit.resets import reset_time
from converters.support.times import epoch

_GRACE = 2000  # records; far more than a grace allowance pays for
_ANNOUNCING = 2  # seconds after the last reply in which the continuation is announced
_ARMED = r"(?i)continu(?:e|ing) automatically"
_CANCELLED = r"Automatic continue (?:cancelled|was turned off)"
_DISARMED = rf"{_CANCELLED}|Automatic continue (?:stopped|did not run)"
_ONE_MODEL = r"\b(?:Opus|Sonnet|Haiku|Fable)(?: [\d.]+)?(?: weekly)? limit"


def wrapped_up(newest_first: Iterable[Record], later: list[Record]) -> Glance | None:
    """If Claude Code told the model to wrap up, and nothing but notices has come since."""
    since = list(later)
    for record in islice(newest_first, _GRACE):
        if record.usage_limit_note == "wrap_up":
            return _after_wrap_up(
                since, closed=any(one.subtype == "turn_duration" or one.is_exit for one in later)
            )
        if record.type == "system":
            since.append(record)
        elif record.type == "user" and not record.has_result and not record.text.startswith(HOOK_FEEDBACK):
            if speaker(record) not in ("harness", "summary", "notice"):
                break
    return None


def _after_wrap_up(since: list[Record], *, closed: bool) -> Glance:
    """Only the announcement of a continuation gives the reset."""
    note = next((note for note in since if re.search(_ARMED, _notice(note))), None)
    reset = note and reset_time(re.sub(_ARMED, "resets", _notice(note)), epoch(note.timestamp))
    glance = endings.failure("Usage limit reached. The agent wrapped up its turn.", None, "usage-limit")
    return replace(
        glance, resets_at=reset, settle=0 if closed or note else _ANNOUNCING, wakes=is_armed(since)
    )


def is_armed(later: list[Record]) -> bool:
    """Whether Claude Code will go on by itself at the reset. Esc, or leaving, takes that back."""
    for record in later:
        if record.is_exit or re.search(_DISARMED, _notice(record)):
            return False
        if re.search(_ARMED, _notice(record)):
            return True
    return False


def is_attended(later: list[Record]) -> bool:
    """Whether the person has cancelled the continuation, or given a command. Claude Code gives one itself."""
    for record in later:
        text = _notice(record) or (record.text if record.type == "user" else "")
        gave_command = text.startswith((*COMMAND_TAGS, "<bash-input>")) and "/rate-limit-options<" not in text
        if gave_command or re.search(_CANCELLED, _notice(record)):
            return True
    return False


def _notice(record: Record) -> str:
    """What Claude Code itself showed the person in this record."""
    if record.type == "system" and isinstance(record.content, str):
        return record.content
    return record.text if record.text.startswith("<local-command-stdout>") else ""


def binds_one_model(error: Record) -> bool:
    if isinstance(error.api_error_params, dict) and "limit_kind" in error.api_error_params:
        return bool(error.api_error_params["limit_kind"] == "model")
    return re.search(_ONE_MODEL, error.text) is not None
