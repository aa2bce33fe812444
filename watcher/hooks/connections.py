"""Installing Segue's hook for an agent's account, removing it, and whether it is there."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from converters.agents.contract import Agent, Store
from converters.errors import SegueError
from converters.support import files, programs
from watcher.home import locks, paths, wakeup
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from converters.agents.kit.hooks import Hooks, Insertion

VERSION = 1
_RECORD = "connection.json"

# `pending` is installed, but awaits a step of the person's.
State = Literal["connected", "pending", "disconnected", "unsupported"]


class Connection(Struct, frozen=True):
    label: str
    state: State
    place: Path | None = None  # where the hook is, or would go
    notice: str = ""  # what to know before connecting
    todo: str = ""  # the pending step, or why it is unsupported


class Removal(Struct, frozen=True):
    label: str
    removed: bool  # False if there was nothing to remove
    notes: tuple[str, ...] = ()


class _Change(Struct, frozen=True):
    """How to take back a change to the person's file. Only the changed part is kept: the file may hold keys."""

    digest: str  # of the text as Segue left it
    start: int
    end: int
    was: str | None  # None if there was no file


class _Record(Struct):
    version: int = VERSION
    folders: list[str] = []  # that Segue made
    digests: dict[str, str] = {}  # of the drop-ins, by path
    change: _Change | None = None


def chosen_stores(catalog: Catalog, names: Sequence[str]) -> list[Store]:
    """An agent's id stands for all of its accounts, and no name for every agent's."""
    if not names:
        return catalog.stores()
    stores = [
        s for name in names for s in ([catalog.store(name)] if "@" in name else catalog.stores_of(name))
    ]
    return list({store.label: store for store in stores}.values())


def folder_of(store: Store, hooks: "Hooks") -> Path:
    """Holds a hook's recorder and its reports."""
    return paths.hooks_folder() / f"{store.agent}-{_digest(os.path.realpath(hooks.place))[:8]}"


def connection(agent: Agent, store: Store) -> Connection:
    """Changes nothing."""
    if agent.hooks is None or agent.is_source_only(store):
        return Connection(store.label, "unsupported", todo=f"{agent.name} has no hook for Segue.")
    if sys.platform == "win32":
        return Connection(store.label, "unsupported", todo="Segue's hooks do not run on Windows.")
    hooks = agent.hooks(store)
    recorder = _recorder(store, hooks)
    installed = recorder.is_file() and all(path.is_file() for path in hooks.drop_ins(recorder))
    state: State = "disconnected"
    todo = ""
    if installed and (hooks.entry is None or _is_present(hooks.entry)):
        todo = hooks.pending()
        state = "pending" if todo else "connected"
    elif installed and hooks.entry and hooks.entry.by_hand:
        state, todo = "pending", hooks.entry.by_hand
    return Connection(store.label, state, hooks.place, hooks.notice, todo)


def available(catalog: Catalog, names: Sequence[str] = ()) -> list[Connection]:
    """Of the named agents' accounts; or else of each whose agent has a hook, and is installed here or connected."""
    if names:
        return [connection(catalog.agent(store.agent), store) for store in chosen_stores(catalog, names)]
    found = []
    for store in catalog.stores():
        with suppress(Exception):  # one agent's trouble must not hide the others; naming it shows the error
            one = connection(catalog.agent(store.agent), store)
            if one.state != "unsupported" and (one.state != "disconnected" or programs.installed(store)):
                found.append(one)
    return found


def is_connected(agent: Agent, store: Store) -> bool:
    return connection(agent, store).state == "connected"


def connect(agent: Agent, store: Store) -> Connection:
    """Installs the hook, or brings it up to date. A first attempt that fails leaves nothing."""
    before = connection(agent, store)
    if agent.hooks is None or before.state == "unsupported":
        raise SegueError(before.todo, "Segue watches its sessions without one.")
    hooks = agent.hooks(store)
    folder = folder_of(store, hooks)
    with locks.exclusively("connect"):
        record, first = _load(folder), not folder.exists()
        _check_free(hooks, _recorder(store, hooks), record)
        try:
            _install(hooks, _recorder(store, hooks), record)
        except BaseException:
            if first:
                with suppress(SegueError):
                    _remove(hooks, _recorder(store, hooks), record)
            raise
    wakeup.poke()
    return connection(agent, store)


def disconnect(agent: Agent, store: Store) -> Removal:
    if agent.hooks is None:
        return Removal(store.label, False)
    hooks = agent.hooks(store)
    recorder = _recorder(store, hooks)
    ours = recorder.parent.exists() or any(_is_ours(path) for path in hooks.drop_ins(recorder))
    if not ours and not (hooks.entry and _is_present(hooks.entry)):
        return Removal(store.label, False)
    with locks.exclusively("connect"):
        notes = _remove(hooks, recorder, _load(recorder.parent))
    wakeup.poke()
    return Removal(store.label, True, tuple(notes))


def _recorder(store: Store, hooks: "Hooks") -> Path:
    from converters.agents.kit.hooks import RECORDER

    return folder_of(store, hooks) / RECORDER


def _check_free(hooks: "Hooks", recorder: Path, record: _Record) -> None:
    drop_ins = hooks.drop_ins(recorder)
    taken = [path for path in drop_ins if os.path.lexists(path) and not _is_ours(path)]
    # Empty folders and drafts are what a killed Segue leaves.
    filled = any(not (path.is_dir() or path.name.startswith(files.DRAFT)) for path in hooks.place.rglob("*"))
    if filled and not record.digests and not any(map(_is_ours, drop_ins)):
        taken.append(hooks.place)
    if taken:
        raise SegueError(
            f"{taken[0]} is not Segue's, so it was left alone.", "Rename it, then connect again."
        )
    for path in drop_ins:
        if _was_edited(path, record):
            raise SegueError(
                f"{path} has been changed since Segue wrote it.", "Move it away, then connect again."
            )


def _install(hooks: "Hooks", recorder: Path, record: _Record) -> None:
    """The record is saved before each step that it describes, so that any of them can be taken back."""
    from converters.agents.kit.hooks import recorder_script

    folder, drop_ins = recorder.parent, hooks.drop_ins(recorder)
    targets = _targets(hooks, recorder)
    missing = {str(above) for path in targets for above in path.parents if not os.path.lexists(above)}
    record.folders = sorted({*record.folders, *missing})
    _save(folder, record)
    with files.writing_to(folder):
        for name in ("reports", "usage"):
            (folder / name).mkdir(mode=0o700, exist_ok=True)
    _write(recorder, recorder_script())
    for path, text in drop_ins.items():
        record.digests.pop(str(path), None)
        _save(folder, record)
        _write(path, text)
        record.digests[str(path)] = _digest(text)
    _save(folder, record)
    if hooks.entry:
        _add(hooks.entry, recorder, record)


def _add(entry: "Insertion", recorder: Path, record: _Record) -> None:
    def with_entry(current: str | None) -> str:
        changed, original = entry.add(current or "", recorder), current
        if changed != current:
            if record.change and current is not None and _digest(current) == record.change.digest:
                original = _taken_back(current, record.change)
            elif current and entry.present(current):
                original = entry.remove(current)
            record.change = _difference(original, changed)
            _save(recorder.parent, record)
        return changed

    try:
        with _understanding(entry):
            files.rewrite(entry.path, with_entry)
    except SegueError:
        if not entry.by_hand:
            raise


def _remove(hooks: "Hooks", recorder: Path, record: _Record) -> list[str]:
    """The record goes last, so that after a kill the next attempt knows what is left."""
    notes = _take_out(hooks.entry, record.change) if hooks.entry else []
    drop_ins = list(hooks.drop_ins(recorder))
    for path in reversed(drop_ins):
        if _was_edited(path, record):
            notes.append(f"You have changed {path}, so it was left. It reports nothing now.")
        elif _is_ours(path):
            if path.suffix == ".py":
                shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)
            files.delete(path)
    for path in _targets(hooks, recorder):
        files.sweep_drafts(path.resolve().parent, older_than=0)
    own = {str(above) for path in drop_ins for above in path.parents if above.is_relative_to(hooks.place)}
    for folder in sorted({*record.folders, *own, *map(str, hooks.made_by_agent)}, reverse=True):
        with suppress(OSError):  # it holds something else by now
            Path(folder).rmdir()
    removed = recorder.parent.with_name(".removed")
    shutil.rmtree(removed, ignore_errors=True)
    with files.writing_to(recorder.parent), suppress(FileNotFoundError):
        # Renamed first, or a running agent could write a report while the folder is being emptied.
        shutil.rmtree(recorder.parent.rename(removed))
    with suppress(OSError):
        paths.hooks_folder().rmdir()
    return notes


def _targets(hooks: "Hooks", recorder: Path) -> list[Path]:
    return [*hooks.drop_ins(recorder), *([hooks.entry.path] if hooks.entry else [])]


def _take_out(entry: "Insertion", change: _Change | None) -> list[str]:
    notes = []

    def without_entry(current: str | None) -> str | None:
        if current and change and _digest(current) == change.digest:
            return _taken_back(current, change)
        if current and entry.present(current):
            notes.append(f"Your later changes to {entry.path} were kept. {entry.after_change}".strip())
            return entry.remove(current)
        return current

    try:
        with _understanding(entry):
            files.rewrite(entry.path, without_entry)
    except SegueError as error:
        return [f"{error.problem} Any entry of Segue's in it does nothing now."]
    return notes


def _difference(before: str | None, after: str) -> _Change:
    if before is None:
        return _Change(_digest(after), 0, len(after), None)
    start = len(os.path.commonprefix([before, after]))  # noqa: RUF071 (these are texts)
    tail = len(os.path.commonprefix([before[start:][::-1], after[start:][::-1]]))  # noqa: RUF071 (these are texts)
    return _Change(_digest(after), start, len(after) - tail, before[start : len(before) - tail])


def _taken_back(text: str, change: _Change) -> str | None:
    return None if change.was is None else text[: change.start] + change.was + text[change.end :]


@contextmanager
def _understanding(entry: "Insertion") -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise SegueError(
            f"Segue cannot safely change {entry.path} ({error}), and left it alone.",
            "Mend that file, then try again.",
        ) from error


def _is_present(entry: "Insertion") -> bool:
    try:
        with _understanding(entry):
            return entry.present((files.read_whole(entry.path) or b"").decode(errors="replace"))
    except SegueError:
        return False


def _is_ours(path: Path) -> bool:
    from converters.agents.kit.hooks import is_segues

    return is_segues((files.read_small(path) or b"").decode(errors="replace"))


def _was_edited(path: Path, record: _Record) -> bool:
    content, written = files.read_small(path), record.digests.get(str(path))
    return bool(content is not None and written and _digest(os.fsdecode(content)) != written)


def _write(path: Path, text: str) -> None:
    files.rewrite(path, lambda _: text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def _load(folder: Path) -> _Record:
    """Without a record, Segue's files and entries are still known by their content."""
    try:
        document = msgspec.json.decode(files.read_small(folder / _RECORD) or b"{}", type=dict)
        if isinstance(document.get("version"), int) and document["version"] > VERSION:
            raise SegueError(f"A newer Segue wrote {folder / _RECORD}.", "Upgrade Segue.")
        return msgspec.convert(document, _Record)
    except msgspec.DecodeError:
        return _Record()


def _save(folder: Path, record: _Record) -> None:
    _write(folder / _RECORD, msgspec.json.encode(record).decode())
