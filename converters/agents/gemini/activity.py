"""Gemini's own telemetry, sent to a private file for one run.

It is the only sign of which session a process has after `/clear`, and of the dialog that a spent quota opens.
"""

import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from converters.agents.contract import Glance, Store
from converters.agents.gemini.projects import home_of
from converters.agents.kit import endings
from converters.agents.kit.configs import json_file, value
from converters.support import jsonl, paths
from converters.support.times import epoch

_FILE = "gemini-telemetry"
_END = b"\n}\n"  # of a record, since they are indented
_EVENT = b'"event.name": "gemini_cli.'
_LARGEST = 4 << 20  # bytes; it adds its metrics every ten seconds
_SETTLE = 8  # seconds; records are written every five, and the next may be of a retry or another model
_SPENT = r"(?i)QUOTA_EXHAUSTED|daily|per ?day"  # it retries any other refusal without asking
_REQUESTS = ("gemini_cli.api_request", "gemini_cli.api_response", "gemini_cli.api_error")
_SYSTEM = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}


class _Resource(Struct):
    pairs: list[tuple[str, Any]] = field(default_factory=list, name="_rawAttributes")


class _Event(Struct):
    name: str = field(name="event.name")
    session: str = field(name="session.id")
    at: str = field(name="event.timestamp")
    role: str = "main"
    error: str = ""


class _Record(Struct):
    resource: _Resource
    attributes: _Event


class _Log:
    def __init__(self, file: Path) -> None:
        self._file, self._read = file, 0
        self.sessions: dict[int, str] = {}  # by pid
        self.requests: dict[int, _Event] = {}  # the last news of one

    def catch_up(self) -> None:
        with suppress(OSError), self._file.open("rb+") as file:
            file.seek(self._read)
            *records, rest = file.read().split(_END)
            self._read = file.tell() - len(rest)
            if self._read > _LARGEST and os.fstat(file.fileno()).st_size == self._read:
                self._read = file.truncate(0)  # Gemini appends
            for text in (text for text in records if _EVENT in text):
                for record in jsonl.decode((text + b"}").replace(b"\n", b""), _Record):
                    self._note(record)

    def _note(self, record: _Record) -> None:
        event, pid = record.attributes, dict(record.resource.pairs).get("process.pid")
        if isinstance(pid, int) and event.role == "main":
            if event.name in (*_REQUESTS, "gemini_cli.user_prompt", "gemini_cli.slash_command"):
                self.sessions[pid] = event.session
            if event.name in _REQUESTS:
                self.requests[pid] = event


@cache
def _log(notes: Path) -> _Log:
    return _Log(notes / _FILE)


def reporting(store: Store, folder: Path, notes: Path) -> dict[str, str]:
    """Nothing where the person, or their organisation, has a use for its telemetry."""
    env = store.env
    system = Path(_SYSTEM.get(sys.platform, "/etc/gemini-cli"))
    layers = (
        paths.from_variable(env, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", system / "settings.json"),
        system / "system-defaults.json",
        home_of(env) / ".gemini/settings.json",
        folder / ".gemini/settings.json",
    )
    if "GEMINI_TELEMETRY_ENABLED" in env or any(value(json_file(f), "telemetry", "enabled") for f in layers):
        return {}
    return {
        "GEMINI_TELEMETRY_ENABLED": "true",
        "GEMINI_TELEMETRY_TARGET": "local",
        "GEMINI_TELEMETRY_OUTFILE": str(notes / _FILE),
        "GEMINI_TELEMETRY_LOG_PROMPTS": "false",
    }


def held(_store: Store, pid: int, notes: Path) -> list[str]:
    log = _log(notes)
    log.catch_up()
    return [log.sessions[pid]] if pid in log.sessions else []


def amended(glance: Glance, session_id: str, pid: int, notes: Path) -> Glance:
    """A turn that is open in the store, and whose last request was refused for a spent quota, has stopped."""
    last = _log(notes).requests.get(pid)
    at = epoch(last.at) if last and last.error and last.session == session_id else None
    if not (last and at) or glance.ending != "open" or glance.tool_running:
        return glance
    if at < (glance.updated_at or 0) or time.time() - at < _SETTLE or not re.search(_SPENT, last.error):
        return glance
    stopped = endings.failure(last.error, at, "usage-limit")
    return replace(glance, ending="stopped", reason="usage-limit", resets_at=stopped.resets_at)
