"""Which process has a session open, from the `inuse` files that it keeps in the session's folder."""

import re
import sys
from pathlib import Path

from converters.agents.contract import Glance, Owner, Ref
from converters.agents.copilot.events import header
from converters.agents.copilot.store import own_folder
from converters.agents.kit import owners
from converters.support import files, processes

_SERVER = frozenset(("--acp", "--server", "--headless", "--stdio", "--ui-server"))


def owner(ref: Ref, glance: Glance) -> Owner | None:
    folder = own_folder(ref)
    names = [entry.name for entry in files.entries(folder)] if folder else []
    pids = [int(match[1]) for name in names if (match := re.fullmatch(r"inuse\.([0-9]{1,9})\.lock", name))]
    if not pids and header(ref.path).copilot_version.startswith("0."):  # these kept no locks
        return owners.first_alive(owners.search(ref, glance, processes.runs_of("copilot", "copilot")))
    holders = [live for pid in pids if folder and (live := _holder(folder, pid))]
    found = [live for live in holders if owners.could_have_begun(processes.started(live.pid), ref, glance)]
    return owners.only(found) or owners.starting_on(ref, glance, "copilot", "copilot")


def _holder(folder: Path, pid: int) -> Owner | None:
    """A killed process leaves its files behind, and its pid may be given out again."""
    holder = processes.lock_holder(folder / f"inuse.{pid}.hold", "copilot")
    if holder and (identity := processes.identity(holder)):
        return Owner(holder, identity, _serves_one(holder))
    # There is no `.hold`, or this system does not show its lock.
    written = files.fingerprint(folder / f"inuse.{pid}.lock")
    noted = (process for process in processes.running("copilot") if process.pid == pid)
    return owners.first_alive(p for p in noted if written and owners.started_by(p.started, written[1]))


def _serves_one(pid: int) -> bool:
    if sys.platform == "win32":  # where psutil may miss its other sessions' files
        return False
    import psutil

    try:
        process = psutil.Process(pid)
        opened = [Path(file.path) for file in process.open_files()]
        held = {path for path in opened if path.match("session-state/*/inuse.*.hold")}
        return len(held) == 1 and _SERVER.isdisjoint(process.cmdline())
    except (psutil.Error, OSError):
        return False
