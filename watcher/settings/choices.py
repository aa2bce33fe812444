"""`auto off` and ignores that the settings file could not take yet. They are in force until it does.

Each waits in a file of its own. Earlier releases kept them in the records.
"""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from converters.errors import SegueError
from converters.support import files
from watcher.home import paths
from watcher.home.records import Records

AUTO_OFF, PROJECT, AGENT = "auto-off", "ignored-project:", "ignored-agent:"
_PREFIX = "choice-"


def _file(choice: str) -> Path:
    return paths.data_folder() / f"{_PREFIX}{zlib.crc32(choice.encode()):08x}"


def waiting_files() -> list[str]:
    return sorted(
        entry.path for entry in files.entries(paths.data_folder()) if entry.name.startswith(_PREFIX)
    )


def _recorded() -> list[str]:
    with suppress(SegueError):  # damaged records are set aside later, with the rows that can be read
        return list(Records().remembered().choices)
    return []


def waiting() -> list[str]:
    held = [(files.read_small(path) or b"").decode(errors="replace") or AUTO_OFF for path in waiting_files()]
    return sorted({*held, *_recorded()})


def hold(choice: str) -> None:
    """The file for AUTO_OFF is empty, so that a full disk has room for it."""
    if not _file(choice).exists():
        files.publish(_file(choice), [] if choice == AUTO_OFF else [choice.encode()], overwrite=True)


def release(choices: Iterable[str]) -> None:
    for choice in choices:
        if choice in _recorded():
            Records().forget_choice(choice)
        files.delete(_file(choice))
