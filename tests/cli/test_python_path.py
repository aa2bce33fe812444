"""A project on PYTHONPATH, whose modules have the names of Segue's own and of its libraries."""

import json
import os
import sys

import pytest

from tests.lab.guard import CHECKOUT
from tests.transcripts import Transcript
from tray.desktop import environment, launch

NAMES = "watcher converters/__init__ tray/__init__ segue click msgspec apprise json pathlib sqlite3 _winapi msvcrt"


@pytest.fixture(params=[".", ":", "{project}", "/nowhere:{project}/:.:{checkout}"])
def python_path(request, lab):
    for name in NAMES.split():
        (file := lab.project / f"{name}.py").parent.mkdir(exist_ok=True)
        file.write_text("import os; os.write(2, __file__.encode()); os._exit(9)")
    (agent := lab.bin / "claude").write_text('#!/bin/sh\necho "the agent has $PYTHONPATH"\n')
    agent.chmod(0o755)
    lab.env["PYTHONPATH"] = request.param.format(project=lab.project, checkout=CHECKOUT)
    return lab.env["PYTHONPATH"]


def test_commands_run_none_of_it(lab, python_path):
    session = Transcript(lab.project).prompt().limit()
    assert [row["id"] for row in json.loads(lab.segue("list", "--json", check=True).stdout)] == [session.id]
    assert "doctor" in lab.segue("--help", check=True).stdout


def test_the_agent_still_gets_the_variable(lab, python_path):
    started = lab.segue("run", "claude", check=True).stdout
    hex_id = launch.prepare([str(lab.bin / "claude")], lab.project, {})
    launched = lab.segue("launch", hex_id, "--no-pause", check=True).stdout
    assert started == launched == f"the agent has {python_path}\n"


def test_nor_does_a_segue_that_is_started_without_its_script(lab, python_path, monkeypatch):
    monkeypatch.setattr(environment, "COMMAND", "not-installed")
    assert "doctor" in lab.run([*environment.own_command(), "--help"], check=True).stdout


def test_a_folder_that_segue_needs_may_be_named_there(lab):
    needed = os.pathsep.join(folder for folder in sys.path if os.path.isabs(folder))  # noqa: PTH117
    assert "doctor" in lab.segue("--help", env={"PYTHONPATH": needed}, check=True).stdout
