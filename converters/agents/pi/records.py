"""The lines of a session file, in all three versions of the format."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.support import jsonl
from converters.support.times import epoch

_FILE = re.compile(r'<file name="[^\n]*?">.*?</file>\n', re.DOTALL)
_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]+">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)


class Part(Struct, rename="camel", gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    data: str = ""
    mime_type: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


Content = str | list[Part] | None


class Body(Struct, rename="camel", gc=False):
    role: str = ""
    content: Content = None
    stop_reason: str | None = None
    error_message: str | None = None
    duration_ms: Any = None
    tool_call_id: str = ""
    is_error: Any = None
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
    def call_ids(self) -> set[str]:
        return {part.id for part in self.parts if part.type == "toolCall"}


class Entry(Struct, rename="camel", gc=False):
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


class Header(Struct, rename="camel"):
    type: str = ""
    id: Any = None
    timestamp: Any = None
    cwd: Any = None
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
    """A blank one while the file has no complete first line, or if that line is something else."""
    first = next(jsonl.records(path, Header), None)
    return first if first and first.type == "session" else Header()


def split_prompt(text: str) -> tuple[str, str]:
    """The files or the skill that pi put ahead of the person's words, and those words."""
    if skill := _SKILL.match(text):
        return skill[0].rstrip(), f"/skill:{skill[1]} {text[skill.end() :]}".rstrip()
    end = 0
    while attached := _FILE.match(text, end):
        end = attached.end()
    return (text[:end].rstrip(), text[end:]) if text[end:].strip() else ("", text)
