"""What formats 1 and 2 of the records kept as notes, each a name and a number, and in the `planning` folder.

It writes the rows of format 3 itself, so that no later change to Segue's types changes what it does.
"""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from converters.support import files
from watcher.home import paths

_COLUMNS = {
    "first-run": "first_run",
    "paused": "paused_until",
    "export-since": "export_since",
    "journal-told": "journal_told",
}
_TABLES = {  # by how a note's name begins, the first that fits; the rest of the name is the key
    "told:sent:": "sent",
    "told:": "told",
    "hushed:": "hushed",
    "indexed:": "indexed",
    "auto-since:": "orders",
    "set-aside:": "set_aside",
}
_CHOICES = ("auto-off", "ignored-project:", "ignored-agent:")
_SHOWN = ("welcomed", "offered-hooks", "no-panel", "damaged:")


def _planning() -> Path:
    return paths.state_folder() / "planning"


def move(db: sqlite3.Connection, old_rows: Callable[[str], Iterable[tuple[Any, ...]]]) -> None:
    """Into `db`, which has the new tables. `old_rows` reads a table of the old file, which may be `db` too."""
    db.execute("CREATE TABLE IF NOT EXISTS notes (name, value, at)")
    notes = {
        name: (value, at)
        for name, value, at in old_rows("notes")
        if isinstance(name, str) and isinstance(value, float)
    }
    first_run = notes.get("first-run", [None])[0]
    for name, (value, at) in notes.items():
        if name in _COLUMNS:
            db.execute(f"UPDATE moments SET {_COLUMNS[name]} = ?", (value,))
        for table, *key in _places(name, value, first_run):
            db.execute(f"REPLACE INTO {table} VALUES ({'?, ' * len(key)}?, ?)", (*key, value, at))
    for entry in _entries(db, {name: value for name, (value, _) in notes.items()}):
        moment = 0 if entry["kind"] == "left-open" else entry["at"]
        name = f"{entry['kind']} {entry.get('mark') or entry.get('task')}  {moment:.3f}"
        row = name, entry["at"], entry.get("task"), msgspec.json.encode(entry).decode()
        db.execute("INSERT OR IGNORE INTO journal (name, at, task, entry) VALUES (?, ?, ?, ?)", row)
    db.execute("DROP TABLE notes")


def clear_away() -> None:
    """Once the file has what was moved."""
    shutil.rmtree(_planning(), ignore_errors=True)


def _places(name: str, value: float, first_run: float | None) -> Iterator[tuple[str, ...]]:
    """Each table in which a note belongs, with its key there."""
    if start := next(filter(name.startswith, _TABLES), None):
        yield _TABLES[start], name.removeprefix(start)
        if start == "told:" and value == first_run:  # that time marked history, which was news to nobody
            yield "sent", name.removeprefix(start)
    elif name.startswith("hand-over:"):
        to, _, session = name.removeprefix("hand-over:").partition(":")
        yield "wishes", session, to
    elif name.startswith(_SHOWN):
        yield "shown", name
    elif name.startswith(_CHOICES) and value:
        yield "choices", name


def _entries(db: sqlite3.Connection, notes: dict[str, float]) -> Iterator[dict[str, Any]]:
    for name, at in notes.items():
        family, _, subject = name.partition(":")
        if family == "stopped":
            query = "SELECT entry FROM journal WHERE name GLOB 'interrupted *' AND at <= ? ORDER BY number"
            own = [entry for entry in _decoded(db.execute(query, (at,))) if entry.get("session") == subject]
            if own:
                yield own[-1] | {"kind": "stopping", "at": at, "unattended": True}
        elif family == "left-open":
            session = subject.rpartition("#")[0]
            yield {"kind": family, "at": at, "task": _task(db, session), "session": session, "mark": subject}
    for file in files.entries(_planning()):
        if held := files.fingerprint(file.path):
            task = unquote(file.name)
            yield {"kind": "read-only", "at": held[1], "task": task, "session": task, "mark": ""}


def _task(db: sqlite3.Connection, session: str) -> str:
    """Going back in time, each handoff into the session leads to an earlier one. A fork began a task."""
    key = "{label}:{id}".format_map
    for handoff in _decoded(db.execute("SELECT record FROM handoffs ORDER BY created DESC")):
        with suppress(KeyError, TypeError):
            if key(handoff["target"]) == session and not any(
                map(handoff.get, ("undone", "pending", "forked"))
            ):
                session = key(handoff["source"])
    return session


def _decoded(rows: sqlite3.Cursor) -> Iterator[dict[str, Any]]:
    """A row that cannot be read is passed over."""
    for (text,) in rows:
        with suppress(msgspec.DecodeError, TypeError, UnicodeError):
            yield msgspec.json.decode(text, type=dict)
