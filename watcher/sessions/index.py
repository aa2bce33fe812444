"""A cache of glances. It may be deleted or damaged at any time, and then fills again."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from converters.agents.contract import Glance, Ref

T = TypeVar("T")

_VERSION = 5  # raise it whenever a probe learns something, so that old glances are taken again
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS glances (key TEXT PRIMARY KEY, revision TEXT, glance BLOB) WITHOUT ROWID"
)
_GLANCE = msgspec.json.Decoder(Glance)


class Index:
    """Belongs to one thread. With no path, or one that cannot be written, it remembers nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._loaded: dict[tuple[str, str], tuple[bytes]] | None = None
        self._unsaved: dict[str, tuple[str, str, bytes]] = {}

    def preload(self) -> None:
        """For a caller that is about to ask for many, and will not be here long."""
        if self._loaded is not None:
            return
        rows = self._using(lambda db: db.execute("SELECT key, revision, glance FROM glances").fetchall())
        self._loaded = {(key, revision): (glance,) for key, revision, glance in rows or ()}

    def get(self, ref: Ref) -> Glance | None:
        query, wanted = "SELECT glance FROM glances WHERE key = ? AND revision = ?", (ref.key, ref.revision)
        if self._loaded is None:
            row = self._using(lambda db: db.execute(query, wanted).fetchone())
        else:
            row = self._loaded.get(wanted)
        try:
            return _GLANCE.decode(row[0]) if row else None
        except (msgspec.DecodeError, TypeError, UnicodeDecodeError):
            return None

    def put(self, ref: Ref, glance: Glance) -> None:
        encoded = msgspec.json.encode(glance)
        self._unsaved[ref.key] = ref.key, ref.revision, encoded
        if self._loaded is not None:
            self._loaded[ref.key, ref.revision] = (encoded,)

    def save(self) -> None:
        rows, self._unsaved = list(self._unsaved.values()), {}
        if rows:
            self._using(
                lambda db: db.executemany("REPLACE INTO glances VALUES (?, ?, ?)", rows).connection.commit()
            )

    def keep_only(self, label: str, exists: Callable[[str], bool]) -> None:
        """Forget a store's other sessions: their titles should not outlive them here."""

        def prune(db: sqlite3.Connection) -> None:
            held = db.execute("SELECT key FROM glances WHERE key > ? AND key < ?", (f"{label}:", f"{label};"))
            with db:
                db.executemany(
                    "DELETE FROM glances WHERE key = ?", [row for row in held if not exists(row[0])]
                )

        self._using(prune)

    def forget(self, keys: list[str]) -> None:
        rows = [(key,) for key in keys]
        self._using(lambda db: db.executemany("DELETE FROM glances WHERE key = ?", rows).connection.commit())

    def close(self) -> None:
        self.save()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _using(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        if self._path is None:
            return None
        try:
            self._db = self._db or _connect(self._path)
            return work(self._db)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._disconnect()
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                return None
            try:
                for suffix in ("", "-journal", "-wal", "-shm"):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)
                self._db = _connect(self._path)
            except (sqlite3.Error, OSError):
                self._path = None
            return None


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=2)
    try:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA secure_delete = ON")  # a deleted session's title must not stay in the file
        db.execute("PRAGMA cache_size = -256")
        if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            # Not WAL: that maps a file into memory, and the process dies if the file is then cut short.
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
            db.executescript(f"DROP TABLE IF EXISTS glances; {_SCHEMA}; PRAGMA user_version = {_VERSION}")
    except sqlite3.Error:
        db.close()
        raise
    return db
