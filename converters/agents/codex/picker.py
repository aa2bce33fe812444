"""Codex's session picker and its goals, which are rows of databases that only Codex should write."""

from contextlib import suppress
from typing import Any

from converters.agents.codex import settings
from converters.agents.codex.records import header
from converters.agents.codex.store import sessions
from converters.agents.contract import Ref, Store
from converters.errors import SegueError
from converters.support import files, jsonl, programs

_PATIENCE = 60  # seconds
_CLIENT = {"name": "segue", "version": "0"}


def register(ref: Ref, title: str) -> None:
    _ask(ref.store, "thread/name/set", {"threadId": ref.id, "name": title})


def keep_goal(ref: Ref, objective: str | None) -> None:
    """What `/goal` and `/goal resume` do. It names no origin, so the goal carries no authority of the person's."""
    _ask(ref.store, "thread/goal/set", {"threadId": ref.id, "objective": objective, "status": "active"})


def remove(ref: Ref) -> None:
    if fork := _fork_of(ref):
        raise SegueError(
            f"The Codex session {fork.id} was forked from this one, and needs its history.",
            "Delete that session in Codex first.",
        )
    files.delete(ref.path)
    if settings.indexed_path(ref.store, ref.id):
        with suppress(SegueError):  # 0.177.3 hides a row whose file is gone, so this only tidies up
            _ask(ref.store, "thread/delete", {"threadId": ref.id})


def _fork_of(ref: Ref) -> Ref | None:
    for other in sessions(ref.store, ""):
        with suppress(OSError, SegueError):
            if other.modified >= ref.modified and other.id != ref.id:
                if (base := header(other.path).history_base) and base.thread_id == ref.id:
                    return other
    return None


def _ask(store: Store, method: str, params: dict[str, Any]) -> None:
    """One request to a server of Segue's own, which is not the daemon and ends when its input does."""
    from subprocess import DEVNULL, PIPE, Popen
    from threading import Timer

    # With plugins on, a server starts by fetching their catalogue.
    argv = [*settings.without_profile(programs.command(store)), "app-server", "-c", "features.plugins=false"]
    options = {"cwd": store.root, "env": dict(store.env), **programs.DETACHED}
    try:
        with Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, **options) as server:
            deadline = Timer(_PATIENCE, server.kill)
            deadline.daemon = True
            deadline.start()
            try:
                _send(server, {"id": 1, "method": "initialize", "params": {"clientInfo": _CLIENT}})
                _send(server, {"method": "initialized"})
                _send(server, {"id": 2, "method": method, "params": params})
            finally:
                server.communicate()
                deadline.cancel()
    except OSError as error:
        raise _refused("its app server did not stay open") from error


def _send(server: Any, message: dict[str, Any]) -> None:
    """Waits for the answer, if the message has an id."""
    server.stdin.write(jsonl.encode(message) + b"\n")
    server.stdin.flush()
    if "id" not in message:
        return
    for reply in (reply for line in server.stdout for reply in jsonl.decode(line, dict)):
        if reply.get("id") == message["id"]:
            if error := reply.get("error"):
                raise _refused(str(error.get("message") if isinstance(error, dict) else error))
            return
    raise _refused("its app server gave no answer")


def _refused(why: str) -> SegueError:
    return SegueError(f"Codex failed: {why}.")
