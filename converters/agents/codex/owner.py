"""Which process has a session open. By default that is a daemon, which all terminals share and which outlives them.

Only the daemon knows that a turn awaits approval, and it is not asked: 0.177.3 puts the name of its latest
client into the User-Agent of all the person's later requests.
"""

import sys

from converters.agents.contract import Glance, Owner, Ref, Store
from converters.agents.kit import owners
from converters.support import files, processes

_SERVERS = ("app-server", "mcp-server")


def owner(ref: Ref, glance: Glance) -> Owner | None:
    if found := _by_lock(ref) or owners.starting_on(ref, glance, "codex", "codex"):
        return found
    return owners.unchecked(ref, glance, _running(), ref.path)


def without_daemon(store: Store, argv: tuple[str, ...]) -> tuple[str, ...]:
    """A release that has never started one may not know the option."""
    return ("--no-daemon",) if "exec" not in argv and (store.root / "app-server-daemon").is_dir() else ()


def _running() -> list[processes.Running]:
    return [process for process in processes.running("codex") if process.name.startswith("codex")]


def _by_lock(ref: Ref) -> Owner | None:
    folder = ref.store.root / "thread-writer-locks"
    lock = folder / f"{ref.id}.lock"
    if not lock.exists():  # older releases take no lock, but they too keep the rollout open
        return owners.first_alive(p for p in _running() if processes.has_open(p.pid, ref.path))
    pid = processes.lock_holder(lock, "codex")
    if not pid or not (identity := processes.identity(pid)):
        return None
    argv = next((process.argv for process in processes.running("codex") if process.pid == pid), None)
    others = (folder / e.name for e in files.entries(folder) if e.name != lock.name and e.name[0] != ".")
    # On Windows, psutil may miss the other locks that it holds, and only a scripted run is sure to have none.
    shared = (
        not argv or any(word in _SERVERS for word in argv) or (sys.platform == "win32" and "exec" not in argv)
    )
    return Owner(pid, identity, not shared and all(processes.lock_holder(o, "codex") != pid for o in others))
