"""What a session started and did not wait for."""

from collections.abc import Callable, Iterator
from typing import Literal

from converters import walk
from converters.ir import Session, Shell, Subagent, ToolCall, ToolResult
from converters.support import shell

Fate = Literal["running", "ended", "unknown"]
Fates = Callable[[ToolCall, ToolResult], Fate]  # nothing here looks at processes

_RECENT = 10  # requests; what was started longer ago is worth a word only if it is seen to run


def jobs(session: Session, fates: Fates) -> Iterator[tuple[ToolCall, Fate]]:
    """Those whose end the session does not show."""
    start = min(walk.requests(session.messages)[-_RECENT:], default=0)
    for messages, recent in ((session.messages[:start], False), (session.messages[start:], True)):
        for call, result in walk.exchanges(messages):
            if result and not result.failed and call.id not in session.pending.settled and _goes_on(call):
                if (fate := fates(call, result)) == "running" or recent:
                    yield call, fate


def _goes_on(call: ToolCall) -> bool:
    action = call.action
    if isinstance(action, Shell) and not action.background:
        return shell.detaches(action.command)
    return isinstance(action, Shell | Subagent) and action.background
