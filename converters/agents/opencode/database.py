"""The one SQLite database of all projects. It holds account tokens too, so only its session tables are asked."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from converters.agents.contract import Ref, Store
from converters.agents.kit import listing
from converters.agents.kit.ids import is_id
from converters.agents.opencode.records import Header, Info, Part, Revert, Times
from converters.errors import SegueError
from converters.support import jsonl
from converters.support.times import epoch

if TYPE_CHECKING:
    from sqlite3 import Connection

T = TypeVar("T")

_ROW = "id time_created time_updated"
_COLUMNS = {
    "session": f"{_ROW} parent_id directory title revert permission",
    "message": f"{_ROW} session_id data",
    "part": f"{_ROW} message_id session_id data",
}
# A session's own time stands still while a turn runs, so its newest message and its subagents are asked too.
_LISTING = """
    SELECT s.id, s.time_updated, m.time_updated, m.id, {journal},
        (SELECT count(*) || '-' || max(time_updated) FROM part WHERE message_id = m.id),
        (SELECT max(time_updated) FROM session WHERE parent_id = s.id)
    FROM ({chosen}) s LEFT JOIN message m ON m.rowid =
        (SELECT rowid FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)
"""
_JOURNAL = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
# The plus keeps SQLite from the index on parents, where nearly every session has the same entry.
_TOP_LEVEL = "SELECT id, time_updated FROM session WHERE +parent_id IS NULL"


@contextmanager
def _reading(path: Path) -> Iterator["Connection"]:
    from converters.agents.kit import databases

    with databases.reading(path) as db:
        yield db


def _tables(db: "Connection", path: Path) -> set[str]:
    """Refuses a schema that Segue does not know. A database that is still being made has no tables."""
    from converters.agents.kit.databases import columns

    tables = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    advice = "Segue knows OpenCode 1.x. Choose another agent, or hand off to this one with --fidelity seeded."
    if "session_v2" in tables:
        raise SegueError(f"{path} is a database of OpenCode 2, which Segue does not write to.", advice)
    if tables and not all(columns(db, table) >= set(names.split()) for table, names in _COLUMNS.items()):
        raise SegueError(f"{path} has a schema that Segue does not know.", advice)
    return tables


def starting_with(store: Store, path: Path, prefix: str) -> list[Ref]:
    if prefix and not is_id(prefix):
        return []
    return _listing(store, path, f"{_TOP_LEVEL} AND id >= ? AND id < ?", (prefix, prefix + "~"))


def newest(store: Store, path: Path, count: int) -> list[Ref]:
    return _listing(store, path, f"{_TOP_LEVEL} ORDER BY time_updated DESC LIMIT ?", (count,))


def _listing(store: Store, path: Path, chosen: str, values: tuple[object, ...]) -> list[Ref]:
    if not listing.is_file(path):
        return []
    with _reading(path) as db:
        if not (tables := _tables(db, path)):
            return []
        journal = _JOURNAL if "event_sequence" in tables else "0"
        rows = db.execute(_LISTING.format(chosen=chosen, journal=journal), values).fetchall()
    return [
        Ref(
            store, row[0], str(path), ":".join(map(str, row[1:])), max(epoch(row[1]) or 0, epoch(row[2]) or 0)
        )
        for row in rows
        if is_id(row[0])
    ]


def is_stub(ref: Ref) -> bool:
    """Whether it has no message, which its revision tells."""
    return ref.revision.split(":")[2] == "None"


def version(path: Path, session_id: str) -> str:
    """Of the release that began a session."""
    from converters.agents.kit.databases import columns

    with _reading(path) as db:
        if "version" not in columns(db, "session"):
            return ""
        rows = db.execute("SELECT version FROM session WHERE id = ?", (session_id,))
        return next((str(row[0]) for row in rows), "")


def last_prompt(path: Path, session_id: str) -> dict[str, Any]:
    """It names the agent and the model."""
    if not listing.is_file(path):
        return {}
    with _reading(path) as db:
        query = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC"
        messages = (
            _cell(cell, dict) or {}
            for (cell,) in (db.execute(query, (session_id,)) if _tables(db, path) else ())
        )
        return next((message for message in messages if message.get("role") == "user"), {})


def latest_models(path: Path) -> list[dict[str, Any]]:
    """What the newest sessions' last prompts were sent to."""
    if not listing.is_file(path):
        return []
    with _reading(path) as db:
        if not _tables(db, path):
            return []
        query = "SELECT data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 1"
        sessions = db.execute(f"{_TOP_LEVEL} ORDER BY time_updated DESC LIMIT 20").fetchall()
        cells = [row[0] for session in sessions for row in db.execute(query, (session[0],))]
    messages = [_cell(cell, dict) or {} for cell in cells]
    return [message["model"] if isinstance(message.get("model"), dict) else message for message in messages]


def delete(path: Path, session_id: str) -> None:
    """What `opencode session delete` does to an unused session, without needing the program to work."""
    from converters.agents.kit import databases

    if not listing.is_file(path):
        return
    owned = dict.fromkeys(("part", "message", "todo"), "session_id")
    owned |= {"event": "aggregate_id", "event_sequence": "aggregate_id", "session": "id"}
    with databases.writing(path) as db:
        for table in _tables(db, path) & owned.keys():
            db.execute(f"DELETE FROM {table} WHERE {owned[table]} = ?", (session_id,))


def _cell(value: object, shape: type[T], losses: Counter[str] | None = None) -> T | None:
    found = jsonl.decode(value, shape) if isinstance(value, str | bytes) else []
    if not found and losses is not None:
        losses["damaged"] += 1
    return found[0] if found else None


class Rows:
    """A session in the database."""

    def __init__(self, db: "Connection", header: Header) -> None:
        self.header = header
        self.losses: Counter[str] = Counter()
        self._db = db

    def messages(self, *, newest_first: bool = False) -> Iterator[Info]:
        # Not by id alone: the time inside an id wraps every 795 days.
        order = "time_created DESC, id DESC" if newest_first else "time_created, id"
        query = f"SELECT id, data FROM message WHERE session_id = ? ORDER BY {order}"
        for message_id, data in self._db.execute(query, (self.header.id,)):
            if message := _cell(data, Info, self.losses):
                message.id = str(message_id)
                yield message

    def parts(self, message: Info) -> list[Part]:
        parts = []
        query = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"
        for part_id, data in self._db.execute(query, (message.id,)):
            if part := _cell(data, Part, self.losses):
                part.id = str(part_id)
                parts.append(part)
        return parts

    def branch(self) -> str:
        """Recorded only for a session in one of OpenCode's workspaces."""
        from converters.agents.kit.databases import columns

        if "workspace_id" not in columns(self._db, "session") or "branch" not in columns(
            self._db, "workspace"
        ):
            return ""
        query = "SELECT branch FROM workspace WHERE id = (SELECT workspace_id FROM session WHERE id = ?)"
        return next((str(row[0] or "") for row in self._db.execute(query, (self.header.id,))), "")


@contextmanager
def session(path: Path, session_id: str) -> Iterator[Rows | None]:
    with _reading(path) as db:
        query = (
            "SELECT parent_id, directory, title, time_created, revert, permission FROM session WHERE id = ?"
        )
        row = db.execute(query, (session_id,)).fetchone()
        yield row and Rows(db, _header(session_id, *row))


def _header(session_id: str, *row: Any) -> Header:
    parent, directory, title, created, revert, permission = row
    return Header(
        session_id,
        parent,
        directory if isinstance(directory, str) else None,
        title if isinstance(title, str) else "",
        Times(created if isinstance(created, int) else 0),
        _cell(revert, Revert),
        _cell(permission, list),
    )
