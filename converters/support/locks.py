"""Taking turns with other Segue processes. SQLite's lock serves: importing filelock takes about 40 ms."""

import sqlite3
from pathlib import Path

from converters.errors import SegueError
from converters.support import files


class BusyError(SegueError):
    """Another Segue holds the lock."""


def lock(path: Path, seconds: float, doing: str = "busy with this") -> sqlite3.Connection:
    """Closing the result releases the lock, and so does the end of the process."""
    with files.private_folder(path.parent):
        db = None
        try:
            db = sqlite3.connect(path, timeout=seconds, isolation_level=None, check_same_thread=False)
            db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if db:
                db.close()
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise BusyError(f"Another Segue is {doing}.", "Try again when it is done.") from error
            raise SegueError(f"Cannot lock {path}: {error}.", "Check that folder, then try again.") from error
    return db
