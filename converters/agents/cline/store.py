"""Where Cline keeps sessions, and how to open one. Each has a folder, with its messages and a manifest."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit.ids import is_id
from converters.agents.kit.listing import Listing, remove_file
from converters.support import files, paths

_MESSAGES = ".messages.json"


def settings_folder(env: Mapping[str, str]) -> Path:
    return paths.from_variable(env, "CLINE_DIR", paths.home(env) / ".cline")


def stores(env: Mapping[str, str]) -> list[Store]:
    return [Store("cline", paths.from_variable(env, "CLINE_DATA_DIR", settings_folder(env) / "data"), env)]


def _sessions_folder(store: Store) -> Path:
    return paths.from_variable(store.env, "CLINE_SESSION_DATA_DIR", store.root / "sessions")


def messages_file(store: Store, session_id: str) -> Path:
    return _sessions_folder(store) / session_id / f"{session_id}{_MESSAGES}"


def beside(ref: Ref, ending: str = ".json") -> Path:
    """By default, the manifest."""
    return ref.path.with_name(f"{ref.id}{ending}")


def _with_manifest(ref: Ref) -> Ref:
    """A cancelled turn changes only the manifest."""
    found = files.fingerprint(ref.location.removesuffix(_MESSAGES) + ".json")
    return replace(ref, revision=f"{ref.revision}:{found and found[0]}")


def sessions(store: Store, prefix: str) -> list[Ref]:
    listing = Listing(store, prefix)
    for entry in listing.entries(_sessions_folder(store)):
        if is_id(entry.name):
            listing.add(entry.name, str(Path(entry.path, entry.name + _MESSAGES)))
    return [_with_manifest(ref) for ref in listing.newest()]


def watched(store: Store) -> dict[Path, bool]:
    return {_sessions_folder(store): True}


def touched(store: Store, path: Path) -> Iterator[Ref]:
    session_id = path.parent.name
    if path.parent.parent == _sessions_folder(store) and is_id(session_id):
        if ref := file_ref(store, session_id, messages_file(store, session_id)):
            yield _with_manifest(ref)


def remove(ref: Ref) -> None:
    files.delete(beside(ref))
    remove_file(ref, folders=1)
