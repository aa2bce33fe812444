"""Finding session files that are laid out as pi's are: a folder for each project, and some flat folders."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from converters.agents.contract import Ref, Store, file_ref
from converters.agents.kit.ids import made_safe
from converters.agents.kit.listing import Listing, is_stub, remove_file
from converters.agents.pi.records import Header, Record, header, opens_with_title
from converters.errors import SegueError
from converters.support import jsonl

# oh-my-pi obeys these too, and then the two agents' files lie side by side.
VARIABLES = ("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR")
_USUAL_NAME = re.compile(r"[\dT-]{23}Z_([\da-f]{8}-[\da-f-]{27})\.jsonl")
_OPENING = 20  # entries in which to look for a message
_LONGEST_NAME = 255  # bytes


class Layout(Struct, frozen=True):
    by_project: Callable[[Store], Path]  # the folder that holds each project's
    flat: Callable[[Store], set[Path]]
    titled: bool  # whether this agent's files open with a title

    def sessions(self, store: Store, prefix: str) -> list[Ref]:
        listing = Listing(store, prefix)
        for folder in {*map(Path, listing.entries(self.by_project(store))), *self.flat(store)}:
            for entry in listing.entries(folder):
                if entry.name.endswith(".jsonl") and not self._is_anothers(store, entry.path):
                    listing.add(_id_of(entry.name, entry.path), entry.path)
        return listing.newest(lambda ref: (not _is_stub(ref), ref.modified))

    def watched(self, store: Store) -> dict[Path, bool]:
        return dict.fromkeys(sorted(self.flat(store) - {store.root}), False) | {self.by_project(store): True}

    def touched(self, store: Store, path: Path) -> Iterator[Ref]:
        if path.suffix == ".jsonl" and self._holds(store, path) and (session_id := _id_of(path.name, path)):
            if ref := file_ref(store, session_id, path):
                yield from self.sessions(store, session_id) if _is_stub(ref) else [ref]

    def _holds(self, store: Store, path: Path) -> bool:
        inside = path.parent.parent == self.by_project(store) or path.parent in self.flat(store)
        return inside and not self._is_anothers(store, path)

    def _is_anothers(self, store: Store, path: Path | str) -> bool:
        if not any(store.env.get(name) for name in VARIABLES):
            return False
        try:
            return opens_with_title(Path(path)) != self.titled
        except (OSError, SegueError):
            return False

    def recognise(self, store: Store, path: Path) -> Ref | None:
        if opens_with_title(path) != self.titled:
            return None
        found = header(path)
        if not found.type:
            session_id = _id_of(path.with_suffix(".jsonl").name, path)
            return file_ref(store, session_id, path) if _has_entries(path) else None
        session_id = _id_in(found)
        return file_ref(store, session_id, path) if session_id and found.cwd is not None else None

    def remove(self, ref: Ref) -> None:
        remove_file(ref, folders=1 if ref.path.parent.parent == self.by_project(ref.store) else 0)


def _is_stub(ref: Ref) -> bool:
    from converters.agents.pi.probe import probe

    return is_stub(ref, probe)


def folder_name(path: str, before: str = "--", after: str = "--") -> str:
    name = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", path))
    # pi cannot make a folder for so long a path, yet opens a session that is named by its own path.
    fitted = os.fsencode(name)[: _LONGEST_NAME - len(before + after)].decode(errors="ignore")
    return f"{before}{fitted}{after}"


def header_if_readable(path: Path) -> Header:
    try:
        return header(path)
    except (OSError, SegueError):
        return Header()


def _id_in(found: Header) -> str:
    return made_safe(found.id) if isinstance(found.id, str) else ""


def _id_of(name: str, path: Path | str) -> str:
    """Any name will do for pi, which goes by the header. The usual one saves opening the file."""
    if usual := _USUAL_NAME.fullmatch(name):
        return usual[1]
    if not name.endswith(".jsonl"):
        return ""
    return _id_in(header_if_readable(Path(path))) or (
        made_safe(name.removesuffix(".jsonl")) if _has_entries(Path(path)) else ""
    )


def _has_entries(path: Path) -> bool:
    """Whether a file with no header holds pi's messages all the same."""
    with suppress(OSError, SegueError):
        for entry in islice(jsonl.records(path, Record), _OPENING):
            if entry.type == "message" and entry.message and entry.message.role and entry.timestamp:
                return True
    return False
