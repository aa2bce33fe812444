"""How a chat ends. A log of changes has no tail that could tell, so the whole of it is replayed."""

from collections import Counter

from msgspec.structs import replace

from converters.agents.contract import Glance, Ref
from converters.agents.kit import endings
from converters.agents.kit.causes import reason_for
from converters.agents.vscode import records
from converters.agents.vscode.records import Request


def probe(ref: Ref) -> Glance:
    chat = records.chat(ref.path, Counter())
    if not chat.requests:
        return Glance(ending="empty")
    return replace(_ending(chat.requests[-1]), cwd=records.folder(ref), title=chat.title)


def _ending(request: Request) -> Glance:
    at, state = request.ended_at, request.model_state and request.model_state.value
    error = request.result and request.result.error_details
    if request.is_canceled or state == records.CANCELLED or (error and error.code == "canceled"):
        return endings.cancelled(at)
    if error:
        limited = error.is_quota_exceeded or error.is_rate_limited
        words = error.message.partition(" [Learn More]")[0]
        return endings.failure(words, at, reason_for(words, coded="usage-limit" if limited else None))
    if state == records.FAILED:
        return endings.failure("The request failed.", at)
    if state == records.NEEDS_INPUT:
        return Glance(ending="waiting", updated_at=at)
    if state == records.COMPLETE or request.result:
        return Glance(ending="finished", updated_at=at)
    # The editor saves a running turn only now and then, so silence is no sign of a stall.
    return Glance(ending="open", updated_at=at, tool_running=True)
