"""What a session started and did not wait for."""

from converters import walk
from converters.ir import Session, Shell, Subagent, ToolCall
from converters.support import shell

_RECENT = 10  # requests; what was started longer ago has most likely ended


def still_running(session: Session) -> list[ToolCall]:
    """As far as the session shows: nothing here looks at processes."""
    starts = walk.requests(session.messages)[-_RECENT:]
    return [
        call
        for call, result in walk.exchanges(session.messages[starts[0] if starts else 0 :])
        if result and not result.failed and call.id not in session.pending.settled and _goes_on(call)
    ]


def _goes_on(call: ToolCall) -> bool:
    action = call.action
    if isinstance(action, Shell) and not action.background:
        return shell.detaches(action.command)
    return isinstance(action, Shell | Subagent) and action.background
