"""Reading what the agents' hooks wrote: each session's last event in each process, and each account's usage.

Each installed hook has a folder, `hooks/AGENT-HASH/`, where the hash is of the path that it is installed at.
Its `connection.json` holds what `disconnect` needs. A file of an unknown version is passed over.

`reports/SESSION.PID` is replaced whole at each event, and its time is the event's. Its six lines are the version,
the event, one word of detail, the process's start in clock ticks on Linux, `$TMUX` and `$TMUX_PANE`.

`usage/CHECKSUM` has three lines: the version, the value of the variable that names the account's store, and a
JSON array of windows, each with `name`, `used_percent` and `resets_at`.
"""

import os
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from converters.agents.contract import Agent, Store
from converters.agents.kit import owners
from converters.support import files, processes
from converters.support.times import epoch
from watcher.home import paths
from watcher.hooks.terminals import Terminal

if TYPE_CHECKING:
    from converters.agents.kit.hooks import Hooks

UNANSWERED = "unanswered"  # of a session that was closed while it awaited approval

_VERSION = "1"
_NAME = re.compile(r"([\w-]{1,128})\.([1-9][0-9]{0,8})", re.ASCII)
_EVENTS = ("loaded", "opened", "working", "asked", "failed", "idle", "closed")
_LARGEST = 8192  # bytes


class Report(Struct, frozen=True):
    """The last thing that one process said of one session."""

    session: str  # `-` for the process as a whole
    pid: int
    event: str  # a `kit.hooks.Event`
    at: float
    detail: str = ""  # one word: the agent's for a failure, the tool that it asks about, or `UNANSWERED`
    started: str = ""  # the process's identity, where the hook could learn it
    tmux_socket: str = ""
    tmux_pane: str = ""

    def identity(self) -> str | None:
        """That of the process that reported; None once it is gone."""
        found = processes.identity(self.pid)
        if self.started:
            return found if found == self.started else None
        # A process that was given the pid since started after the report.
        return found if found and owners.started_by(processes.started(self.pid), self.at) else None


class Window(Struct, frozen=True):
    name: str  # the agent's own, as `five_hour`
    used_percent: float
    resets_at: float | None


class UsageReport(Struct, frozen=True):
    observed_at: float
    windows: tuple[Window, ...]


def installed(agent: Agent, store: Store) -> "tuple[Hooks, Path] | None":
    """The store's hook and its folder. Until an agent is connected, this imports nothing for it."""
    known = files.entries(paths.hooks_folder())
    if agent.hooks is None or not any(entry.name.startswith(f"{store.agent}-") for entry in known):
        return None
    from watcher.hooks.connections import folder_of

    hooks = agent.hooks(store)
    folder = folder_of(store, hooks)
    return (hooks, folder) if folder.is_dir() else None


def subject(path: Path) -> tuple[str, str, int] | None:
    """The agent, the session and the pid, if this is a report's file."""
    name = _NAME.fullmatch(path.name)
    if name is None or path.parent.name != "reports":
        return None
    return path.parent.parent.name.rpartition("-")[0], name[1], int(name[2])


def names(folder: Path) -> list[tuple[str, int]]:
    """The session and pid of every report in a hook's folder."""
    found = (_NAME.fullmatch(entry.name) for entry in files.entries(folder / "reports"))
    return [(name[1], int(name[2])) for name in found if name]


def read(folder: Path, session: str, pid: int) -> Report | None:
    """None for one that is gone, damaged or of a later version."""
    at, lines = _lines(folder / "reports" / f"{session}.{pid}")
    if len(lines) < 5 or lines[0] not in _EVENTS:
        return None
    event, detail, started, tmux, pane = lines[:5]
    return Report(session, pid, event, at, detail, started, tmux.rsplit(",", 2)[0], pane)


def close_unanswered(folder: Path, report: Report) -> None:
    """Writes the last report of a process that had no time to."""
    text = f"{_VERSION}\nclosed\n{UNANSWERED}\n{report.started}\n\n\n"
    files.publish(folder / "reports" / f"{report.session}.{report.pid}", [text.encode()], overwrite=True)


def terminal(report: Report) -> Terminal | None:
    """None if the process is gone or has no terminal, as a daemon, whose variables name another's pane."""
    tty = processes.terminal(report.pid) if report.identity() else None
    return Terminal(tty, report.tmux_socket or None, report.tmux_pane or None) if tty else None


def usage(agent: Agent, store: Store, now: float) -> UsageReport | None:
    """An account's figures as of its last reply here, without the windows that have reset since."""
    found = installed(agent, store)
    reports = []
    for entry in files.entries(found[1] / "usage") if found else ():
        at, lines = _lines(Path(entry))
        if entry.name.isdigit() and len(lines) >= 2 and _is_account(agent, store, lines[0]):
            windows = [
                window for window in _windows(lines[1]) if not window.resets_at or window.resets_at > now
            ]
            reports.append(UsageReport(at, tuple(windows)))
    newest = max(reports, key=lambda report: report.observed_at, default=None)
    return newest if newest and newest.windows else None


def children_since(pid: int, moment: float) -> list[int]:
    """The processes that one has started since, and that still run."""
    return [child for child in _children(pid) if (_exact_start(child) or 0) > moment]


def _children(pid: int) -> list[int]:
    """Asked twice a second during an approval, so Linux's own lists spare psutil's reading of every process."""
    lists = [files.read_small(f"{task.path}/children") for task in files.entries(f"/proc/{pid}/task")]
    if any(listed is not None for listed in lists):
        return [int(child) for listed in lists for child in (listed or b"").split()]
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except (psutil.Error, OSError):
        return []


def _exact_start(pid: int) -> float | None:
    if sys.platform == "linux":  # where psutil's answer is good only to a second
        if ticks := processes.identity(pid):
            age = time.clock_gettime(time.CLOCK_BOOTTIME) - int(ticks) / os.sysconf("SC_CLK_TCK")
            return time.time() - age
    return processes.started(pid)


def _lines(path: Path) -> tuple[float, list[str]]:
    """A file's time, and its lines after the version."""
    written = files.fingerprint(path)
    version, *lines = os.fsdecode(files.read_small(path, _LARGEST) or b"").split("\n")
    return (written[1], lines) if written and version == _VERSION else (0, [])


def _is_account(agent: Agent, store: Store, value: str) -> bool:
    """Accounts can share a hook through a linked folder, so each figure comes with its store's variable."""
    env = {name: given for name, given in store.env.items() if name not in agent.variables}
    if value and "\0" not in value:
        env[agent.variables[0]] = value
    return os.path.realpath(agent.stores(env)[0].root) == os.path.realpath(store.root)


def _windows(text: str) -> list[Window]:
    try:
        listed = msgspec.json.decode(text, type=list[dict[str, Any]])
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return []
    windows = []
    for item in listed:
        match item:
            case {"name": str(name), "used_percent": int(used) | float(used)} if _NAME.fullmatch(f"{name}.1"):
                windows.append(Window(name, float(min(max(used, 0), 100)), epoch(item.get("resets_at"))))
    return windows
