"""Ending a source's process, once the person has asked for it."""

import os
import shlex
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from converters.agents.contract import Owner
from converters.errors import SegueError
from converters.support import processes, programs
from watcher.handoff import environments, jobs
from watcher.handoff.context import Context
from watcher.handoff.steps import NOBODY, Witness
from watcher.sessions import terminal
from watcher.sessions.state import Status

_PATIENCE = 5 if sys.platform == "win32" else 15  # seconds. Ctrl-C, unlike SIGTERM, may only cancel a turn


class NotStoppedError(SegueError):
    """The source goes on, so no other agent may."""


class StillRunningError(NotStoppedError):
    """A proven owner did not end when asked, or could not be asked. A person may now choose `end_by_force`."""

    def __init__(self, name: str, owner: Owner) -> None:
        super().__init__(f"{name} (pid {owner.pid}) did not stop.", "Close it yourself, then try again.")
        self.name, self.owner = name, owner


def stop(context: Context, status: Status, witness: Witness = NOBODY) -> Status | None:
    """The session afterwards; None if nothing had it open. Only a proven owner is stopped.

    It is only asked, unless that would cost its background jobs.
    """
    name, owner = context.catalog.name(status.label), context.owner(status)
    if owner is None:
        return None
    if not owner.sole:
        raise _not_stoppable(owner, name)
    if terminal.is_set_aside(owner.pid):
        raise NotStoppedError(
            f"{name} is suspended, or has an editor in front of it, so Segue left it alone.",
            "Bring it back or close it, then try again.",
        )
    agent = context.catalog.agent(status.label)
    if not context.child:
        environments.of(context.catalog, context.lineage.task(status.key), status, owner, keep=True)
    witness.stopping()
    try:
        if owner.stop_with:
            _stop_supervised(context, status, owner.stop_with, name)
        else:
            interface = agent.interface_of(owner.pid) if agent.interface_of and not context.child else None
            with jobs.spared(context, status, owner) as killed:
                if interface and (identity := processes.identity(interface)):
                    end(context, Owner(interface, identity, sole=True), name)
                end(context, owner, name, killed=killed)
    except SegueError:
        witness.stopped(None)
        raise
    witness.stopped(ended := context.again(status))
    return ended


def _stop_supervised(context: Context, status: Status, arguments: tuple[str, ...], name: str) -> None:
    """The proof is that nothing owns the session afterwards, not even a supervisor about to start it again."""
    programs.run(status.ref.store, arguments, seconds=_PATIENCE)
    if not _comes_true(lambda: context.owner(status) is None):
        command = shlex.join((*status.ref.store.command, *arguments))
        raise NotStoppedError(f"{name} keeps that session in the background.", f"Stop it with `{command}`.")


def end(context: Context, owner: Owner, name: str, *, killed: bool = False) -> None:
    """Returns once the process is gone. `killed` says that Segue has just seen to that."""
    if context.child and context.child.pid == owner.pid:
        context.child.end(killed=killed)
    elif _alive(owner) and not (_ask_to_end(owner.pid, name) and _ends(owner)) and _alive(owner):
        raise StillRunningError(name, owner)


def end_by_force(stubborn: StillRunningError) -> None:
    """Only once the person has agreed to this too. The agent gets no chance to save anything."""
    import psutil

    name, owner = stubborn.name, stubborn.owner
    try:
        if _alive(owner):
            psutil.Process(owner.pid).kill()
    except psutil.NoSuchProcess:
        return
    except psutil.Error as error:
        raise SegueError(f"The system will not let Segue end {name}.", "Close it yourself.") from error
    if not _ends(owner):
        raise SegueError(f"{name} (pid {owner.pid}) did not end.", "Close it yourself, then try again.")


def _not_stoppable(owner: Owner, name: str) -> SegueError:
    if owner.host:
        return SegueError(
            f"That session is open in {owner.host}, where Segue stops nothing.", "Stop it there."
        )
    return SegueError(
        f"Segue cannot prove which {name} process owns that session alone, so it stopped nothing.",
        f"Close that {name} yourself, then try again.",
    )


def _alive(owner: Owner) -> bool:
    return processes.identity(owner.pid) == owner.identity


def _ends(owner: Owner) -> bool:
    return _comes_true(lambda: not _alive(owner))


def _comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def _ask_to_end(pid: int, name: str) -> bool:
    """False if there is no way to ask."""
    if sys.platform == "win32":  # where SIGTERM is a kill
        from watcher.handoff import windows_console

        return windows_console.interrupt(pid)
    try:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    except OSError as error:
        raise SegueError(f"Cannot stop {name}: {error.strerror}.", "Close it yourself.") from error
    return True
