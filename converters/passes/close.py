"""Give every call a result."""

from msgspec.structs import replace

from converters import marks
from converters.ir import Message, Session, ToolResult
from converters.losses import with_losses
from converters.walk import answered, steps


def close(session: Session) -> Session:
    closed = []
    stubs = 0
    for message, answers in steps(session.messages):
        closed.append(message)
        if answers and len(answers.blocks) == len(message.calls):
            closed.append(answers)
        elif pairs := answered(message, answers):
            results = [result or ToolResult(call.id, marks.STUB, "unknown") for call, result in pairs]
            closed.append(Message("tool", tuple(results), (answers or message).at, outline=message.outline))
            stubs += 0 if message.outline else sum(result is None for _, result in pairs)
    return with_losses(replace(session, messages=tuple(closed)), {"unknown-outcome": stubs})
