import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from converters.agents import built_in
from converters.agents.kit.hooks import RECORDER, command
from tests.desktop.fixtures import desktop, start_desktop  # noqa: F401
from watcher.hooks import connections

if sys.platform == "win32":
    collect_ignore_glob = ["test_*.py"]


class Account:
    """An agent's default store in the scratch home."""

    def __init__(self, agent_id, env=None):
        self.agent = built_in(agent_id)
        self.store = self.agent.stores(dict(os.environ) | (env or {}))[0]
        self.hooks = self.agent.hooks(self.store)

    @property
    def folder(self):
        return connections.folder_of(self.store, self.hooks)

    @property
    def state(self):
        return connections.connection(self.agent, self.store).state

    def connect(self):
        connections.connect(self.agent, self.store)
        return self

    def disconnect(self):
        return connections.disconnect(self.agent, self.store)

    def run_hook(self, event, payload, only_if="", shell="/bin/sh", **options):
        """As an agent does: this process is the one that reports."""
        given = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        line = command(self.folder / RECORDER, event, only_if)
        ran = subprocess.run([shell, "-c", line], input=given, capture_output=True, check=False, **options)
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")


def snapshot(home: Path):
    """Everything but Segue's own folders."""
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in home.rglob("*")
        if path.relative_to(home).parts[0] != ".local"
    }


@pytest.fixture
def gemini():
    return Account("gemini").connect()
