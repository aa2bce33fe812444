"""The IR into the database, through `opencode import`."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from converters.agents.contract import Ref, Store
from converters.agents.kit.images import data_url
from converters.agents.kit.models import answered
from converters.agents.kit.toolbox import as_object
from converters.agents.opencode import database, settings
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.store import database_of, given, sessions, variable
from converters.errors import PlacementError, SegueError
from converters.ir import Block, Image, Message, Plan, Session, Shell, ToolCall, ToolResult
from converters.support import files, jsonl, programs
from converters.text import closing, one_line

_ID_BITS = (1 << 48) - 1
_SPARE, _MOST_SPARE = 1 << 19, 8 << 20  # bytes
_NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}
# An import starts OpenCode in the project, which would otherwise run its plugins and go online.
_QUIET = ("PURE", "DISABLE_MODELS_FETCH", "DISABLE_AUTOUPDATE")


def new_id() -> str:
    return _id_at("ses", ~(int(time.time() * 1000) << 12))  # inverted, so that the newest sorts first


def _id_at(kind: str, tick: int) -> str:
    return f"{kind}_{tick & _ID_BITS:012x}{os.urandom(7).hex()}"


def place(store: Store, session: Session, program: Program = OPENCODE) -> Ref:
    if given(store, "DB") == ":memory:":
        raise SegueError(
            f"{program.name} is set to keep no sessions.", f"Unset {variable(store, 'DB')}, then try again."
        )
    programs.command(store)
    if sessions(store, session.id):  # the import would merge the two
        raise PlacementError(f"{program.name} already has a session {session.id}.")
    export = _Export(answered(session), *settings.choices(store, str(session.cwd), program))
    with programs.input_folder() as folder:
        file = folder / "session.json"
        files.publish(file, [jsonl.encode(export.document(program.version))])
        try:
            with _room_to_undo(database_of(store).parent, file.stat().st_size):
                return _imported(store, str(file), session.id, session.cwd, program)
        except BaseException:
            database.delete(database_of(store), session.id)  # 1.19.5 imports row by row, with no transaction
            raise


@contextmanager
def _room_to_undo(folder: Path, size: int) -> Iterator[None]:
    """Deleting rows takes space too, so some is held back from the import. A kill frees it as well."""
    import shutil
    import tempfile

    with files.private_folder(folder), files.writing_to(folder), tempfile.TemporaryFile(dir=folder) as spare:
        spare.write(os.urandom(min(_SPARE + size, _MOST_SPARE)))  # random, so that no disk compresses it
        spare.flush()
        try:
            yield
        except PlacementError as error:
            if shutil.disk_usage(folder).free < _SPARE:  # so no plainer rendering would do better
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise


def _imported(store: Store, file: str, session_id: str, cwd: str | None, program: Program) -> Ref:
    quiet = {variable(store, name): "1" for name in _QUIET}
    done = programs.run(replace(store, env={**store.env, **quiet}), ["import", file], cwd)
    if done.returncode == 0 and (found := sessions(store, session_id)):
        return found[0]
    complaint = one_line(closing(done.stderr + done.stdout, 300), 300) or f"exit status {done.returncode}"
    raise PlacementError(
        f"{program.name} did not import the session: {complaint}.", "Check that it starts by hand."
    )


class _Export:
    """What `opencode export` would print."""

    def __init__(self, session: Session, agent: str, model: dict[str, str]) -> None:
        self._session, self._agent, self._model = session, agent, model
        self._now = int(time.time() * 1000)
        # Ids are unique across the database, and older releases order by them: so new ones, rising from now.
        self._ticks = count(self._now << 12)

    def _mint(self, kind: str) -> str:
        return _id_at(kind, next(self._ticks))

    def document(self, version: str) -> dict[str, Any]:
        messages = list(self._messages())
        info = {
            "id": self._session.id,
            "slug": "handed-over",
            "title": self._session.title,
            "version": version,
            "time": {"created": messages[0]["info"]["time"]["created"], "updated": self._now},
        }
        return {"info": info, "messages": messages}

    def _times(self) -> list[int]:
        """Strictly rising and past: a reply dated after the next prompt makes OpenCode call its model for ever."""
        times = [self._now]
        for message in reversed(self._session.messages):
            times.append(min(int((message.at or self._now) * 1000), times[-1] - 1))
        return times[:0:-1]

    def _messages(self) -> Iterator[dict[str, Any]]:
        messages, prompt_id = self._session.messages, self._mint("msg")
        for number, (message, at) in enumerate(zip(messages, self._times(), strict=True)):
            if message.role == "tool":
                continue
            message_id = self._mint("msg")
            if message.role == "user":
                prompt_id, info = message_id, {"time": {"created": at}, "model": self._model}
            else:
                info = self._reply(message, at, prompt_id)
            results = {
                r.call_id: r for following in messages[number + 1 : number + 2] for r in following.results
            }
            yield {
                "info": {
                    "id": message_id,
                    "sessionID": self._session.id,
                    "role": message.role,
                    "agent": self._agent,
                    **info,
                },
                "parts": [self._part(block, message_id, results, at) for block in message.blocks],
            }

    def _reply(self, message: Message, at: int, prompt_id: str) -> dict[str, Any]:
        return {
            "parentID": prompt_id,
            "time": {"created": at, "completed": at},
            **settings.NO_MODEL,
            "mode": self._agent,
            "path": {"cwd": self._session.cwd, "root": self._session.cwd},
            "cost": 0,
            "tokens": _NO_TOKENS,
            "finish": "tool-calls" if message.calls else "stop",
        }

    def _part(self, block: Block, message_id: str, results: dict[str, ToolResult], at: int) -> dict[str, Any]:
        part = {"id": self._mint("prt"), "sessionID": self._session.id, "messageID": message_id}
        if isinstance(block, Image):
            name = "image." + block.media_type.rpartition("/")[2]
            return part | {"type": "file", "mime": block.media_type, "filename": name, "url": data_url(block)}
        if not isinstance(block, ToolCall):
            return part | {"type": "text", "text": block.text}
        result = results[block.id]
        state = {"input": as_object(block.input), "time": {"start": at, "end": at}, **_outcome(block, result)}
        return {**part, "type": "tool", "callID": block.id, "tool": block.name, "state": state}


def _outcome(call: ToolCall, result: ToolResult) -> dict[str, Any]:
    if result.failed:
        return {"status": "error", "error": result.text}
    metadata: dict[str, Any] = {}
    if isinstance(call.action, Shell):  # the interface draws these from the metadata
        metadata["output"] = result.text
    elif isinstance(call.action, Plan):
        metadata["todos"] = as_object(call.input).get("todos", [])
    return {"status": "completed", "output": result.text, "title": "", "metadata": metadata}
