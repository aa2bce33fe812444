"""What a session's process was started with. It is noted while the process lives, and recalled afterwards."""

import shlex
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from converters.agents.contract import Agent
from converters.agents.records import Guard, Options
from converters.errors import SegueError
from converters.support import files, processes
from watcher.home import journal
from watcher.sessions.state import Status

_SANDBOXES = frozenset("bwrap firejail nsjail minijail0 sandbox-exec srt landrun nono docker podman".split())


class Started(Struct, frozen=True):
    options: Options = ()
    guards: tuple[Guard, ...] = ()


def sandbox_in(argv: tuple[str, ...]) -> tuple[Guard, ...]:
    """The one that a command would run its agent in."""
    name = Path(argv[0]).stem if argv else ""
    return (Guard("outer", "", f"the {name} sandbox around it"),) if name in _SANDBOXES else ()


def observed(agent: Agent, status: Status, argv: tuple[str, ...] = ()) -> Started | None:
    """None unless `argv` is given, or a process is proven to be the session's alone."""
    way = agent.unattended().restraints if agent.unattended else None
    guards, words = sandbox_in(argv), list(argv)
    if status.owner and status.owner.sole:
        import psutil

        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid := status.owner.pid)
            words = words or process.cmdline()
            names = [word[1:-1] for word in way().options.split() if word[0] == "$"] if way else []
            words[1:1] = [f"${name}={text}" for name, text in processes.variables(pid, names).items()]
            around = set(process.parents()) - {psutil.Process(), *psutil.Process().parents()}
            guards = next(filter(None, (guards, *(sandbox_in((p.name(),)) for p in around))), _confined(pid))
    return Started(given_in(agent, words), guards) if words else None


def given_in(agent: Agent, argv: list[str]) -> Options:
    way = agent.unattended().restraints if agent.unattended else None
    if argv[:2] == ["/bin/sh", "-c"]:  # a headless turn, and then the interface
        argv = shlex.split(argv[2].rpartition(" && exec ")[2])
    return way().among(argv[1:]) if way else ()


def _confined(pid: int) -> tuple[Guard, ...]:
    """On Linux, a sandbox that left no process of its own still shows in the namespaces, or the privileges."""

    def marks(folder: str) -> tuple[object, ...]:
        privileges = b"NoNewPrivs:\t1" in (files.read_small(f"{folder}/status") or b"")
        return privileges, *(Path(folder, "ns", name).readlink() for name in ("net", "pid", "user"))

    with suppress(OSError):
        its, own = marks(f"/proc/{pid}"), marks("/proc/self")
        if its[1:] != own[1:] or (its[0] and not own[0]):
            return (Guard("outer", "", "the sandbox or container around it"),)
    return ()


def recalled(task: str, session: str) -> Started:
    with suppress(SegueError, msgspec.DecodeError):
        for entry in reversed(journal.entries(task=task, kind="started-with", inner=True)):
            if entry.session == session:
                return msgspec.json.decode(entry.detail, type=Started)
    return Started()


def note(task: str, session: str, seen: Started) -> None:
    if seen != recalled(task, session):
        detail = msgspec.json.encode(seen).decode()
        with suppress(SegueError, UnicodeError):  # whoever goes on to write a record will tell of the trouble
            journal.add(
                journal.Entry(
                    kind="started-with", at=time.time(), task=task, session=session, mark="", detail=detail
                )
            )
