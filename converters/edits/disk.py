"""Whether each edit's text is still in its file. Files are only read, and only regular ones of bounded size."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from converters.edits.ledger import LedgerRow
from converters.support.files import read_small
from converters.support.paths import is_windows

OnDisk = Literal["present", "superseded", "changed", "absent", "unknown"]
# The line hashes that the watcher took of a file, by call id and path, just after it saw that edit applied.
Observed = Callable[[str, str], bytes | None]

MAX_FILE = 4 << 20
_HASH = 8
_LOOK_AHEAD = 200  # later edits of one file among which to look for the one that replaced a text


class Outside(Struct, frozen=True):
    """Lines that something other than the agent's edits changed."""

    added: int
    removed: int


class Checked(Struct, frozen=True):
    entry: LedgerRow
    on_disk: OnDisk
    holds_text: bool | None  # None where the file could not be read
    outside: Outside | None  # None where nothing was observed


def unobserved(_call_id: str, _path: str) -> None:
    return None


def _is_local(path: str) -> bool:
    return os.path.isabs(path) and is_windows(path) == (os.name == "nt") and not path.startswith("\\\\")  # noqa: PTH117


def text_of(path: str) -> str | None:
    data = read_small(path, MAX_FILE) if _is_local(path) else None
    return None if data is None else _unix(data.decode(errors="replace").removeprefix("\ufeff"))


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")


def line_hashes(text: str) -> bytes:
    from hashlib import blake2b

    lines = text.removesuffix("\n").split("\n") if text else []
    return b"".join([blake2b(line.encode(), digest_size=_HASH).digest() for line in lines])


def _outside(then: bytes, now: bytes) -> Outside:
    before, after = (Counter(h[at : at + _HASH] for at in range(0, len(h), _HASH)) for h in (then, now))
    return Outside((after - before).total(), (before - after).total())


def holds(entry: LedgerRow, text: str) -> bool:
    change = entry.change
    if change.operation == "add":
        return _unix(change.content).rstrip("\n") in text if change.content.strip() else not text.strip()
    return change.operation == "update" and all(
        _unix(hunk.new) in text if hunk.new else not hunk.old or _unix(hunk.old) not in text
        for hunk in change.hunks
    )


def by_file(entries: Sequence[LedgerRow]) -> dict[str, list[LedgerRow]]:
    files: dict[str, list[LedgerRow]] = {}
    for entry in entries:
        files.setdefault(entry.path, []).append(entry)
    return files


def check(entries: Sequence[LedgerRow], observed: Observed = unobserved) -> list[Checked]:
    found = {
        id(c.entry): c
        for path, own in by_file(entries).items()
        for c in check_file(own, text_of(path), observed)
    }
    return [found[id(entry)] for entry in entries]


def check_file(
    entries: Sequence[LedgerRow], text: str | None, observed: Observed = unobserved
) -> list[Checked]:
    """The edits of one file, oldest first, against its text now."""
    path = entries[0].path
    missing = text is None and _is_local(path) and "\0" not in path and not os.path.lexists(path)
    last = next((entry for entry in reversed(entries) if entry.outcome == "applied"), None)
    then = observed(last.call_id, path) if last and (missing or text is not None) else None
    outside = None if then is None else _outside(then, line_hashes(text or ""))
    checked: list[Checked] = []  # newest first
    for entry in reversed(entries):
        state: OnDisk = "absent" if missing else "unknown"
        held = False if missing else None if text is None else holds(entry, text)
        if held:
            state = "present"
        elif text is not None and entry.outcome == "applied":
            later = [
                c for c in reversed(checked[-_LOOK_AHEAD:]) if c.entry.outcome == "applied" or c.holds_text
            ]
            state = "superseded" if _superseded(entry, later, text) else "changed"
        checked.append(Checked(entry, state, held, outside if entry is last else None))
    return checked[::-1]


def _superseded(entry: LedgerRow, later: list[Checked], text: str) -> bool:
    """Play the agent's later edits over this one's text: does what is left of it stand in the file?"""
    pieces = [_unix(piece).rstrip("\n") for piece in entry.texts if piece and _unix(piece) not in text]
    touched = False
    for successor in later:
        stands = successor.on_disk in ("present", "superseded")
        if successor.entry.change.operation != "update":
            return stands
        for hunk in successor.entry.change.hunks:
            old, new = _unix(hunk.old), _unix(hunk.new)
            if not pieces:  # a deletion, whose text came back
                touched |= stands and any(gone.old in new for gone in entry.change.hunks)
            elif any(old in piece for piece in pieces if old):
                pieces, touched = [piece.replace(old, new) for piece in pieces], True
            elif stands and any(_overlap(piece, old) for piece in pieces):
                pieces, touched = [piece for piece in pieces if not _overlap(piece, old)], True
    return touched and all(piece in text for piece in pieces)


def _overlap(piece: str, old: str) -> bool:
    lines = {line.strip() for line in piece.split("\n") if len(line.strip()) > 3}
    return bool(old) and (piece in old or any(line.strip() in lines for line in old.split("\n")))
