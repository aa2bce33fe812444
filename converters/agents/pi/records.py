"""The lines of a session file, in all three versions of the format."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.errors import SegueError
from converters.ir import ToolCall
from converters.support import files, jsonl
from converters.support.paths import same_folder
from converters.support.times import epoch

_FILE = re.compile(r'<file name="[^\n]*?">.*?</file>\n', re.DOTALL)
_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]+">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)
_FOLDER_TAIL = 1 << 18  # bytes in which to look for a change of folder


class Part(Struct, rename="camel", gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    data: str = ""
    mime_type: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class TypedCall(Part):
    """A call whose action a fork has worked out already."""

    call: ToolCall | None = None


Content = str | list[Part] | None


class Body(Struct, rename="camel", gc=False):
    role: str = ""
    content: Content = None
    stop_reason: str | None = None
    error_message: str | None = None
    error_status: Any = None
    duration_ms: Any = None
    timestamp: Any = None  # of a prompt, when it was typed
    sections: Any = None  # of the system prompt
    tool_name: Any = None
    tool_call_id: str = ""
    is_error: Any = None
    # Only in oh-my-pi.
    attribution: Any = None
    synthetic: Any = None
    files: Any = None
    code: Any = None
    details: Any = None
    # Of a `!command`.
    command: str = ""
    output: str = ""
    exit_code: int | None = None
    cancelled: Any = None
    exclude_from_context: Any = None

    @property
    def parts(self) -> list[Part]:
        return [Part("text", self.content)] if isinstance(self.content, str) else self.content or []

    @property
    def text(self) -> str:
        return "\n".join([part.text for part in self.parts if part.type == "text"])

    @property
    def is_typed(self) -> bool:
        """Of a user message."""
        return self.attribution != "agent" and not self.synthetic

    @property
    def call_ids(self) -> set[str]:
        return {part.id for part in self.parts if part.type == "toolCall"}


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    id: Any = None
    parent_id: Any = None
    timestamp: Any = None
    message: Body | None = None
    summary: Any = None
    content: Content = None
    name: Any = None
    target_id: Any = None
    replacement: Body | None = None
    custom_type: Any = None
    data: Any = None
    # Only in oh-my-pi.
    attribution: Any = None
    details: Any = None
    mode: Any = None

    @property
    def objective(self) -> str | None:
        """pi has no goals of its own. Extensions that add them keep their state in a custom entry."""
        if self.type == "custom" and "goal" in str(self.custom_type).lower():
            match self.data:
                case {"goal": {"objective": str(text)}} | {"objective": str(text)}:
                    return text.strip() or None
        return None


class Header(Struct, rename="camel"):
    type: str = ""
    id: Any = None
    timestamp: Any = None
    cwd: Any = None
    title: Any = None
    parent_session: Any = None
    branched_from: Any = None  # version 1's name for it

    @property
    def folder(self) -> str | None:
        return self.cwd if isinstance(self.cwd, str) and self.cwd else None

    def copied(self, at: float | None) -> bool:
        """Whether an entry came from the session that this one was forked from: copies keep their times."""
        if not (at and (self.parent_session or self.branched_from)):
            return False
        return at < (epoch(self.timestamp) or 0)


def header(path: Path) -> Header:
    """A blank one if the file has none. Some forks of pi put a title before it."""
    return next((line for line in islice(jsonl.records(path, Header), 3) if line.type == "session"), Header())


def opens_with_title(path: Path) -> bool:
    """That first line is what tells a file of oh-my-pi from one of pi."""
    return next(jsonl.records(path, Header), Header()).type == "title"


def folder(path: Path, head: Header) -> str | None:
    """pi restates its folder when it goes on in another, as after the project was renamed."""
    with jsonl.opened(path) as file:
        if file.seekable():
            file.seek(max(file.seek(0, 2) - _FOLDER_TAIL, 0))
        tail = file.read(_FOLDER_TAIL)
    end = len(tail)
    while (end := tail.rfind(b'"<cwd>', 0, end)) >= 0:
        line = tail[tail.rfind(b"\n", 0, end) + 1 :].partition(b"\n")[0]
        changes = [entry for entry in jsonl.decode(line, Record) if _is_change(entry, head)]
        if stated := _stated_folder(changes):
            return head.folder if same_folder(stated, head.folder) else stated
    return head.folder or _stated_folder(islice(jsonl.records(path, Record), 5)) or _neighbours_folder(path)


def _is_change(entry: Record, head: Header) -> bool:
    """The first system prompt is whole, and a fork copies it. A later one holds only what has changed."""
    sections = entry.message and entry.message.sections
    return (
        isinstance(sections, dict) and "preamble" not in sections and not head.copied(epoch(entry.timestamp))
    )


def _stated_folder(entries: Iterable[Record]) -> str | None:
    for entry in entries:
        match entry.message:
            case Body(role="system", sections={"cwd": str(section)}):
                return section.removeprefix("<cwd>").removesuffix("</cwd>").strip() or None
    return None


def _neighbours_folder(path: Path) -> str | None:
    """For a file that has lost its header: the one folder that the others of its project name."""
    found = set()
    for entry in files.entries(path.parent) if path.parent.name.startswith("--") else ():
        with suppress(OSError, SegueError):
            found.add(header(Path(entry)).folder)
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def split_prompt(text: str) -> tuple[str, str]:
    """The files or the skill that pi put ahead of the person's words, and those words."""
    if skill := _SKILL.match(text):
        return skill[0].rstrip(), f"/skill:{skill[1]} {text[skill.end() :]}".rstrip()
    end = 0
    while attached := _FILE.match(text, end):
        end = attached.end()
    return (text[:end].rstrip(), text[end:]) if text[end:].strip() else ("", text)
