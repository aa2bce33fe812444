"""Reading an agent's settings as that agent does.

A file that cannot be read yields nothing, so that listing and watching go on. Whoever is about to act on the
settings reads them inside `noting`, and learns of it.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Flag, auto
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.errors import SegueError
from converters.support import files

Table = dict[str, Any]

STRING = r'("(?:[^"\\\n]|\\.)*")'
_LARGEST = 64 << 20  # Claude Code keeps its history of prompts among its settings


class Allows(Flag):
    """What an agent takes in a file beyond strict JSON."""

    BOM = auto()
    BLANK = auto()
    COMMENTS = auto()
    TRAILING_COMMAS = auto()
    PLAIN = BOM | BLANK
    ALL = PLAIN | COMMENTS | TRAILING_COMMAS


class Fault(Struct, frozen=True):
    path: Path
    cause: str  # never quotes the file, which may hold keys

    def __str__(self) -> str:
        return f"{self.path} cannot be read: {self.cause}."


_faults: ContextVar[list[Fault]] = ContextVar("faults")


@contextmanager
def noting() -> Iterator[list[Fault]]:
    """The files that could not be read meanwhile. An outer `noting` does not hear of them."""
    token = _faults.set([])
    try:
        yield _faults.get()
    finally:
        _faults.reset(token)


@contextmanager
def insisting() -> Iterator[None]:
    with noting() as faults:
        yield
    if faults:
        raise SegueError(str(faults[0]), "Mend it, then try again.")


def text_of(path: Path) -> str:
    return (files.read_small(path, _LARGEST) or b"").decode("utf-8-sig", errors="replace")


def read(path: Path, parse: Callable[[bytes], object], *, loaded: bool = True) -> Table:
    """`parse` raises a ValueError with the cause. `loaded` is False where the agent itself would pass the file by."""
    try:
        with files.open_regular(path, _LARGEST) as file:
            data = file.read()
        if isinstance(found := parse(data), dict | None):
            return found or {}
        cause = "it is not a table of settings"
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        cause = str(error.strerror).lower()
    except SegueError:
        cause = "it is not a regular file under 64 MiB"
    except UnicodeError:
        cause = "it is not UTF-8"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    if loaded and Fault(path, cause) not in (faults := _faults.get([])):
        faults.append(Fault(path, cause))
    return {}


def json_file(path: Path, allows: Allows = Allows.ALL, *, loaded: bool = True) -> Table:
    return read(path, partial(parse_json, allows=allows), loaded=loaded)


def toml_file(path: Path, *, loaded: bool = True) -> Table:
    return read(path, _parse_toml, loaded=loaded)


def yaml_file(path: Path, *, any_tag: bool = False) -> Table:
    """With `any_tag`, every value comes as a string."""
    return read(path, partial(_parse_yaml, any_tag=any_tag))


def front_matter(path: Path) -> Table:
    """Without the description, in which agents take a colon that YAML does not."""

    def parse(data: bytes) -> object:
        head = data.decode("utf-8-sig").partition("\n---")[0]
        head = re.sub(r"(?m)^description:.*(\n(?![\w-]+:).*)*", "", head)
        return _parse_yaml(head.encode(), any_tag=False) if head.startswith("---") else None

    return read(path, parse)


def parse_json(data: bytes, allows: Allows = Allows.ALL) -> object:
    import json

    text = data.decode("utf-8-sig" if Allows.BOM in allows else "utf-8", errors="replace")
    if Allows.COMMENTS in allows and ("//" in text or "/*" in text):
        comment = rf"{STRING}|//[^\n]*|/\*[\s\S]*?\*/"
        text = re.sub(comment, lambda found: found[1] or "\n" * found[0].count("\n"), text)
    if Allows.TRAILING_COMMAS in allows:
        text = re.sub(rf"{STRING}|,(?=\s*[}}\]])", r"\1", text)
    if text.startswith("\ufeff"):
        raise ValueError("it starts with a byte order mark")
    try:
        return None if Allows.BLANK in allows and not text.strip() else json.loads(text)
    except json.JSONDecodeError as error:
        comment_there = text.startswith(("//", "/*"), error.pos)
        raise _invalid("JSON, which has no comments" if comment_there else "JSON", error.lineno) from None


@lru_cache(8)  # tomlkit is slow, and one handoff asks many times
def _parse_toml(data: bytes) -> object:
    """TOML 1.1, as Codex takes it and Python's own parser does not."""
    import tomlkit

    try:
        return tomlkit.parse(data.decode("utf-8-sig")).unwrap()
    except tomlkit.exceptions.TOMLKitError as error:
        raise _invalid("TOML", getattr(error, "line", 0)) from None


def _parse_yaml(data: bytes, *, any_tag: bool) -> object:
    import yaml

    try:
        return yaml.load(data, yaml.BaseLoader if any_tag else yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise _invalid("YAML", mark.line + 1 if mark else 0) from None


def _invalid(syntax: str, line: int) -> ValueError:
    return ValueError(f"{f'line {line}' if line else 'it'} is not valid {syntax}")


def value(given: object, *keys: str) -> Any:
    for key in keys:
        given = given.get(key) if isinstance(given, dict) else None
    return given


def table(given: object, *keys: str) -> Table:
    found = value(given, *keys)
    return found if isinstance(found, dict) else {}


def strings(given: object, *keys: str) -> list[str]:
    """A list of strings, or one string alone."""
    found = value(given, *keys)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, str)]


def string(given: object, *keys: str) -> str:
    found = value(given, *keys)
    return found if isinstance(found, str) else ""
