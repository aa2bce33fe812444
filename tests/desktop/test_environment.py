import os
import sys
from pathlib import Path

import pytest

from tray.desktop import environment

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a login shell")


@pytest.fixture
def profile(home, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    return home / ".profile"


def test_the_login_shell_gives_its_path_and_the_named_variables_through_any_noise(profile, monkeypatch):
    profile.write_text(
        "printf 'Welcome'\ncase $- in *i*) ;; *) return;; esac\n"
        "export PATH=/nvm/bin:$PATH STORE='/a b\nc' MINE=shell SECRET=1\n"
    )
    monkeypatch.setenv("MINE", "given")
    found = environment.login_environment(["STORE", "MINE", "UNSET", "no; name"])
    folders = found.pop("PATH").split(":")
    assert found == {"STORE": "/a b\nc", "MINE": "given"}
    assert folders[0] == "/nvm/bin"
    assert set(os.environ["PATH"].split(":")) < set(folders)


def test_a_shell_that_hangs_gives_way_to_the_remembered_path(profile, home, monkeypatch):
    profile.write_text("sleep 600\n")
    (home / ".local/bin").mkdir(parents=True)
    with monkeypatch.context() as at_setup:
        at_setup.setenv("PATH", "/remembered")
        environment.remember_path()
    monkeypatch.setattr(environment, "LOGIN_SECONDS", 0.2)
    folders = environment.login_environment()["PATH"].split(":")
    assert folders[0] == "/remembered"
    assert str(home / ".local/bin") in folders


def test_in_a_venv_the_command_is_its_script():
    assert environment.own_command() == [str(Path(sys.prefix, "bin/segue"))]


def test_outside_a_venv_the_command_is_the_script_that_was_run(home, monkeypatch):
    (home / "segue").touch()
    monkeypatch.setattr(sys, "base_prefix", sys.prefix)
    monkeypatch.setattr(sys, "argv", [str(home / "segue-tray")])
    assert environment.own_command() == [str(home / "segue")]


@pytest.mark.parametrize(("inside", "outside"), [("/app/_internal", None), ("/app/_internal:/mine", "/mine")])
def test_a_bundle_runs_itself_and_keeps_its_libraries_from_children(monkeypatch, inside, outside):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "_MEIPASS", "/app/_internal", raising=False)
    monkeypatch.setattr(sys, "executable", "/app/segue")
    monkeypatch.setenv("LD_LIBRARY_PATH", inside)
    monkeypatch.setenv("_PYI_ARCHIVE_FILE", "/app/segue")
    environment.leave_bundle()
    environment.leave_bundle()
    assert environment.own_command() == ["/app/segue"]
    assert os.environ.get("LD_LIBRARY_PATH") == outside
    assert "_PYI_ARCHIVE_FILE" not in os.environ
