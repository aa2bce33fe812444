"""Which process has a session open, from the file that each one keeps in `sessions/`."""

import sys
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Glance, Owner, Ref
from converters.agents.kit import listing, owners
from converters.support import files, jsonl, namespaces, processes

_START_UP = 60  # seconds that may pass between a process starting and its noting the time
_HOSTS = {"claude-vscode": "VS Code", "claude-desktop": "the Claude app"}  # by entry point


class _PidFile(Struct, rename="camel"):
    pid: int
    session_id: str = ""
    status: Any = None
    proc_start: Any = None
    started_at: float = 0
    pid_domain: str = ""
    entrypoint: Any = None
    job_id: Any = None  # of a background session


class _Worker(Struct, rename="camel"):
    session_id: str = ""


class _Roster(Struct, rename="camel"):
    """The background sessions that the supervisor keeps running."""

    supervisor_pid: int = 0
    workers: dict[str, _Worker] = {}


def owner(ref: Ref, glance: Glance) -> Owner | None:
    folder = ref.store.root / "sessions"
    if not folder.is_dir() and glance.ending == "open":  # older releases keep no such files
        running = (process for process in processes.running("claude") if process.name.startswith("claude"))
        return owners.first_alive(owners.search(ref, glance, running))
    notes = [_note(entry.path) for entry in listing.entries(folder) if entry.name.endswith(".json")]
    if live := [found for note in notes if note and note.session_id == ref.id and (found := _alive(note))]:
        return owners.only(live)
    if supervisor := _supervisor(ref):
        return supervisor
    starting = owners.starting_on(ref, glance, "claude", "claude-code")
    moved_on = starting and any(note and note.pid == starting.pid for note in notes)
    return None if moved_on else starting


def _supervisor(ref: Ref) -> Owner | None:
    """It starts a dead worker again after some seconds, and owns the session meanwhile."""
    roster = (
        jsonl.intact(files.read_small(ref.store.root / "daemon/roster.json") or b"", _Roster) or _Roster()
    )
    pid = roster.supervisor_pid
    for job, worker in roster.workers.items():
        if worker.session_id == ref.id and (identity := processes.identity(pid)):
            if any(process.pid == pid for process in processes.running("claude")):
                return Owner(pid, identity, sole=True, stop_with=_stopping(job))
    return None


def _stopping(job: object) -> tuple[str, ...]:
    return ("stop", str(job)) if job else ()


def _note(path: str) -> _PidFile | None:
    """Every note is read at every look, and nearly all need no mending."""
    return jsonl.intact(files.read_small(path) or b"", _PidFile) or jsonl.document(Path(path), _PidFile)


def _alive(note: _PidFile) -> Owner | None:
    """A killed process leaves its file behind, and its pid may be given out again."""
    activity = note.status if note.status in ("busy", "waiting", "idle") else None
    if _is_elsewhere(note.pid_domain):
        found = owners.in_container("claude", str(note.proc_start or ""), note.started_at / 1000)
        return found if found is None or found.unknown else replace(found, activity=activity)
    identity, host = processes.identity(note.pid), _HOSTS.get(str(note.entrypoint), "")
    if sys.platform == "linux" and note.proc_start:
        same = identity == str(note.proc_start)
    else:
        started = processes.started(note.pid)
        same = started is not None and -owners.SLACK < note.started_at / 1000 - started < _START_UP
    if not (identity and same):
        return None
    return Owner(note.pid, identity, not host, activity, host=host, stop_with=_stopping(note.job_id))


def _is_elsewhere(domain: str) -> bool:
    """On Linux, 2.1.358 writes `linux:MACHINE:pid:[NAMESPACE]`."""
    if sys.platform == "linux" and domain.startswith("linux:"):
        return not domain.endswith(f"{namespaces.machine_id()}:pid:[{namespaces.own()}]")
    return domain.partition(":")[0] in {"linux", "darwin", "win32"} - {sys.platform}
