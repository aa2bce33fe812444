"""What the watcher has exported, and the batches still to be sent. One private SQLite file."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from converters.errors import SegueError
from converters.support import files
from watcher.home import databases, paths

FORMAT = 1
MAX_BYTES = 64 << 20
MAX_AGE = 14 * 86400
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions (key TEXT PRIMARY KEY, ending TEXT NOT NULL, floor REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY, created REAL NOT NULL, body BLOB NOT NULL, problem TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Added after the first release, which ignores it, so the format's number stays.
_ANSWERS = (
    "CREATE TABLE IF NOT EXISTS last_answer (endpoint TEXT NOT NULL, not_before REAL NOT NULL, refusal TEXT)"
)
_TRIM = """
DELETE FROM batches WHERE created < ? OR id IN (
    SELECT id FROM (SELECT id, SUM(LENGTH(body)) OVER (ORDER BY id DESC) AS held FROM batches) WHERE held > ?
)
"""


def outbox_file() -> Path:
    return paths.data_folder() / "export.sqlite"


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def progress(self, key: str) -> tuple[str, float]:
        """The last ending of a session that was dealt with, and the time up to which its edits are withheld."""
        return self._db.execute("SELECT ending, floor FROM sessions WHERE key = ?", (key,)).fetchone() or (
            "",
            0,
        )

    def advance(self, key: str, ending: str, floor: float) -> None:
        with self._db:
            self._db.execute("REPLACE INTO sessions VALUES (?, ?, ?)", (key, ending, floor))

    def knows(self, event_id: str) -> bool:
        return self._db.execute("SELECT 1 FROM events WHERE id = ?", (event_id,)).fetchone() is not None

    def add(self, body: bytes, event_ids: Iterable[str]) -> None:
        with self._db:
            self._db.execute("INSERT INTO batches (created, body) VALUES (?, ?)", (time.time(), body))
            self._db.executemany("REPLACE INTO events VALUES (?)", [(event_id,) for event_id in event_ids])

    def trim(self) -> int:
        """Give up the oldest batches beyond the bounds, and count them."""
        with self._db:
            return self._db.execute(_TRIM, (time.time() - MAX_AGE, MAX_BYTES)).rowcount

    def oldest(self) -> tuple[int, bytes] | None:
        row: tuple[int, bytes] | None = self._db.execute(
            "SELECT id, body FROM batches ORDER BY id"
        ).fetchone()
        return row

    def remove(self, batch: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM batches WHERE id = ?", (batch,))

    def failed(self, batch: int, problem: str) -> None:
        with self._db:
            self._db.execute("UPDATE batches SET problem = ? WHERE id = ?", (problem, batch))

    def answered(self, endpoint: str, *, wait: float = 0, refusal: str | None = None) -> None:
        """Keep what the collector last said, for `doctor` and for a watcher that starts later."""
        not_before = time.time() + wait if wait else 0
        with self._db:
            self._db.execute("DELETE FROM last_answer")
            self._db.execute("INSERT INTO last_answer VALUES (?, ?, ?)", (endpoint, not_before, refusal))

    def pause(self, endpoint: str) -> float:
        """The seconds that are left of the wait that this collector asked for."""
        row = self._db.execute(
            "SELECT not_before FROM last_answer WHERE endpoint = ?", (endpoint,)
        ).fetchone()
        return max(float(row[0]) - time.time(), 0) if row else 0

    def waiting(self) -> tuple[int, str | None]:
        """How many batches, and why the last try failed."""
        row: tuple[int, str | None] = self._db.execute(
            "SELECT COUNT(*), COALESCE(MAX(problem), (SELECT refusal FROM last_answer)) FROM batches"
        ).fetchone()
        return row


@contextmanager
def opened() -> Iterator[Outbox]:
    path = outbox_file()
    try:
        with files.private_folder(path.parent), files.writing_to(path):
            db = databases.connect(path, _SCHEMA, FORMAT, patience=15)
        with closing(db):
            db.execute(_ANSWERS)
            yield Outbox(db)
    except databases.OtherVersionError:
        raise SegueError(f"{path} was written by a newer Segue.", "Upgrade Segue.") from None
    except sqlite3.Error as error:
        raise SegueError(f"Cannot use {path}: {error}.", "Check the free space, or move it away.") from error
