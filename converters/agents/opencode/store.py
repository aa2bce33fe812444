"""Where OpenCode keeps sessions, and how to open one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit.ids import is_id
from converters.agents.opencode import database, json_sessions
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.records import Source
from converters.errors import SegueError
from converters.support import files, jsonl, paths

_ACTIVE = 12  # sessions that a change to the database is taken to concern


def own_folder(store: Store, base: str, default: str) -> Path:
    """OpenCode follows the XDG layout on every system."""
    return paths.from_variable(store.env, base, paths.home(store.env) / default) / store.agent


def variable(store: Store, name: str) -> str:
    """`OPENCODE_NAME`, as this store's agent spells it."""
    return f"{store.agent.upper()}_{name}"


def given(store: Store, name: str) -> str:
    return store.env.get(variable(store, name), "")


def stores(env: Mapping[str, str], agent: str = "opencode") -> list[Store]:
    """A development build keeps `opencode-<channel>.db`."""
    root = own_folder(Store(agent, Path(), env), "XDG_DATA_HOME", ".local/share")
    found = [Store(agent, root, env)]
    for name in sorted(entry.name for entry in files.entries(root)):
        if name.startswith(f"{agent}-") and name.endswith(".db") and root / name != database_of(found[0]):
            channel = name.removeprefix(f"{agent}-").removesuffix(".db")
            found.append(Store(agent, root, {**env, variable(found[0], "DB"): name}, channel))
    return found


def database_of(store: Store) -> Path:
    return store.root / (given(store, "DB") or f"{store.agent}.db")


def log_of(store: Store) -> Path:
    return store.root / "log" / "opencode.log"


def sessions(store: Store, prefix: str) -> list[Ref]:
    path = database_of(store)
    migrated = {ref.id: ref for ref in database.starting_with(store, path, prefix)}
    older: dict[str, Ref] = {}
    if not path.name.startswith(f"{store.agent}-"):
        for file in json_sessions.tree_files(store.root / "storage", prefix):
            # A migration that was cut short leaves a session's row without its messages.
            wanted = file.stem not in migrated or database.is_stub(migrated[file.stem])
            if wanted and (ref := json_sessions.tree_ref(store, file)):
                if ref.id not in older or ref.modified > older[ref.id].modified:
                    older[ref.id] = ref
    return [*(migrated | older).values()]


def watched(store: Store) -> dict[Path, bool]:
    folders = {database_of(store).parent: False, log_of(store).parent: False}
    if not database_of(store).exists():  # once there is a database, the tree no longer changes
        folders[store.root / "storage" / "session"] = True
    return folders


def touched(store: Store, path: Path) -> list[Ref]:
    main = database_of(store)
    if path in (main, main.with_name(main.name + "-wal"), log_of(store)):
        return database.newest(store, main, _ACTIVE)
    if json_sessions.in_tree(path) and path.parents[2] == store.root / "storage":
        return [ref for ref in sessions(store, path.stem) if ref.id == path.stem]
    return []


def _start_of(path: Path) -> bytes:
    with jsonl.opened(path) as file:
        return file.read(4000)


def _is_database(store: Store, path: Path) -> bool:
    # The store's own is never opened as a file: closing it would drop the locks of this process's connections.
    return path == database_of(store) or _start_of(path).startswith(b"SQLite format 3\0")


def recognise(store: Store, path: Path, program: Program = OPENCODE) -> Ref | None:
    """Of a database, its newest session. Outside the store, the release that wrote it tells whose it is."""
    ref = _session_in(store, path)
    if ref is None or path.is_relative_to(store.root):
        return ref
    if _is_database(store, path):
        major = re.match(r"(\d{1,3})\.", database.version(path, ref.id))
    else:
        major = re.search(r'"version":\s*"(\d{1,3})\.', _start_of(path).decode(errors="replace"))
    return ref if (int(major[1]) if major else 0) in program.majors else None


def _session_in(store: Store, path: Path) -> Ref | None:
    if _is_database(store, path):
        try:
            return next(iter(database.newest(store, path, 1)), None)
        except SegueError:
            return None
    start = _start_of(path)[:400]
    found = (
        json_sessions.session(path)
        if b'"ses' in start and (b'"info"' in start or json_sessions.in_tree(path))
        else None
    )
    if isinstance(found, json_sessions.Tree):
        return json_sessions.tree_ref(store, path)
    return file_ref(store, found.header.id, path) if found and is_id(found.header.id) else None


@contextmanager
def opened(ref: Ref) -> Iterator[Source | None]:
    """None if the session is gone, or is no longer one."""
    in_rows = _is_database(ref.store, ref.path)
    with (
        database.session(ref.path, ref.id)
        if in_rows
        else nullcontext(json_sessions.session(ref.path)) as source
    ):
        yield source


def remove(ref: Ref) -> None:
    if not json_sessions.in_tree(ref.path):
        database.delete(ref.path, ref.id)
        return
    import shutil

    storage = ref.path.parents[2]
    files.delete(ref.path)
    for entry in files.entries(storage / "message" / ref.id):
        if is_id(message_id := Path(entry.name).stem):
            shutil.rmtree(storage / "part" / message_id, ignore_errors=True)
    shutil.rmtree(storage / "message" / ref.id, ignore_errors=True)
