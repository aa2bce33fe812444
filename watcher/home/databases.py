"""Opening Segue's own SQLite files, each of which is private and states its version."""

import os
import sqlite3
from pathlib import Path


class OtherVersionError(sqlite3.DatabaseError):
    """The file was made by another version of Segue."""


def opened(path: Path | None, *, patience: float) -> sqlite3.Connection:
    """Whatever its version. With no path, the database is in memory."""
    if path and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path or ":memory:", timeout=patience)
    db.execute("PRAGMA secure_delete = ON")  # a deleted session's words must not stay in the file
    return db


def connect(path: Path | None, schema: str, version: int, *, patience: float) -> sqlite3.Connection:
    """`schema` makes a new file's tables and sets its version."""
    db = opened(path, patience=patience)
    try:
        found = db.execute("PRAGMA user_version").fetchone()[0]
        if found == 0:
            db.executescript(schema)
        elif found != version:
            raise OtherVersionError(f"its version is {found}, and this Segue has {version}")
    except BaseException:
        db.close()
        raise
    return db


def delete(path: Path) -> bool:
    """False if the file stays."""
    try:
        for suffix in ("", "-journal", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError:
        return False
    return True
