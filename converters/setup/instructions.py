"""The text of an agent's standing instructions, with all that they import."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from converters.agents.kit.setups import Instructions, Setup, existing
from converters.edits.git import root_of
from converters.errors import SegueError
from converters.support import files
from converters.text import printable

_LONGEST = 256 << 10  # bytes read of one file: more than any note can hold
_HOPS = 5
_MOST_FILES = 300
_CODE = re.compile(r"(?ms)^\s*```.*?^\s*```|`[^`\n]*`")
_COMMENT = re.compile(r"(?ms)^<!--.{0,5000}?-->[ \t]*\n?")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")


class Standing(Struct, frozen=True):
    path: str
    text: str
    memory: bool = False
    omitted: str = ""  # the part of `text` that the agent leaves out


def loaded(setup: Setup, folder: Path, home: Path, subfolders: Iterable[Path]) -> list[Standing]:
    """In the order in which the agent loads them, each file once. `subfolders` are where work was done."""
    project = root_of(folder) or folder
    nested = [Instructions(path, project) for path in existing(subfolders, *setup.nested)]
    reader = _Reader(home, hides_comments=setup.hides_comments)
    return [
        standing
        for given in (*setup.instructions, *nested)
        if not _leaves(given.path, project)
        for standing in reader.read(given, _HOPS)
    ]


def normalised(text: str) -> str:
    """Whole lines with plain spacing, so that one text is inside another only if that says the same."""
    return "\n" + "".join(f"{' '.join(line.split())}\n" for line in text.split("\n") if line.strip())


def _leaves(path: Path, project: Path) -> bool:
    """A repository can hold a link to any file, such as a key. Only Markdown is followed out of it."""
    real = Path(os.path.realpath(path))
    return path.is_relative_to(project) and not real.is_relative_to(project) and real.suffix != ".md"


class _Reader:
    def __init__(self, home: Path, *, hides_comments: bool) -> None:
        self._home, self._hides_comments = home, hides_comments
        self._seen: set[str] = set()

    def read(self, given: Instructions, hops: int) -> Iterator[Standing]:
        real = os.path.realpath(given.path)
        if real in self._seen or len(self._seen) >= _MOST_FILES:
            return
        self._seen.add(real)
        text = _opening(given.path) if given.text is None else given.text
        text = printable(_COMMENT.sub("", text) if self._hides_comments else text).strip()
        imports = dict(self._imports(given, text)) if hops else {}
        # A file that only points at others has nothing of its own to say.
        if _IMPORT.sub(lambda found: "" if found[1] in imports else found[0], text).strip():
            yield Standing(str(given.path), text, given.memory, printable(given.omitted[:_LONGEST]).strip())
        for path in imports.values():
            yield from self.read(Instructions(path, given.imports), hops - 1)

    def _imports(self, given: Instructions, text: str) -> Iterator[tuple[str, Path]]:
        if given.imports is None:
            return
        reach = os.path.realpath(given.imports)
        for written in _IMPORT.findall(_CODE.sub("", text)):
            name = written.replace("\\ ", " ").partition("#")[0]
            start = self._home if name.startswith("~/") else given.path.parent
            for spelling in (name, name.rstrip(".,;:)")):
                path = Path(os.path.realpath(start / spelling.removeprefix("~/")))
                if files.fingerprint(path) and path.is_relative_to(reach):
                    yield written, path
                    break


def _opening(path: Path) -> str:
    """Empty unless it is a text file."""
    if not files.fingerprint(path):
        return ""
    try:
        with files.open_regular(path) as file:
            data = file.read(_LONGEST)
    except (OSError, SegueError):
        return ""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    return "" if b"\0" in data else data.decode("utf-8-sig", errors="replace")
