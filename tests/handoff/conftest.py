import os
from pathlib import Path

import pytest

from converters.support import processes
from tests.cli.conftest import project, segue  # noqa: F401
from tests.cli.test_resuming import continued, install
from tests.terms import place, terms
from tests.transcripts import Transcript
from watcher.core import Core
from watcher.handoff import stop
from watcher.handoff.apply import apply
from watcher.handoff.plan import plan
from watcher.handoff.steps import as_json


class Desk:
    """A project, a second Claude Code account to hand to, and a process table of the test's own."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.alive, self.signalled = folder, {}, []
        monkeypatch.setattr(processes, "identity", self.alive.get)
        monkeypatch.setattr(processes, "environment", lambda _pid: {})
        monkeypatch.setattr(stop, "_ask_to_end", self._end)
        install(monkeypatch, folder.parent, "claude", "codex", "pi")

    def _end(self, pid, _name):
        self.signalled.append(pid)
        self.alive[pid] = None

    def session(self, prompt="Fix the build.", **options):
        return Transcript(options.pop("cwd", self.folder), **options).prompt(prompt)

    def trust_in_codex(self):
        (folder := Path.home() / ".codex").mkdir(exist_ok=True)
        (folder / "config.toml").write_text(f'[projects."{self.folder}"]\ntrust_level = "trusted"\n')

    def own(self, transcript, status="busy"):
        pid = 1000 + len(self.alive)
        self.alive[pid] = f"start-{pid}"
        transcript.owned_by(pid, status)
        return pid

    def plan(self, transcript, **order):
        with Core(dict(os.environ)) as core:
            return plan(core, core.find(transcript.key), terms(**order))

    def apply(self, planned):
        with Core(dict(os.environ)) as core:
            return apply(core, planned)

    def hand_off(self, transcript, **order):
        with Core(dict(os.environ)) as core:
            return place(core, transcript.key, **order)

    def successor(self, transcript, **order):
        """Hand it to Claude Code, and return the placed session to write on in."""
        return continued(as_json(self.hand_off(transcript, to="claude", launch=False, **order), []))


@pytest.fixture
def desk(project, monkeypatch):  # noqa: F811
    return Desk(project, monkeypatch)
