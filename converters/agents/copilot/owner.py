"""Which process has a session open, from the `inuse` files that it keeps in the session's folder."""

import re
from pathlib import Path

from converters.agents.contract import Glance, Owner, Ref
from converters.agents.copilot.events import header
from converters.agents.copilot.store import own_folder
from converters.support import files, processes

_SERVER = frozenset(("--acp", "--server", "--headless", "--stdio", "--ui-server"))
_SLACK = 2  # seconds by which a process's start may be misjudged


def owner(ref: Ref, glance: Glance) -> Owner | None:
    folder = own_folder(ref)
    names = [entry.name for entry in files.entries(folder)] if folder else []
    pids = [int(match[1]) for name in names if (match := re.fullmatch(r"inuse\.([0-9]{1,9})\.lock", name))]
    found = [live for pid in pids if folder and (live := _holder(folder, pid))]
    if not pids and header(ref.path).copilot_version.startswith("0."):  # these kept no locks
        found = _in_folder(glance)
    if glance.ending in ("open", "waiting") and glance.updated_at:
        # Resuming a session does not take up the turn that was left open.
        found = [live for live in found if (processes.started(live.pid) or 0) < glance.updated_at + _SLACK]
    if len(found) > 1:  # a lock keeps no second process out
        return Owner(found[0].pid, found[0].identity)
    return found[0] if found else None


def _holder(folder: Path, pid: int) -> Owner | None:
    """A killed process leaves its files behind, and its pid may be given out again."""
    holder = processes.lock_holder(folder / f"inuse.{pid}.hold", "copilot")
    if holder and (identity := processes.identity(holder)):
        return Owner(holder, identity, _serves_one(holder))
    written = files.fingerprint(folder / f"inuse.{pid}.lock")
    if written and (
        identity := processes.identity(pid)
    ):  # no `.hold`, or a system that does not show its lock
        if any(p.pid == pid and p.started < written[1] + _SLACK for p in processes.running("copilot")):
            return Owner(pid, identity)
    return None


def _serves_one(pid: int) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        opened = [Path(file.path) for file in process.open_files()]
        held = {path for path in opened if path.match("session-state/*/inuse.*.hold")}
        return len(held) == 1 and _SERVER.isdisjoint(process.cmdline())
    except (psutil.Error, OSError):
        return False


def _in_folder(glance: Glance) -> list[Owner]:
    here = [process for process in processes.running("copilot") if processes.works_in(process, glance.cwd)]
    return list(filter(None, map(processes.as_owner, here)))
