"""Which process has a session open. By default that is a daemon, which all terminals share and which outlives them.

Only the daemon knows that a turn awaits approval, and it is not asked: 0.177.3 puts the name of its latest
client into the User-Agent of all the person's later requests.
"""

import re
import sys
import time
from itertools import islice

from msgspec.structs import replace

from converters.agents.contract import Glance, Owner, Ref, Store
from converters.agents.kit import owners
from converters.support import files, jsonl, processes

_TO_RUN = 10  # seconds in which an allowed command has started, and an allowed patch is done
_CALL = re.compile(rb'"type": ?"(?:custom_tool|function)_call"')
_ASKS = re.compile(rb'(?:"name": ?"|tools\.)(?:exec_command|shell|shell_command|apply_patch)\b')
_SERVERS = ("app-server", "mcp-server")


def owner(ref: Ref, glance: Glance) -> Owner | None:
    if found := _by_lock(ref) or owners.starting_on(ref, glance, "codex", "codex"):
        return replace(found, activity="waiting") if _awaits_approval(ref, glance, found) else found
    return owners.unchecked(ref, glance, _running(), ref.path)


def _awaits_approval(ref: Ref, glance: Glance, found: Owner) -> bool:
    """A command or a patch has been open for a while, and nothing runs for it."""
    called_at = glance.updated_at or ref.modified
    if glance.headless or not glance.tool_running or time.time() - max(called_at, ref.modified) < _TO_RUN:
        return False
    call = next((line for line in islice(jsonl.newest_lines(ref.path), 20) if _CALL.search(line)), b"")
    return bool(_ASKS.search(call)) and ref.id not in processes.values_below(
        found.pid, "CODEX_THREAD_ID", since=called_at - 1
    )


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
