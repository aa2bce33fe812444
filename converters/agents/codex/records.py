"""The lines of a rollout, which is Codex's word for a transcript, and who wrote each message."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from converters.support import jsonl

Speaker = Literal["person", "context", "summary", "harness"]

CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
SUMMARY_PREFACE = "Another language model started to solve this problem"
SHELL_COMMAND = "<user_shell_command>"
_KINDS: dict[str, Speaker] = {"shell.user_command": "context", "compaction.summary": "summary"}
_CONTEXT = (SHELL_COMMAND, "<subagent_notification>", "<user_action>")
_INJECTED = (
    *(
        "<environment_context>",
        "# AGENTS.md instructions",
        "<user_instructions>",
        "<turn_aborted>",
        "<skill>",
    ),
    *("<recommended_plugins>", "<codex_internal_context", "<goal_context>", "<hook_prompt"),
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes",
)
_EDITOR_CONTEXT, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    image_url: Any = None


class Metadata(Struct, gc=False):
    content_item_kinds: list[str] | None = None


class Base(Struct, gc=False):
    """Where a rewind or a fork left its history. `thread_id` is really the last id in that file's name."""

    thread_id: str = ""
    end_ordinal_exclusive: int = 0


class Item(Struct, gc=False):
    """Something that the screen showed. Only commands and file changes say more than the history does."""

    type: str = ""
    id: str = ""
    source: Any = None
    status: Any = None
    command: Any = None
    cwd: Any = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: Any = None
    stdout: str | None = None
    stderr: str | None = None


class Payload(Item, gc=False):
    """The fields of every kind of record. Where two kinds differ on a field's type, it is Any."""

    id: Any = None

    # The header.
    instructions: Any = False
    history_mode: Any = None
    history_base: Base | None = None
    forked_from_id: Any = None
    thread_name: Any = None

    # What the model sees.
    role: Any = None
    content: list[Part] | str | None = None
    metadata: Metadata | None = field(default=None, name="internal_chat_message_metadata_passthrough")
    summary: Any = None
    author: Any = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    result: Any = None
    message: Any = None
    replacement_history: "list[Payload] | None" = None

    # Events and settings.
    item: Item | None = None
    success: Any = None
    turn_id: Any = None
    turn_attribution: Any = None
    last_agent_message: Any = ""
    error: Any = None
    codex_error_info: Any = None
    rate_limits: Any = None
    num_turns: int = 0
    sandbox_policy: Any = None
    collaboration_mode_kind: Any = None

    @property
    def parts(self) -> list[Part]:
        return [Part("input_text", self.content)] if isinstance(self.content, str) else self.content or []


class Line(Payload, gc=False):
    """Until autumn 2025 a line was its payload, with no envelope."""

    timestamp: Any = None
    ordinal: int | None = None
    payload: Payload | None = None
    record_type: Any = None

    @property
    def body(self) -> Payload:
        return self.payload or self

    @property
    def kind(self) -> str:
        if self.payload:
            return self.type
        return "response_item" if self.type else "state" if self.record_type else "session_meta"

    @property
    def event(self) -> str:
        return self.payload.type if self.payload and self.type == "event_msg" else ""


def header(path: Path) -> Payload:
    """Only the first counts: a fork copies its parent's. Blank if that line is damaged."""
    lines = islice(jsonl.records(path, Line), 1)
    return next((line.body for line in lines if line.kind == "session_meta"), Payload())


def speaker(text: str, kind: str = "unknown") -> Speaker:
    """Of one part of a user message. 0.177.3 records its kind; before that, only its opening tells."""
    if kind.startswith("user."):
        return "person"
    if kind in _KINDS:
        return _KINDS[kind]
    text = text[:200].lstrip()
    if text.startswith(_CONTEXT):
        return "context"
    if text.startswith(SUMMARY_PREFACE):
        return "summary"
    return "harness" if kind != "unknown" or text.startswith(_INJECTED) else "person"


def spoken(message: Payload) -> Iterator[tuple[Speaker, Part]]:
    """The parts of a user message, without the tags that Codex puts round an image."""
    parts = message.parts
    kinds = message.metadata and message.metadata.content_item_kinds
    if not kinds or len(kinds) != len(parts):
        kinds = ["unknown"] * len(parts)
    tags = {
        tag
        for at in range(1, len(parts) - 1)
        if parts[at].image_url
        and parts[at - 1].text.startswith("<image")
        and parts[at + 1].text == "</image>"
        for tag in (at - 1, at + 1)
    }
    for at, part in enumerate(parts):
        if at not in tags:
            yield speaker(part.text, kinds[at]), part


def prompt(line: Line) -> str | None:
    """What the person typed, if this line is a prompt."""
    if line.body.role != "user" or line.kind != "response_item":
        return None
    texts = [part.text for who, part in spoken(line.body) if who == "person"]
    return "\n\n".join(filter(None, texts)) if texts else None


def request(text: str) -> str:
    """Without the open tabs and selection that the editor extension puts first."""
    if text.lstrip().startswith(_EDITOR_CONTEXT) and _REQUEST in text:
        return text.partition(_REQUEST)[2].strip()
    return text


def noted_folder(line: Line) -> str | None:
    """The working folder, if this line gives it. The earliest rollouts only tell it to the model."""
    body = line.body
    if line.type in ("session_meta", "turn_context"):
        return body.cwd if isinstance(body.cwd, str) else None
    if not line.payload and body.parts and body.parts[0].text.startswith("<environment_context>"):
        text = body.parts[0].text
        tagged = text.partition("<cwd>")[2].partition("</cwd>")[0]
        return tagged or text.partition("Current working directory: ")[2].partition("\n")[0] or None
    return None
