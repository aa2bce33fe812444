"""How a transcript ends."""

from itertools import islice

from msgspec.structs import replace

from converters.agents.antigravity.folder import folder
from converters.agents.antigravity.records import ERROR, PROMPT, REPLY, Step, standing
from converters.agents.contract import Glance, Ref
from converters.agents.kit import authorship, endings
from converters.support import jsonl

_TAIL = 40  # steps; they are written as they end, which is not quite their order
_RETRYING = 60  # seconds in which the agent tries a failed request again


def probe(ref: Ref) -> Glance:
    cwd, title = heading(ref)
    return replace(_ending(ref), cwd=cwd, title=title)


def heading(ref: Ref) -> tuple[str | None, str]:
    """The folder and the title."""
    first = next((step for step in jsonl.records(ref.path, Step) if step.is_typed), None)
    return folder(ref, first), authorship.title(step.request for step in standing(ref.path) if step.is_typed)


def _ending(ref: Ref) -> Glance:
    turn = []
    for step in islice(jsonl.newest_records(ref.path, Step), _TAIL):
        if step.type in (PROMPT, REPLY, ERROR) or step.is_result:
            turn.append(step)
        if step.type == PROMPT:
            break
    last = max(turn, key=lambda step: step.step_index, default=None)
    if last is None:
        return Glance(ending="empty")
    if last.status in ("CANCELED", "CANCELLED"):
        return endings.cancelled(last.at)
    if last.type == ERROR and not last.is_result:
        glance = endings.failure(str(last.error or last.content), last.at, status=last.error_code)
        distant = glance.resets_at and last.at and glance.resets_at > last.at + _RETRYING
        return glance if distant else replace(glance, settle=_RETRYING)
    if last.type == REPLY and last.status == "DONE" and not last.tool_calls:
        if last.content.strip():
            return Glance(ending="finished", updated_at=last.at)
        return endings.cut_short(last.at, empty=True, settle=_RETRYING)
    return Glance(
        ending="open", updated_at=last.at, tool_running=bool(last.tool_calls) or last.status == "RUNNING"
    )
