"""Against a made-up process table."""

import os

import pytest
from msgspec.structs import replace

from converters.agents.pi import AGENT
from converters.support import processes

from .writing import START, message, written

PI = processes.Running(os.getpid(), 1, "pi", ("pi",), "/project", START)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, True),
        ({"name": "node.exe", "argv": ("node", r"C:\npm\pi-coding-agent\dist\cli.js")}, True),
        ({"name": "pip", "argv": ("pip", "install")}, False),
        ({"started": START + 60}, False),
        ({"cwd": "/elsewhere"}, False),
    ],
)
def test_an_owner_is_a_pi_in_the_project_that_started_before_the_last_entry(monkeypatch, changes, expected):
    monkeypatch.setattr(processes, "running", lambda _: (replace(PI, **changes),))
    monkeypatch.setattr(processes, "variables", lambda *_: {"HOME": "/another/home"})
    ref = written(message("user", "Build it."))
    assert (AGENT.owner(ref, AGENT.probe(ref)) is not None) == expected
