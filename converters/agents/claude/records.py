"""The lines of a transcript, and who wrote each."""

import re
from typing import Any, Literal

from msgspec import Struct, field

Speaker = Literal["person", "command", "bash", "notice", "summary", "interrupt", "wake", "harness"]

SYNTHETIC = "<synthetic>"
FILLER = "No response requested."
WAKE = "Your claude.ai usage limit has reset."
COMMAND_TAGS = ("<command-name>", "<command-message>")
_PREFIXES: dict[tuple[str, ...], Speaker] = {
    COMMAND_TAGS: "command",
    ("<bash-input>", "<bash-stdout>", "<bash-stderr>"): "bash",
    ("<task-notification>", "<teammate-message"): "notice",
    ("[Request interrupted by user",): "interrupt",
    ("<local-command-", "<system-reminder>", "<user-memory-input>"): "harness",
}
_REMINDERS = re.compile(r"\s*<(system-reminder|ide_opened_file|ide_selection)>.*?</\1>\s*", re.DOTALL)


class Source(Struct, gc=False):
    media_type: str = ""
    data: str = ""


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None
    source: Source | None = None


class Body(Struct, gc=False):
    content: str | list[Part] | None = None
    model: str | None = None
    stop_reason: str | None = None


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    session_id: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    entrypoint: str | None = None
    message: Body | str | None = None
    attachment: dict[str, Any] = field(default_factory=dict)
    origin: Any = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    forked_from: Any = None
    request_session_id: Any = None
    tool_denial_kind: str | None = None
    tool_call_ended: str | None = None
    is_api_error_message: bool | None = None
    error: Any = None
    api_error: Any = None
    api_error_status: Any = None
    api_error_is_transient: Any = None
    quota_limits: Any = None
    pending_background_agent_count: Any = None
    custom_title: str = ""
    ai_title: str = ""
    summary: Any = None

    @property
    def parts(self) -> list[Part]:
        content = self.message.content if isinstance(self.message, Body) else None
        return [Part("text", content)] if isinstance(content, str) else content or []

    @property
    def text(self) -> str:
        return "\n\n".join([text for part in self.parts if (text := typed(part.text))])

    @property
    def is_inherited(self) -> bool:
        """`/branch` marks all that it copies. `--fork-session` only notes which session a reply was asked in."""
        return self.forked_from is not None or self.request_session_id not in (None, self.session_id)

    @property
    def is_filler(self) -> bool:
        """An assistant record that no model wrote. A reply cut short by Esc is synthetic too, and is real."""
        synthetic = isinstance(self.message, Body) and self.message.model == SYNTHETIC
        return bool(self.is_api_error_message) or (synthetic and self.text == FILLER)


def typed(text: str) -> str:
    """Without the reminders and editor context that were put ahead of it."""
    while match := _REMINDERS.match(text):
        text = text[match.end() :]
    return text


def speaker(record: Record) -> Speaker:
    """Of a user record that holds no tool result."""
    origin = record.origin.get("kind") if isinstance(record.origin, dict) else None
    if record.is_compact_summary:
        return "summary"
    if origin == "auto-continuation":
        return "wake"
    if record.is_meta:
        return "harness"
    text = record.text.lstrip()
    for prefixes, found in _PREFIXES.items():
        if text.startswith(prefixes):
            return found
    if text == "/compact" or not (text or any(part.type != "text" for part in record.parts)):
        return "harness"
    return "person" if origin in (None, "human") and not record.is_sidechain else "notice"


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def command_line(text: str) -> str:
    """A slash command as it was typed."""
    return f"/{tagged(text, 'command-name').lstrip('/')} {tagged(text, 'command-args')}".strip()


def starts_turn(command: Record, following: Record | None) -> bool:
    """Whether a slash command went to the model. 2.1 tells by its first tag; before that, what follows does."""
    if command.text.lstrip().startswith("<command-message>"):
        return not (following and following.text.startswith("<local-command-std"))
    if following is None or following.is_filler:
        return bool(following and following.is_api_error_message)
    expansion = following.is_meta and not following.text.startswith(("<local-command-", "Caveat:"))
    return following.type == "assistant" or bool(expansion)
