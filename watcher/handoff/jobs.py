"""The commands that a source left running in the background: which of them live, and keeping them alive."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Owner
from converters.errors import SegueError
from converters.handshake.background import Fate
from converters.handshake.facts import named_jobs
from converters.ir import Session, Shell, ToolCall, ToolResult
from converters.support import processes, terminals
from converters.support.paths import inside, same_folder
from converters.text import one_line
from watcher.handoff import conversations
from watcher.handoff.context import Context
from watcher.handoff.steps import Draft
from watcher.home import journal
from watcher.sessions.state import Status

if TYPE_CHECKING:
    from psutil import Process

_FLUSH = 0.5  # seconds after its last write in which an agent may have more to write
_SLACK = 2  # seconds by which a process's start may be misjudged
_DYING = 2  # seconds in which what cannot outlive its agent usually follows it
_BUDGET = 200_000  # tokens of history in which to look for jobs
_SAID = {"running": "still runs", "ended": "has ended", "unknown": "may still run"}


class Fates:
    """Of a source's jobs, as they will be once its agent is closed if it is `closing`. It looks only once.

    That goes for one just closed too, whose launcher may linger and look like an owner.
    """

    def __init__(self, context: Context, source: Status, *, closing: bool = False) -> None:
        self._context, self._source, self._closing = context, source, closing

    def __call__(self, call: ToolCall, result: ToolResult) -> Fate:
        action, held = call.action, self._owner is not None and not self._closing
        let_go = isinstance(action, Shell) and not action.background  # by its shell, as with `&`
        if isinstance(action, Shell):
            command = _squeezed(action.command)
            if any(output in result.text for _, output in self._lasting if output):
                return "running"
            if any(
                command in line or (let_go and line in command)
                for line, output in self._lasting
                if not output
            ):
                return "running" if let_go or held else "unknown"  # it may end at its next line of output
        # Not being found proves little: a command may have become another.
        return "unknown" if let_go or held else "ended"

    @cached_property
    def _owner(self) -> Owner | None:
        return self._context.owner(self._source)

    @cached_property
    def _lasting(self) -> list[tuple[str, str]]:
        """The command line of each process that may be a job, and the name of an agent's file for its output."""
        import psutil

        source, catalog = self._source, self._context.catalog
        doomed = _parted(self._context, source, self._owner)[1] if self._closing and self._owner else []
        patterns = [catalog.agent(agent).job_output for agent in catalog.ids]
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process not in doomed and len(argv := process.cmdline()) > 1:
                    output, cwd = _output(process, patterns), process.cwd()
                    if output or same_folder(cwd, source.cwd) or inside(cwd, source.cwd):
                        found.append((_squeezed("".join(argv)), output))
        return found


def _squeezed(command: str) -> str:
    """The same however a shell was told to run it."""
    return re.sub(r"""[\s'"\\]""", "", command)


def _output(process: "Process", patterns: list[str]) -> str:
    """Only a job with a file and a session of its own can do without its agent and its terminal."""
    import psutil

    with suppress(psutil.Error, OSError):
        if sys.platform != "win32" and os.getsid(process.pid) == process.pid:
            opened = (PurePath(file.path) for file in process.open_files())
            return next((path.name for path in opened if any(map(path.match, filter(None, patterns)))), "")
    return ""


def _parted(context: Context, source: Status, owner: Owner) -> "tuple[list[Process], list[Process]]":
    """The jobs that can outlive an owner, and every process below it that is no part of one."""
    import psutil

    pattern = "" if owner.stop_with else context.catalog.agent(source.label).job_output
    with suppress(psutil.Error, OSError):
        below = psutil.Process(owner.pid).children(recursive=True)
        jobs = [process for process in below if _output(process, [pattern])]
        if source.glance.tool_running:  # the command that the turn awaits looks like a job, and is none
            jobs = [job for job in jobs if job.create_time() < source.updated_at - _SLACK]
        parts = {part for job in jobs for part in job.children(recursive=True)}
        jobs = [job for job in jobs if job not in parts]
        return jobs, [process for process in below if process not in parts and process not in jobs]
    return [], []


@contextmanager
def spared(context: Context, source: Status, owner: Owner) -> Iterator[bool]:
    """Around the closing of an agent. It gives whether the agent has been killed already, for its jobs' sake."""
    jobs, rest = _parted(context, source, owner)
    yield bool(jobs) and _kill(context, source, owner, jobs[0], rest)
    deadline = time.monotonic() + _DYING
    while time.monotonic() < deadline and any(processes.identity(process.pid) for process in rest):
        time.sleep(0.05)


def _kill(context: Context, source: Status, owner: Owner, job: "Process", rest: "list[Process]") -> bool:
    """Asked to go, the agent would end its jobs. So Segue tidies up in its place."""
    import psutil

    time.sleep(min(max(context.again(source).ref.modified + _FLUSH - time.time(), 0), _FLUSH))
    killed = False
    with suppress(psutil.Error):
        if processes.identity(owner.pid) == owner.identity and (agent := job.parent()):
            if agent.pid == owner.pid or agent in rest:  # the owner may be a wrapper
                if not context.child and (device := processes.terminal(agent.pid)):
                    terminals.put_right(device)  # first, since the shell sets modes of its own at once
                agent.kill()
                killed = True
    for process in rest if killed else ():  # its MCP servers, say
        with suppress(psutil.Error):
            process.terminate()
    return killed


def went_otherwise(context: Context, closed: Status, draft: Draft) -> bool:
    """Whether closing the source did to its jobs what the handshake did not foresee."""
    return named_jobs(draft.session, draft.request.occasion.fates) != named_jobs(
        draft.session, Fates(context, closed, closing=True)
    )


def record(context: Context, source: Status, session: Session | None = None, *, closed: bool) -> None:
    """For the report, once the source has been closed or left. `session` spares reading it."""
    with suppress(SegueError):
        agent = context.catalog.agent(source.label)
        session = session or pipeline.read(source.ref, agent, pipeline.keep_for(_BUDGET))
        if jobs := named_jobs(session, Fates(context, source, closing=closed)):
            jobs = conversations.masked(context, source, jobs)
            said = (f"`{one_line(name, 80)}` {_SAID[fate]}" for name, fate in jobs)
            entry = journal.about(source, "jobs", context.lineage.task(source.key), time.time())
            journal.add(replace(entry, detail=f"In the background: {'; '.join(said)}."))
