"""Which process may have a session open. OpenCode keeps no lock or pid file, and one process can hold many."""

import os
import sys
from pathlib import Path

from converters.agents.contract import Glance, Owner, Ref
from converters.agents.opencode.store import database_of
from converters.support import processes
from converters.support.paths import same_folder

_SERVERS = ("serve", "web", "acp")  # these work in any folder
_ERRANDS = frozenset("attach auth db debug export import mcp models providers session stats upgrade".split())
_SLACK = 2  # seconds by which a process's start may be misjudged


def owner(ref: Ref, glance: Glance) -> Owner | None:
    found = _candidates(ref, glance, "opencode") or _candidates(ref, glance, "OpenCode")  # the desktop app
    for process in sorted(found, key=lambda process: (not _names(process, ref), -process.started)):
        sole = len(found) == 1 and process.argv[1:2] == ("run",) and _names(process, ref)
        if live := processes.as_owner(process, sole=sole):
            return live
    return None


def _candidates(ref: Ref, glance: Glance, name: str) -> list[processes.Running]:
    # Opening a session does not take up its turn, so a turn belongs only to a process that is older.
    began = glance.updated_at if glance.ending in ("open", "waiting", "stopped") else None
    return [
        process
        for process in processes.running(name)
        if process.name.lstrip(".").startswith(name)
        and (began is None or process.started < began + _SLACK)
        and _reaches(process, ref, glance)
    ]


def _names(process: processes.Running, ref: Ref) -> bool:
    return any(word.rpartition("=")[2] == ref.id for word in process.argv)


def _reaches(process: processes.Running, ref: Ref, glance: Glance) -> bool:
    command = process.argv[1] if len(process.argv) > 1 else ""
    if command in _ERRANDS:
        return False
    if command in _SERVERS or process.name.startswith("OpenCode"):
        # Only on Linux is the list of a process's open files dependable.
        return sys.platform != "linux" or processes.has_open(process.pid, database_of(ref.store))
    if _names(process, ref) or process.cwd is None or processes.works_in(process, glance.cwd):
        return True
    # The picker offers every session of the repository.
    return (
        command != "run"
        and bool(glance.cwd)
        and same_folder(_checkout(process.cwd), _checkout(glance.cwd or ""))
    )


def _checkout(folder: str) -> str | None:
    path = Path(folder)
    return next((str(above) for above in (path, *path.parents) if os.path.lexists(above / ".git")), None)
