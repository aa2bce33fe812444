"""A conversation as Markdown, for a person or a model to read."""

from collections.abc import Iterable, Iterator

from converters.ir import Block, Image, Message, Reasoning, Shell, ToolCall, ToolResult
from converters.support import jsonl
from converters.text import fenced, one_line

_HEADINGS = {
    "context": "Context, not typed by the person",
    "summary": "Summary of earlier turns",
    "segue": "Segue",
}
_OUTCOMES = {
    "ok": "Result",
    "error": "Error",
    "refused": "Refused by the person",
    "unknown": "Outcome unknown",
}


def numbered(messages: Iterable[Message]) -> Iterator[tuple[int, Message]]:
    """Each message with its turn. A turn starts at a person's prompt; what precedes the first belongs to it."""
    turn = 0
    for message in messages:
        turn += message.is_prompt
        yield max(turn, 1), message


def render(messages: Iterable[tuple[int, Message]]) -> Iterator[str]:
    """Paragraphs."""
    speaker = "user"
    for turn, message in messages:
        if message.role == "user":
            yield f"## Turn {turn}: the person" if message.is_prompt else f"### {_HEADINGS[message.origin]}"
        elif speaker == "user":
            yield f"### The agent, in turn {turn}"
        speaker = message.role
        yield from filter(None, map(describe, message.blocks))


def describe(block: Block) -> str:
    match block:
        case ToolCall():
            return describe_call(block)
        case ToolResult():
            return describe_result(block)
        case Image():
            return f"[An image: {one_line(block.media_type)}]"
        case Reasoning():
            return "\n".join(f"> {line}" for line in block.text.split("\n")) if block.text else ""
    return block.text


def arguments(call: ToolCall) -> str:
    if isinstance(call.action, Shell):
        return call.action.command
    return call.input if isinstance(call.input, str) else jsonl.encode(call.input).decode()


def describe_call(call: ToolCall) -> str:
    return f"Called {one_line(call.name)}:\n{fenced(arguments(call))}"


def describe_result(result: ToolResult) -> str:
    return f"{_OUTCOMES[result.status]}:\n{fenced(result.text)}"
