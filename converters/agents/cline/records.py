"""A session's files. Each is one JSON document, which Cline rewrites whole."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Raw, Struct, field

from converters.agents.cline.store import beside
from converters.agents.contract import Ref
from converters.agents.kit.authorship import Wordings
from converters.agents.kit.configs import value
from converters.errors import SegueError
from converters.support import jsonl

WORDINGS = Wordings(
    nudges=(
        "[SYSTEM] You still have",
        "[SYSTEM] This run is",
        "mistake_limit_reached: retry with a different",
    ),
    notices=("The user approved switching to act mode.", "System-delivered teammate "),
    nudge_tags=("mode_notice",),
    notice_tags=("file_content",),
    notes=(
        r"(?s)\A\[TASK RESUMPTION\].*?(?=<user_message>|\Z)",
        r"(?s)\A(?:Detected \d+ consecutive identical calls to|Stopped after \d+/\d+ consecutive mistakes) .*",
    ),
)
_INPUT = re.compile(r'(?s)<user_input mode="(\w+)">(.*)</user_input>')
_COMMAND = re.compile(r'(?s)<user_command slash="([^"\n]*)">(.*)</user_command>')


class Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: Any = None
    path: str = ""  # of an attached file
    data: str = ""
    media_type: str = field(name="mediaType", default="")


class Record(Struct, gc=False):
    role: str = ""
    content: str | list[Part] | None = None
    ts: Any = None
    metadata: Any = None

    @property
    def parts(self) -> list[Part]:
        return [Part("text", self.content)] if isinstance(self.content, str) else self.content or []

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.type == "text")

    @property
    def is_error(self) -> bool:
        return bool(value(self.metadata, "displayRole") == "error")

    @property
    def is_clines(self) -> bool:
        """Shown and never sent; or in the person's role, a reminder of Cline's own."""
        unwrapped = self.role == "user" and not _INPUT.match(self.text)
        reminder = unwrapped and value(self.metadata, "userRunSpan") == 0 and bool(self.text)
        return bool(value(self.metadata, "displayOnly") or reminder)

    @property
    def mode(self) -> str:
        """Of a prompt: `act`, `plan` or `yolo`."""
        wrapped = _INPUT.match(self.text)
        return wrapped[1] if wrapped and self.role == "user" else ""


class Document(Struct):
    messages: list[Raw] | None = None  # a probe decodes only the two ends
    agent: Any = None  # `lead`, or a subagent's or teammate's role
    session_id: Any = field(name="sessionId", default=None)
    source_message_count: Any = None  # of a compaction: how many messages it replaces


class Manifest(Struct):
    source: Any = None  # `cli`, or an editor
    pid: Any = None
    status: Any = None
    exit_code: Any = UNSET  # absent until the first turn has ended
    interactive: Any = None
    cwd: Any = None
    metadata: Any = None

    @property
    def folder(self) -> str | None:
        return self.cwd if isinstance(self.cwd, str) and self.cwd else None


def manifest(ref: Ref) -> Manifest:
    return jsonl.document(beside(ref), Manifest) or Manifest()


def document(path: Path) -> Document:
    with jsonl.opened(path) as file:
        found = jsonl.decode(file.read(), Document)
    if not found or found[0].messages is None:
        raise SegueError(f"{path} is not a whole session.", "If Cline is writing it, try again.")
    return found[0]


def records(messages: Iterable[Raw] | None, losses: Counter[str] | None = None) -> Iterator[Record]:
    for message in messages or ():
        yield from jsonl.decode(bytes(message), Record, losses)[:1]


def unwrapped(text: str) -> str:
    """Without the tags that Cline puts around what the person typed."""
    if wrapped := _INPUT.match(text):
        text = wrapped[2] + text[wrapped.end() :]
    command = _COMMAND.fullmatch(text)
    return f"/{command[1]} {command[2]}".rstrip() if command else text
