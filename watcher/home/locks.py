"""The locks in Segue's state folder, by name."""

import sqlite3
from contextlib import AbstractContextManager, closing

from converters.support.locks import BusyError as BusyError
from converters.support.locks import lock
from watcher.home import paths

_PATIENCE = 300  # seconds


def acquire(name: str, seconds: float) -> sqlite3.Connection:
    return lock(paths.state_folder() / f"{name}.lock", seconds)


def exclusively(name: str, seconds: float = _PATIENCE) -> AbstractContextManager[object]:
    """Wait for any other Segue that holds this name."""
    return closing(acquire(name, seconds))
