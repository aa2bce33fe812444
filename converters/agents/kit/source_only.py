"""What the agents share that Segue only reads, and whose processes it does not know."""

import heapq
import os
from collections.abc import Iterable
from pathlib import Path

from converters.agents.kit.owners import SLACK, UNKNOWN
from converters.agents.records import Glance, Owner, Ref

_WATCHED = 6  # folders of a store; each watch costs one of the system's few inotify instances


def owner(ref: Ref, _glance: Glance) -> Owner | None:
    """Nothing says which process has the session. Only a restart of the machine proves that none does."""
    import psutil

    return None if ref.modified < psutil.boot_time() - SLACK else UNKNOWN


def most_recent(folders: Iterable[str], sign: str = "") -> list[Path]:
    """The few folders worth watching, by when the entry `sign` in each changed. Scans cover the rest."""

    def changed(folder: str) -> float:
        for path in (f"{folder}/{sign}", folder):
            try:
                return os.stat(path).st_mtime  # noqa: PTH116 (hundreds at a time)
            except OSError:
                continue
        return 0

    return [Path(folder) for folder in heapq.nlargest(_WATCHED, folders, key=changed)]
