"""Where Copilot CLI keeps sessions, and how to open one."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.copilot.events import Event, header
from converters.agents.kit.ids import is_id
from converters.agents.kit.listing import Listing
from converters.errors import SegueError
from converters.support import files, jsonl, paths

TRANSCRIPT = "events.jsonl"
_OPEN_SESSIONS = "open-sessions-state.json"  # the interface rewrites it as each turn starts and ends
_FEW = 50  # sessions, up to which all of their folders are watched
_NEWEST = 8


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("copilot", paths.from_variable(env, "COPILOT_HOME", paths.home(env) / ".copilot"), env)]


def state_folder(store: Store) -> Path:
    return store.root / "session-state"


def own_folder(ref: Ref) -> Path | None:
    """None for a flat file, as early releases kept, and for a transcript that lies elsewhere."""
    return ref.path.parent if ref.path.name == TRANSCRIPT else None


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    names = {entry.name.removesuffix(".jsonl") for entry in listing.entries(state_folder(store))}
    return _listed(listing, store, [name for name in names if name.startswith(prefix)])


def _listed(listing: Listing, store: Store, names: list[str]) -> list[Ref]:
    """A folder wins over the flat file that it was made from, unless it holds no prompt."""
    state = f"{state_folder(store)}{os.sep}"
    for name in filter(is_id, names):
        own, flat = state + name + os.sep + TRANSCRIPT, f"{state}{name}.jsonl"
        if (files.fingerprint(flat) and _is_stub(Path(own))) or not listing.add(name, own):
            listing.add(name, flat)
    return listing.newest()


def _is_stub(path: Path) -> bool:
    try:
        return not any(event.type == "user.message" for event in jsonl.records(path, Event))
    except (OSError, SegueError):
        return False


def watched(store: Store) -> dict[Path, bool]:
    """Linux spends a watch on every folder, and each session has four or five. So of many, only the newest."""
    state = state_folder(store)
    entries = files.entries(state) if sys.platform == "linux" else []
    if len(entries) <= _FEW:
        return {state: True}
    opened = []  # a folder's time moves when a process leaves its lock there
    for entry in entries:
        with suppress(OSError):
            if entry.is_dir() and not entry.name.startswith("."):
                opened.append((entry.stat().st_mtime, entry.name))
    return dict.fromkeys([store.root, state, *(state / name for _, name in sorted(opened)[-_NEWEST:])], False)


def touched(store: Store, path: Path) -> list[Ref]:
    state, names = state_folder(store), []
    if path.parent == state:
        names = [path.name.removesuffix(".jsonl")]
    elif path.parent.parent == state and (path.name == TRANSCRIPT or path.name.startswith("inuse.")):
        names = [path.parent.name]
    elif path == store.root / _OPEN_SESSIONS:
        names = list(jsonl.document(path, dict) or ())
    return _listed(Listing(store, ""), store, names)


def recognise(store: Store, path: Path) -> Ref | None:
    for event in islice(jsonl.records(path, Event), 50):
        if event.type in ("session.start", "user.message", "assistant.message") and event.at:
            named = path.parent.name if path.name == TRANSCRIPT else path.stem
            return file_ref(store, next(filter(is_id, (header(path).session_id, named)), "session"), path)
    return None


def remove(ref: Ref) -> None:
    files.delete(ref.path)
    if (folder := own_folder(ref)) and folder.parent == state_folder(ref.store):
        discard(folder)


def discard(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    files.delete(folder.parent / ".session-operation-locks" / f"{folder.name}.lock")
