"""OpenCode 2, as a source. It has the program's name and the database's path of 1.x, so it is no agent of its own."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from converters.agents.contract import Agent, Launch, Ref, Store
from converters.errors import SegueError
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import database as _database
    from . import probe as _probe
    from . import reader as _reader

REVISION = "2/"  # opens the revision of each of its sessions

F = TypeVar("F", bound=Callable[..., Any])


def with_version_2(first: Agent) -> Agent:
    """1.x refuses a database of 2.x, and only then is any of this code loaded."""

    def sessions(store: Store, prefix: str) -> Iterable[Ref]:
        try:
            return first.sessions(store, prefix)
        except SegueError:
            if not _database.is_in_use(store):
                raise
        return _database.sessions(store, prefix)

    def touched(store: Store, path: Path) -> Iterable[Ref]:
        try:
            return first.touched(store, path)
        except SegueError:
            if not _database.is_in_use(store):
                raise
        return _database.newest(store)

    return replace(
        first,
        source_only=_database.is_in_use,
        sessions=sessions,
        touched=touched,
        recognise=lambda store, path: first.recognise(store, path) or _database.recognise(store, path),
        probe=_by_version(first.probe, _probe.probe),
        owner=_by_version(first.owner, _probe.owner),
        read=_by_version(first.read, _reader.read),
        recent=first.recent and _by_version(first.recent, _reader.recent),
        skim=first.skim and _by_version(first.skim, _reader.read),
        # It is opened without the plug-in of 1.x, which alone can send a stored session a prompt.
        resume=lambda ref, _prompt: Launch(("--session", ref.id), False),
        start=lambda _store, prompt, _folder: Launch((f"--prompt={prompt}",), True),
    )


def _by_version(first: F, second: F) -> F:
    def call(ref: Ref, *rest: object) -> object:
        return (second if ref.revision.startswith(REVISION) else first)(ref, *rest)

    return cast("F", call)
