"""Which process has a session open, from the two notes that an interactive one keeps."""

import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from converters.agents.contract import Glance, Owner, Ref
from converters.agents.kit import listing, owners
from converters.agents.qwen import settings
from converters.support import jsonl, namespaces, processes


class _Registration(Struct, rename="camel"):
    """In `sessions/`. The file also holds a token, which is never decoded."""

    pid: int
    session_id: str = ""
    proc_start: Any = None
    started_at: float = 0  # milliseconds
    pid_ns: int | None = None  # on Linux


class _Runtime(Struct):
    """Beside the transcript. It outlives its process."""

    pid: int
    started_at: float = 0


def owner(ref: Ref, glance: Glance) -> Owner | None:
    notes = [
        e for e in listing.entries(settings.home(ref.store.env) / "sessions") if e.name.endswith(".json")
    ]
    entries = [entry for note in notes if (entry := jsonl.document(Path(note), _Registration))]
    elsewhere = [entry for entry in entries if entry.pid_ns not in (None, namespaces.own())]
    for entry in elsewhere:
        ticks = str(entry.proc_start).rpartition(":")[2]
        if entry.session_id == ref.id and (
            found := owners.in_container("qwen", ticks, entry.started_at / 1000)
        ):
            return found
    live = {
        entry.pid: (entry.session_id, identity)
        for entry in entries
        if entry not in elsewhere
        and (identity := _alive(entry.pid, entry.started_at / 1000, entry.proc_start))
    }
    noted = [Owner(pid, identity, True) for pid, (held, identity) in live.items() if held == ref.id]
    runtime = jsonl.document(ref.path.with_suffix(".runtime.json"), _Runtime)
    if runtime and runtime.pid not in live and (identity := _alive(runtime.pid, runtime.started_at)):
        noted.append(Owner(runtime.pid, identity))
    if noted := [own for own in noted if owners.could_have_begun(processes.started(own.pid), ref, glance)]:
        return owners.only(noted)

    def reaches(process: processes.Running) -> bool:  # a headless run leaves neither note
        checkout = (glance.cwd or "").replace("\\", "/").partition("/.qwen/worktrees/")[0]
        near = owners.works_in(process, glance.cwd) or owners.works_in(process, checkout)
        return near and owners.started_by(process.started, ref.modified)

    unnoted = (process for process in processes.runs_of("qwen", "qwen-code") if process.pid not in live)
    return owners.first_alive(owners.search(ref, glance, unnoted, reaches))


def signed_off(ref: Ref) -> bool:
    """Whether the interface that last had the session took its entry away, as it does unless killed."""
    runtime = jsonl.document(ref.path.with_suffix(".runtime.json"), _Runtime)
    folder = settings.home(ref.store.env) / "sessions"
    return runtime is not None and folder.is_dir() and not (folder / f"{runtime.pid}.json").exists()


def _alive(pid: int, noted_at: float, proc_start: object = None) -> str | None:
    """The identity of the process that wrote a note. One that was given its pid since started after the note."""
    identity = processes.identity(pid)
    if sys.platform == "linux" and isinstance(proc_start, str):
        if identity != proc_start.rpartition(":")[2]:  # after the boot's id
            return None
    return identity if identity and owners.started_by(processes.started(pid), noted_at) else None
