"""Which process has a session open. By default that is a daemon, which all terminals share and which outlives them.

Only the daemon knows that a turn awaits approval, and it is not asked: 0.177.3 puts the name of its latest
client into the User-Agent of all the person's later requests.
"""

from converters.agents.contract import Glance, Owner, Ref
from converters.support import files, processes

_SERVERS = ("app-server", "mcp-server")


def owner(ref: Ref, _glance: Glance) -> Owner | None:
    folder = ref.store.root / "thread-writer-locks"
    lock = folder / f"{ref.id}.lock"
    if not lock.exists():
        return _by_open_file(ref)
    pid = processes.lock_holder(lock, "codex")
    if not pid or not (identity := processes.identity(pid)):
        return None
    argv = next((process.argv for process in processes.running("codex") if process.pid == pid), None)
    others = (folder / e.name for e in files.entries(folder) if e.name != lock.name and e.name[0] != ".")
    shared = not argv or any(word in _SERVERS for word in argv)
    return Owner(pid, identity, not shared and all(processes.lock_holder(o, "codex") != pid for o in others))


def _by_open_file(ref: Ref) -> Owner | None:
    """Older releases take no lock, but they too keep the rollout open."""
    for process in processes.running("codex"):
        if process.name.startswith("codex") and processes.has_open(process.pid, ref.path):
            return processes.as_owner(process)
    return None
