"""A tool's output. Codex stores no error flag: the outcome is in the words that it wraps round the text."""

import re
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.codex.records import Item
from converters.agents.kit.images import from_data_url
from converters.ir import Image, Status, ToolResult
from converters.support import jsonl

NEVER_RAN = "aborted"  # what Codex itself supplies for an open call, when it sends the history
_HEADER = (
    r"(?:(?:Chunk ID: |Wall time:? |Original token count: |Total output lines: ).{1,60}\n"
    r"|(?:Exit code: |Process exited with code )(?P<code>-?\d{1,10})\n"
    r"|(?:Process running with session ID |Script running with cell ID )(?P<handle>\S{1,60})\n"
    r"|Script (?P<script>completed|failed|terminated)\n){1,8}Output:\n?"
)
_HEADED = ("Chunk ID: ", "Wall time", "Exit code: ", "Script ")
_ABORTED = r"(?:Wall time: .{1,60}\n)?aborted by user"
_ENVELOPES = ('{"output":', '{"chunk_id":', '{"wall_time_seconds":')
_REFUSALS = ("exec command rejected by user", "patch rejected by user", "rejected by user")
_FAILURES = (
    *(
        "apply_patch verification failed",
        "unsupported call",
        "unsupported custom tool call",
        "patch rejected",
    ),
    *("failed to parse function arguments", "failed in sandbox", "execution error", "approval policy is"),
    *("exec_command failed", "write_stdin failed", "unable to locate image", "tool call error"),
    *(
        "Command blocked by PreToolUse hook",
        "Tool call blocked by PreToolUse hook",
        "This action was rejected",
    ),
    *("request_user_input is unavailable", "update_plan is a TODO/checklist tool"),
)
_SCRIPT_ERROR = "Script error:\n"
# Segue's own header, for an outcome that it knows without an exit code.
_OWN_HEADERS: dict[Status, str] = {status: f"Outcome: {status}\nOutput:\n" for status in get_args(Status)}
_TELLING = ("Outcome: ", NEVER_RAN, *_HEADED, *_ENVELOPES, *_REFUSALS, *_FAILURES)


class Outcome(Struct, frozen=True, gc=False):
    text: str
    status: Status = "ok"
    images: tuple[Image, ...] = ()
    handle: str = ""  # of the process or script, if it was still running

    def result(self, call_id: str) -> ToolResult:
        return ToolResult(call_id, self.text, self.status, self.images)


def wrapped(result: ToolResult) -> str:
    """Its text, in a form that shows a failure and reads back unchanged."""
    bare = result.status == "ok" and not result.text.startswith(_TELLING)
    return result.text if bare else _OWN_HEADERS[result.status] + result.text


def unwrapped(output: Any) -> Outcome:
    if isinstance(output, dict):  # a few early releases
        output = output.get("content")
    if not isinstance(output, list):
        return _from_text("" if output is None else str(output))
    parts = [part for part in output if isinstance(part, dict)]
    texts = [text for part in parts if isinstance(text := part.get("text"), str)]
    if texts and texts[0].endswith("Output:\n"):
        texts[:2] = ["".join(texts[:2])]
    images = tuple(image for part in parts if (image := from_data_url(part.get("image_url"))))
    return replace(_from_text("\n".join(texts)), images=images)


def aborted(text: str) -> bool:
    return re.match(_ABORTED, text) is not None


def _from_text(text: str) -> Outcome:
    if not text.startswith(_TELLING):
        return Outcome(text)
    for status, own in _OWN_HEADERS.items():
        if text.startswith(own):
            return Outcome(text[len(own) :], status)
    if aborted(text):  # 0.177.3 says the same of a refusal and of a command that was stopped
        return Outcome(text, "unknown")
    if header := re.match(_HEADER, text):
        return _after_header(header, text[header.end() :])
    if text.startswith(_REFUSALS):
        return Outcome(text, "refused")
    return _from_envelope(text) or Outcome(text, "error" if text.startswith(_FAILURES) else "ok")


def _after_header(header: re.Match[str], body: str) -> Outcome:
    if header["handle"]:
        return _running(body, header["handle"])
    if header["script"] == "completed":
        return _from_envelope(body) or Outcome(body)
    if header["script"] == "failed":
        body = body.removeprefix(_SCRIPT_ERROR)
        return Outcome(body, "refused" if body.startswith(_REFUSALS) else "error")
    return Outcome(body, "unknown") if header["script"] else _exited(body, int(header["code"] or 0))


def _from_envelope(text: str) -> Outcome | None:
    match jsonl.decode(text, dict) if text.startswith(_ENVELOPES) else None:
        case [{"output": str(body), "metadata": {"exit_code": int(code)}}]:
            return _exited(body, code)
        case [{"output": str(body), "exit_code": int(code)}]:
            return _exited(body, code)
        case [{"output": str(body), "session_id": int(handle)}]:
            return _running(body, str(handle))
    return None


def _exited(text: str, code: int) -> Outcome:
    return Outcome(f"Exit code {code}\n{text}", "error") if code else Outcome(text)


def _running(text: str, handle: str) -> Outcome:
    return Outcome(f"Still running, with the id {handle}\n{text}", handle=handle)


def of_event(item: Item) -> Outcome:
    """Of a command or a file change that ended."""
    text = item.aggregated_output or (item.stdout or "") + (item.stderr or "")
    if item.exit_code or item.status == "completed":
        return _exited(text, item.exit_code or 0)
    return Outcome(text, "refused" if text.startswith(_REFUSALS) else "error")
