"""Which processes live, and what they hold. Nothing here signals one."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from converters.support.files import read_small

if TYPE_CHECKING:
    from psutil import Process

_FRESH = 0.5  # seconds for which one look at the process table serves every session
_LAUNCHERS = 3  # processes that may stand above an agent's own


class Running(Struct, frozen=True):
    pid: int
    parent: int
    name: str
    argv: tuple[str, ...]
    cwd: str | None
    started: float  # epoch seconds, good to about one
    foreign: bool = False  # another user's


def identity(pid: int) -> str | None:
    """What tells a process from a later one with its pid: on Linux, its start in ticks. None if it is gone."""
    if sys.platform == "linux":
        try:
            descriptor = os.open(f"/proc/{pid}/stat", os.O_RDONLY)  # asked twice a second of each owner
            try:
                fields = os.read(descriptor, 4096).rpartition(b")")[2].split(maxsplit=20)
            finally:
                os.close(descriptor)
        except OSError:
            return None
        return None if len(fields) < 20 or fields[0] == b"Z" else fields[19].decode()
    moment = started(pid)
    return None if moment is None else f"{moment:.2f}"


def is_listed(pid: int) -> bool:
    """Whether Linux lists a process under this pid, if only one that has ended. False on other systems."""
    return sys.platform == "linux" and os.access(f"/proc/{pid}", os.F_OK)


def started(pid: int) -> float | None:
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else _start_of(process)
    except (psutil.Error, ValueError, OverflowError):
        return None


def _start_of(process: "Process") -> float:
    """By the clock as it stood then, which is the clock that the process's own notes used.

    psutil 7.2's `create_time` moves with the boot time, which sleep and clock correction shift.
    """
    if sys.platform == "darwin":
        unshifted: float | None = getattr(process, "_ident", (0, None))[1]  # the kernel's own record
        return unshifted or process.create_time()
    return _start_as_first_seen(process)


@lru_cache(maxsize=256)
def _start_as_first_seen(process: "Process") -> float:
    """psutil's processes are equal only if their pids are, and their starts since boot."""
    return process.create_time()


def running(word: str) -> tuple[Running, ...]:
    """The processes with `word` in their name, or in the first few words of their command line."""
    return _running(word, int(time.monotonic() / _FRESH))


@lru_cache(maxsize=8)
def _running(word: str, _moment: int) -> tuple[Running, ...]:
    import psutil

    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            name = process.name()
            try:
                argv = tuple(process.cmdline())
            except psutil.AccessDenied:  # as of an administrator's on Windows, which is no less alive
                argv = (name,)
            if pid != os.getpid() and argv and any(word in part for part in (name, *argv[:4])):
                cwd = process.as_dict(["cwd"])["cwd"]
                foreign = sys.platform != "win32" and process.uids().real != os.getuid()
                found.append(Running(pid, process.ppid(), name, argv, cwd, _start_of(process), foreign))
    return tuple(found)


def runs_of(command: str, package: str) -> list[Running]:
    """Each run of a command or its npm package. Of one that relaunches itself, only the process that does the work."""
    found = []
    for process in running(command):
        program = _program(process.argv)
        if Path(program).stem == command or f"/{package}/" in program:
            found.append(process)
    launchers = {process.parent for process in found}
    return [process for process in found if process.pid not in launchers]


def _program(argv: Iterable[str]) -> str:
    """Of an interpreter, its script."""
    program, *words = (word.replace("\\", "/") for word in argv)
    if Path(program).stem.lower() in ("node", "nodejs", "bun", "python", "python3"):
        return next((word for word in words if not word.startswith("-")), "")
    return program


def lock_holder(path: Path, word: str) -> int | None:
    """The process that has a file locked, found without taking the lock, which could lock its owner out.

    Only Linux lists locks. Elsewhere this is a `running(word)` process that has the file open.
    """
    try:
        inode = path.stat().st_ino
    except OSError:
        return None
    if sys.platform == "linux":
        with suppress(OSError):
            for line in Path("/proc/locks").read_text(encoding="ascii").splitlines():
                fields = line.split()  # 1: FLOCK ADVISORY WRITE pid major:minor:inode 0 EOF
                if fields[1] != "->" and fields[5].endswith(f":{inode}"):
                    return int(fields[4]) if int(fields[4]) > 0 else None
            return None
    return next((process.pid for process in running(word) if has_open(process.pid, path)), None)


def is_connected(pid: int) -> bool:
    """Whether it, or a process below it, has a connection open to another. True if that cannot be told."""
    import psutil

    try:
        process = psutil.Process(pid)
        found = [
            c for one in (process, *process.children(recursive=True)) for c in one.net_connections("tcp")
        ]
    except (psutil.Error, OSError):
        return True
    own = {one.laddr for one in found}  # Codex talks to itself
    return any(one.status == psutil.CONN_ESTABLISHED and one.raddr not in own for one in found)


def has_open(pid: int, path: Path) -> bool | None:
    """None if that cannot be told: the system refuses, or it is Windows, where psutil misses some files."""
    import psutil

    try:
        wanted = os.path.normcase(os.path.realpath(path))
        if any(os.path.normcase(file.path) == wanted for file in psutil.Process(pid).open_files()):
            return True
    except psutil.NoSuchProcess:
        return False
    except (psutil.Error, OSError, RuntimeError):
        return None
    return None if sys.platform == "win32" else False


def environment(pid: int) -> dict[str, str]:
    """That a process started with; empty if it cannot be asked."""
    import psutil

    try:
        return psutil.Process(pid).environ()
    except (psutil.Error, OSError):
        return {}


def variables(pid: int, names: Iterable[str]) -> dict[str, str]:
    found = environment(pid)
    return {name: found[name] for name in names if name in found}


def launcher(pid: int, command: str) -> int:
    """The process that the person started, of a command that relaunches itself with variables of its own.

    A wrapper such as `direnv exec` is not that, since what it adds is the person's.
    """
    import psutil

    outermost = pid
    with suppress(psutil.Error, OSError):
        for parent in psutil.Process(pid).parents()[:_LAUNCHERS]:
            if sys.platform != "win32" and os.getpgid(parent.pid) != os.getpgid(pid):
                break
            if Path(_program(parent.cmdline() or [""])).stem == command:
                outermost = parent.pid
    return outermost


def values_below(pid: int, name: str, *, since: float = 0) -> set[str]:
    """What a variable holds in a process's descendants. Some agents tell their tools the session that way."""
    import psutil

    try:
        below = psutil.Process(pid).children(recursive=True)
    except (psutil.Error, OSError):
        return set()
    below = [child for child in below if not since or (started(child.pid) or 0) >= since]
    return {value for child in below for value in variables(child.pid, [name]).values()}


def terminal(pid: int) -> str | None:
    """The device of a process's controlling terminal."""
    if sys.platform == "linux":  # which is quicker than psutil's look at every terminal
        fields = (read_small(f"/proc/{pid}/stat") or b"").rpartition(b")")[2].split()
        device = int(fields[4]) if len(fields) > 4 else 0
        if os.major(device) == 136:
            return f"/dev/pts/{os.minor(device)}"
    if sys.platform == "win32":
        return None
    import psutil

    with suppress(AttributeError, KeyError):  # psutil 7.2 remembers the terminals that it saw at first
        sys.modules["psutil._psposix"].get_terminal_map.cache_clear()
    try:
        return psutil.Process(pid).terminal()
    except (psutil.Error, OSError):
        return None
