"""Against a made-up process table."""

import os

import pytest
from msgspec.structs import replace

from converters.agents.hermes import AGENT
from converters.support import processes

from .writing import ID, START, user, written

HERMES = processes.Running(os.getpid(), 1, "hermes", ("python3", "hermes"), "/project", START - 600)


def is_owned(monkeypatch, ref, process, *, holds=True):
    monkeypatch.setattr(processes, "running", lambda _: (process,))
    monkeypatch.setattr(processes, "has_open", lambda *_: holds)
    return AGENT.owner(ref, AGENT.probe(ref)) is not None


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, True),
        ({"cwd": "/elsewhere"}, False),
        ({"cwd": "/elsewhere", "started": START - 5}, True),
        ({"cwd": "/elsewhere", "argv": ("python3", "hermes", "--resume", ID)}, True),
        ({"started": START + 60}, False),
        ({"argv": ("python3", "hermes", "gateway", "run")}, False),
    ],
)
def test_an_owner_is_matched_by_folder_start_or_id(monkeypatch, changes, expected):
    assert is_owned(monkeypatch, written(user("go")), replace(HERMES, **changes)) == expected


def test_another_profiles_hermes_is_no_owner(monkeypatch):
    assert not is_owned(monkeypatch, written(user("go")), HERMES, holds=False)


def test_a_session_that_hermes_has_ended_has_no_owner(monkeypatch):
    assert not is_owned(monkeypatch, written(user("go"), ended_at=START + 20), HERMES)
