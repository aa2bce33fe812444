"""Google's `Content` parts, which two agents store."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from converters.agents.kit import endings
from converters.agents.kit.toolbox import as_object
from converters.agents.records import Glance
from converters.ir import Block, Image, Reasoning, Status, Text, ToolCall, ToolResult
from converters.support import jsonl

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # follows every compaction summary
STARTUP_REPLY = "Got it. Thanks for the context!"
SHELL = "run_shell_command"
BANG = "I ran the following shell command:"
_CANCELLED = "[Operation Cancelled]"
_REFUSALS = tuple(f"{_CANCELLED} Reason: User {s}" for s in ("denied execution", "did not allow tool call"))
_QUESTIONS = frozenset(("ask_user", "ask_user_question"))
_INSTANT = frozenset(("write_file", "replace", "edit", "exit_plan_mode"))  # unless they await approval
_INSTANT_WITHIN = 30  # seconds; Gemini may first ask a model to mend an edit
_SUPPLIED = "Response was lost or interrupted."


class Blob(Struct, gc=False, rename="camel"):
    mime_type: str = ""
    data: str = ""


class Function(Struct, gc=False):
    """A call, or the response to one."""

    id: str | None = None
    name: str = ""
    args: Any = None
    response: Any = None
    parts: "list[Part] | None" = None


class Part(Struct, gc=False, rename="camel"):
    text: str | None = None
    thought: Any = None
    thought_signature: Any = None
    inline_data: Blob | None = None
    file_data: Any = None
    function_call: Function | None = None
    function_response: Function | None = None


Content = str | Part | list[str | Part] | None


def parts_of(content: Content | list[Part]) -> list[Part]:
    given = content if isinstance(content, list) else [content] if content else []
    return [Part(part) if isinstance(part, str) else part for part in given]


def text_of(parts: Iterable[Part]) -> str:
    return "\n\n".join([part.text for part in parts if part.text and not part.thought])


def results(parts: Iterable[Part], losses: Counter[str]) -> Iterator[tuple[Function, ToolResult]]:
    """Each response, with the media in it or after it. The stub that a resume supplies is left out."""
    groups: list[tuple[Function, list[Part]]] = []
    for part in parts:
        if response := part.function_response:
            groups.append((response, list(response.parts or ())))
        elif groups and not part.text:
            groups[-1][1].append(part)
    for response, media in groups:
        if response.response != {"error": _SUPPLIED}:
            text, status = _outcome(response.name, response.response)
            images = tuple([block for block in blocks(media, losses) if isinstance(block, Image)])
            yield response, ToolResult(response.id or "", text, status, images)


def _outcome(tool: str, response: object) -> tuple[str, Status]:
    status: Status
    match response:
        case {"error": str(text)}:
            status = "error"
        case {"output": str(text)} | {"content": str(text)} | str(text):
            status = "ok"
        case _:
            failed = isinstance(response, dict) and response.get("error")
            return jsonl.encode(response).decode() if response else "", "error" if failed else "ok"
    if isinstance(response, dict) and response.get("verbatim"):
        return text, status
    if status == "error" and text.startswith(_CANCELLED):
        return text, "refused" if text.startswith(_REFUSALS) else "unknown"
    if text.startswith("<untrusted_context") and text.endswith("\n</untrusted_context>"):
        text = text.partition("\n")[2].removesuffix("\n</untrusted_context>")
    return _shell_outcome(text, status) if tool == SHELL else (text, status)


def _shell_outcome(text: str, status: Status) -> tuple[str, Status]:
    """Without the labelled lines around the output. Gemini calls a non-zero exit a success."""
    if text.startswith(("Command was cancelled by user", "Command was automatically cancelled")):
        return text, "unknown"
    if not text.startswith(("Command: ", "Output: ")):
        return text, status
    body, found, rest = text.rpartition("\nProcess Group PGID: ")
    body, notes = (body, rest.partition("\n")[2]) if found else (text, "")
    said = {}
    for label in ("Background PIDs", "Signal", "Exit Code", "Error"):
        before, _, line = body.rpartition("\n")
        if line.startswith(f"{label}: "):
            body, said[label] = before, line
    if not found and "Exit Code" not in said:
        return text, status
    if body.startswith("Command: "):
        body = body.partition("\nDirectory: ")[2].partition("\n")[2] or body
    said = {label: line for label, line in said.items() if not line.endswith((": (none)", ": 0"))}
    output = body.removeprefix("Output: ")
    lines = [output if output != "(empty)" else "", *reversed(said.values()), notes]
    return "\n".join(filter(None, lines)), "error" if said.keys() & {"Exit Code", "Signal"} else status


def after_calls(names: set[str], at: float | None) -> Glance:
    """Of calls with no result yet. Neither agent records that it is asking for approval."""
    stuck = names <= _INSTANT and at is not None and time.time() - at > _INSTANT_WITHIN
    return Glance(
        ending="waiting" if stuck or names & _QUESTIONS else "open", tool_running=True, updated_at=at
    )


def after_results(parts: list[Part], at: float | None) -> Glance:
    """The model hears of these next, unless the person stopped one call or refused them all."""
    batch = [result for _, result in results(parts, Counter())]
    stopped = any(result.status == "unknown" and result.text.startswith(_CANCELLED) for result in batch)
    if stopped or {result.status for result in batch} == {"refused"}:
        return endings.cancelled(at)
    return Glance(ending="open", updated_at=at)


def blocks(parts: Iterable[Part], losses: Counter[str]) -> Iterator[Block]:
    """All but calls and responses."""
    for part in parts:
        if part.text is not None:
            yield Reasoning(part.text) if part.thought else Text(part.text)
        elif part.inline_data and part.inline_data.mime_type.startswith("image/"):
            yield Image(part.inline_data.mime_type, part.inline_data.data)
        elif part.inline_data or part.file_data:
            losses["attachment"] += 1
        elif not (part.function_call or part.function_response or part.thought or part.thought_signature):
            losses["unknown"] += 1


def encoded(block: Block) -> dict[str, Any]:
    """The part for anything but a result."""
    if isinstance(block, Image):
        return {"inlineData": {"mimeType": block.media_type, "data": block.data}}
    if isinstance(block, ToolCall):
        return {"functionCall": {"id": block.id, "name": block.name, "args": as_object(block.input)}}
    return {"text": block.text}


def encoded_response(call: ToolCall, result: ToolResult) -> dict[str, Any]:
    response: dict[str, Any] = {"error" if result.failed else "output": result.text}
    text, status = _outcome(call.name, response)
    if text != result.text or (status != "ok") != result.failed or text == _SUPPLIED:
        response["verbatim"] = True  # it only looks like one of the agent's own wrappers
    return {"id": call.id, "name": call.name, "response": response}
