"""Tool results, which are JSON strings with no error flag."""

import re
from collections import Counter
from typing import Any

from converters.agents.hermes.rows import Row
from converters.ir import Image, Status, Text, ToolCall, ToolResult
from converters.support import jsonl

_FENCE = "</untrusted_tool_result>"
_REFUSAL = r"BLOCKED: (User denied|[\w ]{1,20} denied by user)"
_CORRECTION = r'(?s)Reason given by the user: "(.+)"\. The user has NOT'
_NEVER_RAN = (
    r"\[Tool execution (?:cancelled|skipped)|Error executing tool|Error: Invalid JSON arguments"
    r"|Tool '[^\n]*' does not exist|Skipped: (?:an)?other tool call"
)
_PAYLOADS = ("output", "content", "diff", "result")


def decode(call_id: str, row: Row, losses: Counter[str]) -> tuple[ToolResult, dict[str, Any]]:
    """The result, and the fields that it was unwrapped from."""
    blocks = row.blocks(losses)
    text = "\n".join([block.text for block in blocks if isinstance(block, Text)])
    images = tuple(block for block in blocks if isinstance(block, Image))
    if text.startswith("<untrusted_tool_result") and _FENCE in text:
        text = text.partition("\n\n")[2].rpartition("\n" + _FENCE)[0]
    # Hermes may add a hint of its own after the object.
    fields: dict[str, Any] = next(iter(jsonl.decode(text, dict)), {}) if text.startswith("{") else {}
    status = _status(text, fields)
    said = re.search(_CORRECTION, fields["error"]) if status == "refused" else None
    return ToolResult(call_id, _useful(fields, text), status, images, said[1] if said else ""), fields


def _status(text: str, fields: dict[str, Any]) -> Status:
    error, code = fields.get("error"), fields.get("exit_code")
    if isinstance(error, str) and re.match(_REFUSAL, error):
        return "refused"
    interrupted = code == 130 and "[Command interrupted" in str(fields.get("output"))
    if (
        interrupted
        or fields.get("status") in ("interrupted", "cancelled")
        or text.startswith("[Orphan recovery")
    ):
        return "unknown"
    failed = error or code or fields.get("success") is False or re.match(_NEVER_RAN, text)
    return "error" if failed else "ok"


def _useful(fields: dict[str, Any], whole: str) -> str:
    payload = next((fields[key] for key in _PAYLOADS if isinstance(fields.get(key), str)), None)
    error, code = fields.get("error"), fields.get("exit_code")
    if (payload is None and not error) or not isinstance(error, str | None):
        return whole
    ending = f"Exit code {code}." if isinstance(code, int) and code > 0 else ""
    return "\n".join(filter(None, (payload, error, ending)))


def encode(call: ToolCall, result: ToolResult) -> str:
    fields: dict[str, Any] = {"error" if result.failed else "output": result.text}
    if result.failed and not result.text:
        fields = {"output": "", "success": False}
    match call.input:
        case {"todos": list(todos), **rest} if call.name == "todo" and not (
            result.failed or rest.get("merge")
        ):
            fields["todos"] = todos  # on resuming, Hermes refills its list from the last such result
    text = jsonl.encode(fields).decode()
    if re.search(r"(?i)\[command interrupted\]|exit_code", text):
        # The 0.19.0 TUI discards a result that seems to tell of an interrupted command. To JSON this is the same word.
        return re.sub(r"(?i)(?<=interru)p(?=t)", lambda letter: f"\\u{ord(letter[0]):04x}", text)
    return text
