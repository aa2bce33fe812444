"""Google's `Content` parts, and the chat records made of them, which Qwen Code inherited from Gemini CLI."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from converters.agents.contract import Glance
from converters.errors import SegueError
from converters.ir import Block, Edit, Image, Origin, Reasoning, Status, Text, ToolCall, ToolResult, Write
from converters.support import files, jsonl, paths
from converters.support.history import History
from converters.support.times import epoch
from converters.support.toolbox import Toolbox, as_object

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # follows every compaction summary
SHELL = "run_shell_command"
BANG = "I ran the following shell command:"
_CANCELLED = "[Operation Cancelled]"
_REFUSALS = tuple(f"{_CANCELLED} Reason: User {s}" for s in ("denied execution", "did not allow tool call"))
_SUPPLIED = "Response was lost or interrupted."
_ATTACHED = "--- Content from referenced files ---"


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


def after_results(parts: list[Part], at: float | None) -> Glance:
    """The model hears of these next, unless the person stopped one call or refused them all."""
    batch = [result for _, result in results(parts, Counter())]
    stopped = any(result.status == "unknown" and result.text.startswith(_CANCELLED) for result in batch)
    if stopped or {result.status for result in batch} == {"refused"}:
        return Glance(ending="stopped", reason="cancelled", updated_at=at)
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


class Thought(Struct, gc=False):
    subject: str | None = None
    description: str | None = None


class ChatCall(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    result: Content = None
    timestamp: Any = None

    @property
    def answer(self) -> list[Part]:
        """As a response. It may be bare text, or hold the responses of the whole batch."""
        parts = parts_of(self.result)
        if not parts or any(part.function_response for part in parts):
            return parts
        response = {"error" if self.status in ("error", "cancelled") else "output": text_of(parts)}
        return [Part(function_response=Function(self.id, self.name, response=response, parts=parts))]


class ChatMessage(Struct, gc=False, rename="camel"):
    id: str | None = None
    type: str = ""
    timestamp: Any = None
    content: Content = None
    display_content: Content = None
    thoughts: list[Thought] | None = None
    tool_calls: list[ChatCall] | None = None

    @property
    def parts(self) -> list[Part]:
        return parts_of(self.content)

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def is_reply(self) -> bool:
        return self.type in ("gemini", "qwen")


def after_chat_reply(message: ChatMessage) -> Glance:
    calls, at = message.tool_calls or [], epoch(message.timestamp)
    if calls and all(call.result for call in calls):
        return after_results(
            [part for call in calls for part in call.answer], epoch(calls[-1].timestamp) or at
        )
    if calls and all(call.status == "cancelled" for call in calls):
        return Glance(ending="stopped", reason="cancelled", updated_at=at)
    calling = bool(calls) or any(part.function_call for part in message.parts)
    return Glance(ending="open" if calling else "finished", tool_running=calling, updated_at=at)


class Turns:
    """Puts parts into a `History`, with one result for each call."""

    def __init__(self, tools: Toolbox, keep: int | None) -> None:
        self.history = History(keep)
        self.planning = False
        self.background: set[str] = set()  # the calls whose results say that they run on
        self._tools = tools
        self._calls: dict[str, ToolCall] = {}  # of the last reply, by stored id
        self._answered: set[str] = set()
        self._held: dict[str, tuple[ToolResult, float | None]] = {}
        self._unnamed: dict[str, deque[str]] = {}  # ids made up for calls that had none, by tool
        self._made_up = 0

    def prompt(self, parts: list[Part], typed: str, at: float | None) -> None:
        """`typed`, where it is known, is the person's text from before the agent expanded it."""
        cut = next((n for n, part in enumerate(parts) if (part.text or "").strip() == _ATTACHED), len(parts))
        said, attached = parts[:cut], [part for part in parts[cut:] if part.text]
        if typed and typed != (sent := text_of(said)):
            if typed not in sent or len(sent) > len(typed) + 100:  # more than a label was added
                attached = [Part(sent), *attached]
            said = [Part(typed), *(part for part in said if not part.text)]
        self.settle()
        media = [part for part in parts[cut:] if not part.text]
        self.history.user(blocks(said + media, self.history.losses), at)
        if attached:
            self.history.user([Text(text_of(attached).strip())], at, "context")

    def context(self, parts: list[Part], at: float | None, origin: Origin = "context") -> None:
        self.settle()
        self.history.user(blocks(parts, self.history.losses), at, origin)

    def reply(self, parts: list[Part], at: float | None) -> None:
        self.settle()
        self._calls, self._answered, self._unnamed = {}, set(), {}
        found: list[Block] = []
        for part in parts:
            call = part.function_call
            found += [self._call(call)] if call else blocks([part], self.history.losses)
        self.history.assistant(found, at)

    def chat_reply(self, message: ChatMessage, at: float | None) -> None:
        """Its own copies of its results stand only if no later message holds them."""
        parts, calls = message.parts, message.tool_calls or []
        if not any(part.thought for part in parts):
            thoughts = [": ".join(filter(None, (t.subject, t.description))) for t in message.thoughts or ()]
            parts = [*(Part(thought, True) for thought in thoughts), *parts]
        if not any(part.function_call for part in parts):
            parts += [Part(function_call=Function(call.id, call.name, call.args)) for call in calls]
        self.reply(parts, at)
        for call in calls:
            for response, result in results(call.answer, Counter()):
                if not response.id or not call.id or response.id == call.id:
                    self._held[call.id or self._stored_id(response)] = result, at

    def _call(self, given: Function) -> ToolCall:
        stored = given.id
        if not stored:
            self._made_up += 1
            stored = f"call-{self._made_up}"
            self._unnamed.setdefault(given.name, deque()).append(stored)
        call = self._tools.call(stored.removeprefix(f"{given.name}__") or stored, given.name, given.args)
        if stored in self.background and hasattr(call.action, "background"):
            call = replace(call, action=replace(call.action, background=True))
        self._calls[stored] = call
        return call

    def _stored_id(self, response: Function) -> str:
        waiting = self._unnamed.get(response.name)
        if waiting and response.id not in self._calls:
            return waiting.popleft()
        return response.id or ""

    def answers(self, parts: list[Part], at: float | None) -> None:
        for response, result in results(parts, self.history.losses):
            if stored := self._stored_id(response):
                self._result(stored, result, at)

    def settle(self) -> None:
        """Add the results that only their reply holds."""
        for stored, (result, at) in self._held.items():
            self._result(stored, result, at)
        self._held = {}

    def _result(self, stored: str, result: ToolResult, at: float | None) -> None:
        if stored in self._answered:
            return
        self._answered.add(stored)
        if call := self._calls.get(stored):
            result = replace(result, call_id=call.id)
            self._follow_mode(call, result)
        self.history.result(result, at)

    def _follow_mode(self, call: ToolCall, result: ToolResult) -> None:
        """Neither agent stores its mode, so only its calls show it."""
        if call.name == "exit_plan_mode":
            self.planning = not result.text.startswith(
                ("Plan approved", "User approved", "User has approved")
            )
        elif call.name == "enter_plan_mode" and not result.failed:
            self.planning = True
        elif isinstance(call.action, Write | Edit) and not result.failed:
            self.planning &= call.action.path.endswith(".md")  # the plan itself may be written


class ChatDocument(Struct, rename="camel"):
    project_hash: str = ""
    last_updated: Any = None
    kind: str | None = None
    summary: str | None = None
    messages: tuple[Raw, ...] = ()


M = TypeVar("M", bound=ChatMessage)


def chat_document(path: Path, shape: type[M], losses: Counter[str]) -> tuple[ChatDocument, list[M]]:
    """A chat that is one object. If a crash tore it, its indentation shows which messages are whole."""
    found = jsonl.document(path, ChatDocument)
    if found and found.project_hash:
        return found, [
            message for raw in found.messages for message in jsonl.decode(bytes(raw), shape, losses)
        ]
    losses["damaged"] += 1
    start, *pieces = (files.read_small(path, 64 << 20) or b"").split(b"\n    {")
    header = next(iter(jsonl.decode(start + b"]}", ChatDocument)), ChatDocument())
    whole = [b"{" + piece.partition(b"\n    }")[0] + b"}" for piece in pieces if b"\n    }" in piece]
    return header, [message for piece in whole for message in jsonl.decode(piece, shape)]


def is_chat(name: str) -> bool:
    return name.startswith("session-") and name.endswith((".json", ".jsonl"))


def chat_id(path: Path) -> str | None:
    with suppress(OSError, SegueError), jsonl.opened(path) as file:
        found = re.search(rb'"sessionId":\s*"(\w[\w-]{0,99})"', file.read(1024))
        return found and found[1].decode()
    return None


def chat_files(root: Path, prefix: str) -> Iterator[tuple[str, str]]:
    """Ids and paths. A name ends in the start of its id, which spares opening most."""
    for project in files.entries(root / "tmp"):
        for entry in files.entries(f"{project.path}/chats"):
            short = re.search(r"-([0-9a-f]{8})\.json", entry.name) if prefix else None
            if is_chat(entry.name) and (not short or short[1].startswith(prefix[:8])):
                if (session_id := chat_id(Path(entry))) and session_id.startswith(prefix):
                    yield session_id, entry.path


def is_qwens(path: Path, types: set[str]) -> bool:
    """Its first releases wrote Gemini's own word for a reply, and then only the folder tells."""
    return "qwen" in types or ".qwen" in path.parts[-5:]


def project_hash(cwd: str) -> str:
    from hashlib import sha256

    return sha256(cwd.encode(errors="replace")).hexdigest()


def hashed_folder(digest: str, known: Iterable[str], chat: Path) -> str | None:
    """The folder with this hash, among those known, this one, and the paths that a chat mentions early on."""
    with jsonl.opened(chat) as file:
        text = file.read(1 << 17).decode(errors="replace")
    mentioned = re.findall(r'(?<=[" ])((?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,300})', text)[:300]
    candidates, seen = [*known, *(path.replace("\\\\", "\\") for path in mentioned)], set()
    with suppress(OSError):
        candidates.append(str(Path.cwd()))
    for candidate in candidates:
        folder = candidate
        while folder and folder not in seen:
            seen.add(folder)
            if digest in map(project_hash, {folder, folder.lower() if paths.is_windows(folder) else folder}):
                return folder
            folder = folder[: max(folder.rfind("/"), folder.rfind("\\"), 0)]
    return None
