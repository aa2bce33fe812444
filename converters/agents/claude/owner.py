"""Which process has a session open, from the file that each one keeps in `sessions/`."""

import sys
from typing import Any

from msgspec import Struct

from converters.agents.contract import Glance, Owner, Ref
from converters.support import files, jsonl, processes
from converters.support.paths import same_folder

_START_UP = 60  # seconds that may pass between a process starting and its noting the time


class _PidFile(Struct, rename="camel"):
    pid: int
    session_id: str = ""
    status: Any = None
    proc_start: Any = None
    started_at: float = 0
    pid_domain: str = ""


def owner(ref: Ref, glance: Glance) -> Owner | None:
    folder = ref.store.root / "sessions"
    if not folder.is_dir():
        return _by_folder(ref, glance) if glance.ending == "open" else None
    notes = [
        jsonl.document(folder / e.name, _PidFile) for e in files.entries(folder) if e.name.endswith(".json")
    ]
    owners = [found for note in notes if note and note.session_id == ref.id and (found := _alive(note))]
    if len(owners) > 1:  # a second resume only warns
        return Owner(owners[0].pid, owners[0].identity)
    return owners[0] if owners else None


def _alive(note: _PidFile) -> Owner | None:
    """A killed process leaves its file behind, and its pid may be given out again."""
    activity = note.status if note.status in ("busy", "waiting", "idle") else None
    identity = processes.identity(note.pid)
    if sys.platform == "linux" and note.proc_start:
        if identity == str(note.proc_start):
            return Owner(note.pid, identity, True, activity)
        # In a container that shares this store, the process has another pid, but the same start.
        for process in processes.running("claude") if note.pid_domain else ():
            if (identity := processes.identity(process.pid)) == str(note.proc_start):
                return Owner(process.pid, identity, False, activity)
        return None
    started = processes.started(note.pid)
    if identity and started and -2 < note.started_at / 1000 - started < _START_UP:
        return Owner(note.pid, identity, True, activity)
    return None


def _by_folder(ref: Ref, glance: Glance) -> Owner | None:
    """Older releases keep no such files."""
    for process in processes.running("claude"):
        if process.name.startswith("claude") and same_folder(process.cwd, glance.cwd):
            if process.started < ref.modified + 2 and (identity := processes.identity(process.pid)):
                return Owner(process.pid, identity)
    return None
