"""Where Codex keeps sessions, and how to open one."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

from msgspec import Struct

from converters.agents.codex import settings
from converters.agents.codex.records import Line, Payload, header
from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit.ids import is_id
from converters.agents.kit.listing import Listing
from converters.errors import SegueError
from converters.support import files, jsonl, paths

# The session's id, and after a rewind the file's own.
_NAME = re.compile(r"rollout-[\dT-]{19}-([\da-f][\da-f-]{35})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?")
_FOLDERS = ("sessions", "archived_sessions")
_DEPTH = 3  # year, month, day
_Entries = Callable[[Path | str], list[os.DirEntry[str]]]


class Segment(Struct, frozen=True):
    """One file's share of a history: its lines below an ordinal, or all of them."""

    path: Path
    header: Payload
    end: int | None = None


class _Name(Struct):
    id: str
    thread_name: str


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("codex", paths.from_variable(env, "CODEX_HOME", paths.home(env) / ".codex"), env)]


def _rollouts(
    folder: Path | str, depth: int, entries: _Entries = files.entries
) -> Iterator[tuple[re.Match[str], str]]:
    for entry in entries(folder):
        if name := _NAME.fullmatch(entry.name):
            yield name, entry.path
        elif depth and entry.name.isdigit():
            yield from _rollouts(entry.path, depth - 1, entries)


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    for folder in _FOLDERS:
        for name, path in _rollouts(store.root / folder, _DEPTH, listing.entries):
            listing.add(name[1], path)
    return listing.newest(_standing)


def _standing(ref: Ref) -> tuple[bool, bool, str, bool, float]:
    """The file that Codex's index names, else the last rewind's, whose ids rise. A plain twin wins."""
    name = ref.path.name.removesuffix(".zst")
    indexed = (settings.indexed_path(ref.store, ref.id) or "").removesuffix(".zst")
    rewind = name.partition("_")[2]
    return (
        bool(rewind) or _has_history(ref),
        indexed.endswith(name),
        rewind,
        name == ref.path.name,
        ref.modified,
    )


def _has_history(ref: Ref) -> bool:
    """A stub can bear a session's id too."""
    try:
        lines = islice(jsonl.records(ref.path, Line), 50)
        return any(line.kind in ("response_item", "compacted") or line.body.history_base for line in lines)
    except (OSError, SegueError):
        return True  # unreadable is not empty


def watched(store: Store) -> dict[Path, bool]:
    return {store.root / "sessions": True}


def touched(store: Store, path: Path) -> Iterator[Ref]:
    if (name := _NAME.fullmatch(path.name)) and path.is_relative_to(store.root):
        yield from sessions(store, name[1])


def recognise(store: Store, path: Path) -> Ref | None:
    stated = None
    for line in islice(jsonl.records(path, Line), 50):
        if line.kind == "session_meta":
            stated = stated or line.body.id
        early = line.record_type == "state" or (not line.type and line.id and line.instructions is not False)
        if early or (line.payload and line.type in ("session_meta", "response_item", "turn_context")):
            if not is_id(stated):
                stated = name[1] if (name := _NAME.fullmatch(path.name)) else "unnamed"
            return file_ref(store, stated, path)
    return None


def segments(ref: Ref) -> list[Segment]:
    """Oldest first. A rewind or a fork holds none of its earlier history, and names the file that does.

    The first one still has a `history_base` if that file is gone.
    """
    chain = [Segment(ref.path, header(ref.path))]
    others = _neighbours(ref) if chain[0].header.history_base else {}
    while (base := chain[-1].header.history_base) and (path := others.pop(base.thread_id, None)):
        try:
            chain.append(Segment(path, header(path), base.end_ordinal_exclusive))
        except (OSError, SegueError):
            break
    return chain[::-1]


def _neighbours(ref: Ref) -> dict[str, Path]:
    """By the last id in their names. A file that was named by its path may lie in another store, or in none."""
    roots = {
        ref.store.root,
        *(above.parent for above in ref.path.parents[: _DEPTH + 1] if above.name in _FOLDERS),
    }
    found = [*_rollouts(ref.path.parent, 0)]
    found += [each for root in roots for folder in _FOLDERS for each in _rollouts(root / folder, _DEPTH)]
    found.sort(key=lambda rollout: rollout[1].endswith(".jsonl"))
    by_id = {name[2] or name[1]: path for name, path in found if name[0] != ref.path.name}
    return {file_id: Path(path) for file_id, path in by_id.items()}


def newest_header(store: Store) -> Payload | None:
    """Of the session that was begun last."""
    folder = str(store.root / "sessions")
    for _ in range(_DEPTH):
        folder = max((entry.path for entry in files.entries(folder) if entry.name.isdigit()), default=folder)
    try:
        return header(Path(max(path for _, path in _rollouts(folder, 0))))
    except (ValueError, OSError, SegueError):
        return None


def given_name(ref: Ref) -> str:
    index = os.path.join(ref.store.root, "session_index.jsonl")  # noqa: PTH118 (thousands at a time)
    found = files.fingerprint(index)
    return _names(index, found[0]).get(ref.id, "") if found else ""


@lru_cache(maxsize=4)
def _names(index: str, _revision: str) -> dict[str, str]:
    try:
        return {name.id: name.thread_name for name in jsonl.records(Path(index), _Name)}
    except (OSError, SegueError):
        return {}
