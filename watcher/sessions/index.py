"""A cache of glances. It may be deleted or damaged at any time, and then fills again."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from converters.agents.contract import Glance, Ref
from watcher.home import databases

T = TypeVar("T")

_VERSION = 6  # raise it whenever a probe learns something, so that old glances are taken again
# Not WAL: that maps a file into memory, and the process dies if the file is then cut short.
_SCHEMA = f"""
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS glances (key TEXT PRIMARY KEY, revision TEXT, glance BLOB) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
"""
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
            with suppress(sqlite3.Error, OSError):
                if databases.delete(self._path):
                    self._db = _connect(self._path)
            if self._db is None:
                self._path = None
            return None


def _connect(path: Path) -> sqlite3.Connection:
    db = databases.connect(path, _SCHEMA, _VERSION, patience=2)
    db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -256")
    return db
