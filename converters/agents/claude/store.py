"""Where Claude Code keeps sessions, and how to open one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from converters.agents.claude.records import Record
from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit.listing import Listing, remove_file
from converters.errors import SegueError
from converters.support import jsonl, paths
from converters.support.times import epoch

_LONGEST_FOLDER = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("claude", paths.from_variable(env, "CLAUDE_CONFIG_DIR", paths.home(env) / ".claude"), env)]


def _is_transcript(name: str) -> bool:
    return name.endswith(".jsonl") and not name.startswith("agent-")  # subagents lay here before 2.1.2


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    for project in listing.entries(store.root / "projects"):
        for entry in listing.entries(project.path):
            if _is_transcript(entry.name):
                listing.add(entry.name.removesuffix(".jsonl"), entry.path)
    return listing.newest(lambda ref: (_last_spoken(ref), ref.modified))


def _last_spoken(ref: Ref) -> float:
    """Bookkeeping can leave a stub in another project's folder, or touch a copy that a move left behind."""
    with suppress(OSError, SegueError):
        for record in jsonl.newest_records(ref.path, Record):
            if record.type in ("user", "assistant"):
                return epoch(record.timestamp) or 1
    return 0


def watched(store: Store) -> dict[Path, bool]:
    return {store.root / "projects": True}


def touched(store: Store, path: Path) -> Iterator[Ref]:
    if _is_transcript(path.name) and path.parent.parent == store.root / "projects":
        if ref := file_ref(store, path.stem, path):
            yield from (ref,) if _last_spoken(ref) else (r for r in sessions(store, ref.id) if r.id == ref.id)


def recognise(store: Store, path: Path) -> Ref | None:
    for record in islice(jsonl.records(path, Record), 200):
        if record.type in ("user", "assistant") and record.uuid and record.parts:
            named = len(path.stem) == 36 or record.is_sidechain or not record.session_id
            return file_ref(store, path.stem if named else str(record.session_id), path)
    return None


def project_folder(store: Store, cwd: str) -> Path:
    name = paths.dashed(cwd)
    if len(name) > _LONGEST_FOLDER:
        name = f"{name[:_LONGEST_FOLDER]}-{_hash(cwd)}"
    if store.env.get("CLAUDE_CONFIG_DIR"):
        name = store.env.get("CLAUDE_CODE_PROJECT_DIR_NAME") or name
    return store.root / "projects" / name


def _hash(text: str) -> str:
    """Java's string hash, in base 36."""
    value = 0
    for unit in paths.utf16_units(text):
        value = (value * 31 + unit) & 0xFFFFFFFF
    value, digits = min(value, (1 << 32) - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = _DIGITS[digit] + digits
    return digits or "0"


def remove(ref: Ref) -> None:
    remove_file(ref, folders=1)
