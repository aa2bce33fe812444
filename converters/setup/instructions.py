"""The text of an agent's standing instructions, with all that they import."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from converters.agents.kit import setups
from converters.agents.kit.setups import Instructions, Setup
from converters.edits.git import root_of
from converters.errors import SegueError
from converters.secrets.files import has_secret_name
from converters.support import files
from converters.text import printable

_LONGEST = 256 << 10  # bytes read of one file: more than any note can hold
_MOST_FILES = 300
_SUBFOLDERS = 200
_GLOBS = 2000  # characters
_LINKS = 40  # in a row, past which no system opens a file
# Whatever opens here and is never closed runs to the end, so that no text is searched twice.
_CODE = re.compile(
    r"""^[ \t>]*(`{3,20}|~{3,20})(?s:.*?)(?:^[ \t>]*\1|\Z)
    | (`{1,9}).*?(?:\2|$)
    | (?<=\n\n)(?:(?:[ ]{4}|\t).*\n?)+ | ^(?:[ ]{4}|\t)(?![ \t]*[-*+][ ]).*""",
    re.MULTILINE | re.VERBOSE,
)
_HTML = re.compile(r"(?ms)<!--.*?(?:-->|\Z)|^ {0,3}</?[A-Za-z].*?(?:\n\n|\Z)")
_COMMENT = re.compile(r"(?ms)^<!--.*?(?:(-->)[ \t]*\n?|\Z)")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")
_FRONT_MATTER = re.compile(r"\A---[ \t\r]*\n(.*?\n)---", re.DOTALL)
_GLOB = re.compile(r"""([^\s,"'\[\]{}]+)(?:\{([^{}]*)\}([^\s,"'\]]*))?""")


class Standing(Struct, frozen=True):
    path: str
    text: str
    memory: bool = False
    omitted: str = ""  # the part of `text` that the agent leaves out
    private: bool = False  # the agent loads it, but Segue does not even read it


def loaded(setup: Setup, folder: Path, worked_on: Sequence[Path] = ()) -> list[Standing]:
    """In the order in which the agent loads them, each file once. `worked_on` are files below the folder."""
    holders = {path.parent for path in worked_on}
    between = {above for one in holders for above in (one, *one.parents) if folder in above.parents}
    subfolders = sorted(between, key=lambda above: (len(above.parts), above))[:_SUBFOLDERS]
    found = (setups.first_in_each if setup.nested_first else setups.existing)(subfolders, *setup.nested)
    nested = [Instructions(path, setup.nested_imports) for path in found if setups.stays_in(path, folder)]
    reader = _Reader(setup, root_of(folder) or folder, worked_on)
    return [standing for given in (*setup.instructions, *nested) for standing in reader.read(given)]


def normalised(text: str) -> str:
    """Whole lines with plain spacing, so that one text is inside another only if that says the same."""
    return "\n" + "".join(f"{' '.join(line.split())}\n" for line in text.split("\n") if line.strip())


def is_secret(path: Path) -> bool:
    """By its own name, or by any on the way to the file that it links to."""
    for _ in range(_LINKS):
        if has_secret_name(os.path.normpath(path)) or not os.path.islink(path):  # noqa: PTH114 (never raises)
            break
        path = path.parent / path.readlink()
    return has_secret_name(os.path.normpath(path)) or has_secret_name(os.path.realpath(path))


def field(text: str, key: str) -> str:
    """Of the front matter. Not by a YAML parser: agents accept a value with a bare colon, and it would not."""
    front = match[1] if (match := _FRONT_MATTER.match(text)) else ""
    match = re.search(rf"(?m)^{key}:[ \t]*(?:[>|][+-]?(?=\s))?(.*(?:\n[ \t-].*)*)", front)
    return " ".join(match[1].split()).strip("\"'") if match else ""


class _Reader:
    def __init__(self, setup: Setup, project: Path, worked_on: Sequence[Path]) -> None:
        self._setup, self._project, self._worked_on = setup, project, worked_on
        self._seen: set[str] = set()

    def read(self, given: Instructions, hop: int = 0) -> Iterator[Standing]:
        real = os.path.realpath(given.path)
        if real in self._seen or len(self._seen) >= _MOST_FILES or self._setup.bars(given):
            return
        if given.text is None and not files.fingerprint(given.path):
            return
        if is_secret(given.path) or (not hop and not given.own and self._is_stray(given)):
            yield Standing(str(given.path), "", private=True)
            return
        text = printable(_opening(given.path) if given.text is None else given.text)
        if self._waits(given, text):
            return
        self._seen.add(real)
        if self._setup.hides_comments:
            text = _COMMENT.sub(lambda found: "" if found[1] else found[0], text)
        imports = dict(self._imports(given, text)) if hop < self._setup.hops else {}
        # A file that only points at others has nothing of its own to say.
        if _IMPORT.sub(lambda found: "" if found[1] in imports else found[0], text).strip():
            omitted = printable(given.omitted[:_LONGEST]).strip()
            yield Standing(str(given.path), text.strip(), given.memory, omitted)
        for path in imports.values():
            yield from self.read(Instructions(path, given.imports, own=given.own), hop + 1)

    def _is_stray(self, given: Instructions) -> bool:
        """A repository's links and settings can name any file. Only Markdown is followed out of it."""
        if given.path.is_relative_to(self._project):
            real = Path(os.path.realpath(given.path))
            return real.suffix != ".md" and not setups.stays_in(real, self._project)
        return given.text is None and given.path.suffix.lower() != ".md"

    def _waits(self, given: Instructions, text: str) -> bool:
        """Whether it is a rule for certain files, none of which was used."""
        named = _GLOB.findall(" ".join(field(text, key) for key in given.scope)[:_GLOBS])
        globs = [start + choice + end for start, choices, end in named for choice in choices.split(",")]
        return bool(globs) and not any(
            glob == "**" or any(setups.matches(path, self._project, glob) for path in self._worked_on)
            for glob in globs
        )

    def _imports(self, given: Instructions, text: str) -> Iterator[tuple[str, Path]]:
        if given.imports is None:
            return
        prose = _CODE.sub(" ", "\n\n" + text)
        for written in _IMPORT.findall(_HTML.sub(" ", prose) if self._setup.hides_comments else prose):
            path = self._setup.imported(given.path, written.replace("\\ ", " "))
            path = path and Path(os.path.normpath(path))
            if path and files.fingerprint(path) and setups.stays_in(path, given.imports):
                yield written, path


def _opening(path: Path) -> str:
    """Empty unless it is a text file."""
    try:
        with files.open_regular(path) as file:
            data = file.read(_LONGEST)
    except (OSError, SegueError):
        return ""
    # Only the mark is shown to it, since a binary file's NULs would pass for UTF-16.
    text = data.decode(json.detect_encoding(data[:3]), errors="replace")
    return "" if "\0" in text else text
