"""Which process has a session open. Hermes keeps no lock on one, but holds its profile's database."""

from converters.agents.contract import Glance, Owner, Ref
from converters.support import processes
from converters.support.processes import Running
from converters.support.times import epoch

_CLOCK = 2  # seconds by which a process's start may be out
_START_UP = 30  # seconds from its start to its first session's id
_TUI = "tui_gateway"  # the module behind the TUI, which may hold several sessions


def owner(ref: Ref, glance: Glance) -> Owner | None:
    if glance.orderly_exit and glance.ending != "ready":  # resuming clears that mark
        return None
    at = glance.updated_at or ref.modified
    candidates = [p for p in {*processes.running("hermes"), *processes.running(_TUI)} if _is_front_end(p)]
    if glance.ending in ("open", "stopped"):  # one that started after the last row is not running that turn
        candidates = [process for process in candidates if process.started < at + _CLOCK]
    candidates.sort(key=lambda process: process.started)
    holders = [process for process in candidates if processes.has_open(process.pid, ref.path)]

    for process in holders if glance.tool_running else ():
        if ref.id in processes.values_below(process.pid, "HERMES_SESSION_ID"):
            return processes.as_owner(process, sole=not any(_TUI in word for word in process.argv))
    likely = [process for process in candidates if _names(process, ref.id)]
    if glance.ending == "ready":
        holders = [process for process in holders if process.started > at - _CLOCK]
    likely += [process for process in holders if not glance.cwd or processes.works_in(process, glance.cwd)]
    likely += [process for process in holders if _began(process, ref.id)]  # `--worktree` works elsewhere
    return processes.as_owner(likely[0]) if likely else None


def _is_front_end(process: Running) -> bool:
    """A gateway holds the database too, but serves only chat platforms."""
    return "gateway" not in process.argv[:5] and process.name.lower().startswith(("hermes", "python"))


def _names(process: Running, session_id: str) -> bool:
    pairs = zip(process.argv, process.argv[1:], strict=False)
    return any(flag in ("--resume", "-r", "--session-key") and value == session_id for flag, value in pairs)


def _began(process: Running, session_id: str) -> bool:
    """An id opens with the local time at which it was made."""
    made = epoch(session_id[:15].replace("_", "T"))
    return made is not None and -_CLOCK < made - process.started < _START_UP
