"""Which live process has a session open, where the agent leaves no proof of it."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from converters.agents.records import Glance, Owner, Ref
from converters.support import namespaces, processes
from converters.support.paths import same_folder
from converters.support.processes import Running

UNKNOWN = Owner(0, "", unknown=True)
SLACK = 2  # seconds by which a process's start may be misjudged
_PLACING = 30  # seconds; a placement that changed later than this has been opened


def started_by(started: float | None, moment: float) -> bool:
    return started is not None and started < moment + SLACK


def could_have_begun(started: float | None, ref: Ref, glance: Glance) -> bool:
    """Opening a session does not take up its unfinished turn, which so belongs only to an older process."""
    return glance.ending in ("ready", "finished", "empty") or started_by(started, _ended(ref, glance))


def _ended(ref: Ref, glance: Glance) -> float:
    return glance.updated_at or ref.modified


def names(process: Running, ref: Ref) -> bool:
    return any(word.rpartition("=")[2] == ref.id for word in process.argv[1:])


def works_in(process: Running, folder: str | None) -> bool:
    """One of the person's processes whose folder cannot be asked may be anywhere."""
    if process.cwd is None:
        return not process.foreign
    if not folder or "\0" in folder:
        return False
    # Agents record a folder whose name is not UTF-8 with replacement characters.
    spellings = (process.cwd, os.fsencode(process.cwd).decode(errors="replace"))
    if any(same_folder(spelling, folder) for spelling in spellings):
        return True
    # Recorded through a link. The folder itself is never asked, since a dead mount would hang the watcher.
    return same_folder(processes.variables(process.pid, ["PWD"]).get("PWD"), folder)


def search(
    ref: Ref, glance: Glance, running: Iterable[Running], reaches: Callable[[Running], bool] | None = None
) -> list[Running]:
    """Those of an agent's processes that may have the session: the ones started on it, then the newest.

    `reaches` tells whether any other could have opened it. By default, one in the session's folder could.
    """
    placed = _ended(ref, glance)
    untouched = glance.ending == "ready" and ref.modified < placed + _PLACING
    named, others = [], []
    for process in sorted(running, key=lambda process: -process.started):
        if not could_have_begun(process.started, ref, glance):
            continue
        if names(process, ref):
            named.append(process)
        elif untouched and process.started < placed - SLACK:
            continue  # it was there before the placement, as the source often is
        elif reaches(process) if reaches else works_in(process, glance.cwd):
            others.append(process)
    return named + others


def first_alive(found: Iterable[Running], *, sole: bool = False) -> Owner | None:
    for process in found:
        if identity := processes.identity(process.pid):
            return Owner(process.pid, identity, sole)
    return None


def only(owners: Sequence[Owner]) -> Owner | None:
    """No agent keeps a second process out of a session, and then neither speaks for it."""
    if len(owners) > 1:
        first = min(owners, key=lambda owner: owner.unknown)
        return Owner(first.pid, first.identity, unknown=first.unknown)
    return owners[0] if owners else None


def may_go_on(glance: Glance) -> bool:
    """Whether a live owner could take the session further with nobody asking."""
    return glance.ending in ("open", "waiting") or (glance.ending == "stopped" and glance.wakes)


def unchecked(ref: Ref, glance: Glance, running: Iterable[Running], path: Path) -> Owner | None:
    """UNKNOWN if one of the processes may have the file open after all, though none was seen to."""
    if may_go_on(glance):
        for process in running:
            if not process.foreign and could_have_begun(process.started, ref, glance):
                if processes.has_open(process.pid, path) is None:
                    return UNKNOWN
    return None


def in_container(word: str, ticks: str, noted_at: float) -> Owner | None:
    """For a note whose pid means nothing here. A Linux host sees the process under another, with the same start."""
    for process in processes.running(word):
        if ticks and processes.identity(process.pid) == ticks:
            return Owner(process.pid, ticks)
    return None if namespaces.would_be_seen(ticks, noted_at) else UNKNOWN


def starting_on(ref: Ref, glance: Glance, command: str, package: str) -> Owner | None:
    """A process that was told to open the session, and has left no lock yet: it may be asking for trust."""
    if glance.ending not in ("ready", "finished"):
        return None
    return first_alive(process for process in processes.runs_of(command, package) if names(process, ref))


def running_a_tool(running: Iterable[Running], glance: Glance, variable: str, value: str) -> list[Running]:
    """Some agents name the session to their tools, which proves whose it is."""
    return [p for p in running if glance.tool_running and value in processes.values_below(p.pid, variable)]
