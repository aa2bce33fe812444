"""Which session the agent that a run started has now. Without proof, the answer is none."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from converters.agents.contract import Owner, Ref, Store
from converters.agents.kit.unattended import OUTPUT, among
from converters.support import files, processes
from converters.support.paths import same_folder
from watcher.hooks import hook_reports
from watcher.run.rivals import Rivals
from watcher.sessions import evidence
from watcher.sessions.state import Status, judge
from watcher.settings.catalog import Catalog

_CLOCK = 1  # seconds by which an agent may round a time down
_ANNOUNCED_IN = 1 << 16  # bytes


def agents_processes(pid: int) -> list[int]:
    """A launcher and the agent below it, outermost first. Agents run commands in process groups of their own."""
    try:
        below = psutil.Process(pid).children(recursive=True)
        if sys.platform == "win32":
            return [pid, *(child.pid for child in below)]
        group = os.getpgid(pid)
    except (psutil.Error, OSError):
        return []
    found = [pid]
    for child in below:
        with suppress(OSError):
            if os.getpgid(child.pid) == group:
                found.append(child.pid)
    return found


class OwnSession:
    """For one process. `named` is the session that it was told to open, or to make."""

    def __init__(
        self,
        catalog: Catalog,
        store: Store,
        pid: int,
        named: str | None,
        cwd: str,
        notes: Path,
        started: float,
    ) -> None:
        self._catalog, self._store, self._agent = catalog, store, catalog.agent(store.agent)
        self._way = self._agent.unattended() if self._agent.unattended else None
        self._pid, self._named, self._cwd, self._notes, self._started = pid, named, cwd, notes, started
        self._refs: dict[str, Ref] = {}
        self._ever_held = False
        self._latest: Status | None = None
        self._rivals = Rivals(self._agent.program, cwd) if self._way and self._way.by_elimination else None
        self.pids = [pid]
        self.ids = [named] if named else []  # the last that it was known to have
        self.sure = False  # whether it has them still
        self.doubted = False  # a session in its folder could have been its own, or another process's

    def watch_rivals(self) -> None:
        """To be called more often than an agent could start, work and end."""
        if self._rivals:
            self._rivals.look(lambda: agents_processes(self._pid))

    def look(self, *, alive: bool) -> Status | None:
        """Of several in one process, one that is at work, or else the last to change."""
        if alive:
            self.pids = agents_processes(self._pid) or self.pids
        self._identify()
        identity = processes.identity(self._pid) if alive else None
        owner = Owner(self._pid, identity, sole=True) if identity else None
        statuses = [self._status(ref, owner) for ref in map(self._ref, self.ids) if ref]
        spoken = (status for status in statuses if status.glance.ending != "empty")
        found = max(spoken, key=lambda status: (status.active, status.updated_at), default=None)
        if found and self._latest and found.key != self._latest.key and not found.active:
            if found.updated_at < self._latest.updated_at:
                return None  # the person has worked in another since it ended
        self._latest = found or self._latest
        return found

    def again(self, status: Status, *, alive: bool) -> Status | None:
        """One of its sessions. Once the process has ended, another may have opened that."""
        ref, identity = self._ref(status.ref.id), processes.identity(self._pid) if alive else None
        owner = (
            Owner(self._pid, identity, sole=self.sure)
            if identity
            else evidence.owner_of(status, self._catalog)
        )
        counts = identity or (owner and (owner.sole or owner.unknown))
        return self._status(ref, owner if counts else None) if ref else None

    def is_news(self, status: Status) -> bool:
        """An ending from before this process is not its doing."""
        return status.updated_at > self._started - _CLOCK

    def _identify(self) -> None:
        found = self._proven()
        self._ever_held |= bool(found)
        if not self._ever_held or (self._rivals and not found):
            found = self._deduced()
        self.ids, self.sure = found or self.ids, bool(found)

    def _proven(self) -> list[str]:
        """The outermost process counts, since an agent may start another as a tool."""
        for pid in self.pids:
            held = self._way.held(self._store, pid, self._notes) if self._way and self._way.held else ()
            if found := list(held) or self._reported(pid):
                return found
        return self._announced()

    def _reported(self, pid: int) -> list[str]:
        installed = hook_reports.installed(self._agent, self._store)
        if installed is None or not self._rivals:  # the others' own notes are the better proof
            return []
        folder = installed[1]
        names = [name for name in hook_reports.names(folder) if name[1] == pid and name[0] != "-"]
        reports = filter(None, (hook_reports.read(folder, *name) for name in names))
        return [r.session for r in reports if r.event != "closed" and r.at > self._started - _CLOCK]

    def _announced(self) -> list[str]:
        if not (self._way and self._way.announces and (self._notes / OUTPUT).is_file()):
            return []
        with (self._notes / OUTPUT).open("rb") as file:
            text = file.read(_ANNOUNCED_IN).decode(errors="replace")
        return re.findall(self._way.announces, text, re.MULTILINE)[:1]

    def _deduced(self) -> list[str]:
        """With no note from the agent: the session that it was given, or one that nobody else could have written."""
        named = [self._named] if self._named else []
        if not (self._rivals and self._way):
            return named
        self.watch_rivals()
        written = [ref for ref in self._catalog.sessions(self._store) or () if ref.modified > self._started]
        self._refs |= {ref.id: ref for ref in written}
        for ref in sorted(written, key=lambda ref: -ref.modified):
            rivals = self._rivals.since(ref.modified)
            taken = any(word.rpartition("=")[2] == ref.id for argv in rivals for word in argv)
            if ref.id == self._named:
                # A rival that resumes by a number or a name may have taken it too, since a `/clear`.
                return [] if taken or any(self._may_resume(argv, written) for argv in rivals) else named
            if taken:
                continue
            status = self._status(ref, None)
            elsewhere = status.cwd and not same_folder(os.path.realpath(status.cwd), self._cwd)
            if elsewhere or status.glance.ending in ("empty", "ready") or not self.is_news(status):
                continue
            if not self._rivals.since(status.updated_at, anywhere=not status.cwd):
                self._named = None  # it has moved on
                return [ref.id]
            self.doubted |= status.state == "interrupted" and status.glance.ending == "stopped"
            break
        return named if not self._ever_held else []

    def _may_resume(self, argv: tuple[str, ...], written: list[Ref]) -> bool:
        options = self._way.resume_options if self._way else frozenset()
        values = {word.rpartition("=")[2] for word in argv}
        return bool(among(argv, options)) and values.isdisjoint(ref.id for ref in written)

    def _ref(self, session_id: str) -> Ref | None:
        if known := self._refs.get(session_id):
            return evidence.refreshed(known, self._agent)
        # By a whole id, an agent may answer with the first session of that conversation.
        found = self._catalog.sessions(self._store, session_id) or []
        ref = next((ref for ref in found if ref.id == session_id), found[0] if len(found) == 1 else None)
        if ref:
            self._refs[session_id] = ref
        return ref

    def _status(self, ref: Ref, owner: Owner | None) -> Status:
        """Its owner is known here, and no search may put another process in its place."""
        now = time.time()
        with files.reading(ref.path):
            glance = evidence.masked_glance(ref, self._agent)
        if self._way:
            for pid in self.pids:
                glance = self._way.amended(glance, ref.id, pid, self._notes)
        return judge(ref, glance, owner, now, float("inf"))
