"""Where Segue keeps its own files."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from converters.errors import SegueError
from converters.support import files

_LOCK_PATIENCE = 300  # seconds


def settings_file() -> Path:
    return platformdirs.user_config_path("segue", appauthor=False) / "settings.toml"


def data_folder() -> Path:
    """What cannot be made again: the record of handoffs, briefs and patches."""
    return platformdirs.user_data_path("segue", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("segue", appauthor=False)


def index_file() -> Path:
    return platformdirs.user_cache_path("segue", appauthor=False) / "index.sqlite"


def brief_file(handoff_id: str) -> Path:
    """In a folder of its own, which is all that a target need be shown."""
    return data_folder() / "briefs" / handoff_id / "brief.md"


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """Wait for any other Segue that holds this name. SQLite's lock serves: filelock would double start-up."""
    import sqlite3

    path = state_folder() / f"{name}.lock"
    with files.private_folder(path.parent):
        try:
            db = sqlite3.connect(path, timeout=_LOCK_PATIENCE, isolation_level=None)
            db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise SegueError(f"Cannot lock {path}: {error}.", "Check that folder, then try again.") from error
    with closing(db):
        yield
