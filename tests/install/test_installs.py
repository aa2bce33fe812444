"""Segue as people get it: a wheel, a git URL and a bundle, each run far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from converters import marks
from converters.agents import BUILT_IN
from tests import samples
from tests.app.person import Person
from tests.lab import wait_until
from tests.lab.guard import CHECKOUT

pytestmark = pytest.mark.install


def run(*argv, env=None, cwd=None):
    """A build tool. It runs outside the lab, since it may need the package index."""
    done = subprocess.run(
        argv,
        env=os.environ | (env or {}),
        cwd=cwd or Path.home(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{argv} printed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The files that a commit of the checkout would hold, less the tests."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!tests"]
    for name in run("git", "-c", f"safe.directory={CHECKOUT}", *listing, cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / "source" / name)
    return tmp_path / "source"


@pytest.fixture
def install(uv, index_env, source, tmp_path):
    """Install into a new environment, remove the source, and return the `segue` there."""

    def install(requirement):
        environment = tmp_path / "environment"
        run(uv, "venv", "--python", sys.executable, environment, env=index_env)
        run(uv, "pip", "install", "--python", environment, requirement, env=index_env)
        shutil.rmtree(source)
        return environment / "bin/segue"

    return install


def assert_works(lab, program):
    def segue(*args):
        return lab.run([program, *args], check=True).stdout

    assert segue("--version").startswith("segue 0.")
    assert marks.HANDSHAKE in segue("demo", "--no-tray")
    assert "#prefer" in Path(segue("settings").strip()).read_text(encoding="utf-8")
    (lab.project / "tray.py").write_text("raise SystemExit(9)")
    shown = lab.run([program, "--help"], env={"PYTHONPATH": "."}, check=True).stdout
    assert "doctor" in shown  # the help imports every command

    sessions = {agent: samples.only(agent, "killed-mid-tool") for agent in BUILT_IN}
    assert {row["agent"] for row in json.loads(segue("list", "--all", "--json"))} == set(BUILT_IN)
    order = ["--to", "codex", "--cwd", lab.project, "--no-launch", "--json"]
    handoff = json.loads(segue("resume", sessions["claude"].key, *order))
    placed = Path(handoff["path"]).read_text(encoding="utf-8")
    assert handoff["fidelity"] == "native"
    assert all(words in placed for words in ("marmalade", marks.STUB, marks.HANDSHAKE))


def test_the_wheel_works_outside_the_checkout(lab, uv, index_env, source, install, tmp_path):
    run(uv, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, source, env=index_env)
    (wheel,) = tmp_path.glob("*.whl")
    segue = install(wheel)
    assert_works(lab, segue)
    assert segue.with_name("segue-tray").is_file()
    api = "import segue; print(segue.__file__)"
    assert run(segue.with_name("python"), "-c", api).startswith(str(tmp_path / "environment"))


@pytest.mark.parametrize("how", ["in place", "a new environment"])
def test_a_watcher_restarts_after_uv_has_upgraded_it(lab, uv, index_env, source, tmp_path, how):
    environment = tmp_path / "environment"
    make = [uv, "venv", "--clear", "--python", sys.executable, environment]
    install = [uv, "pip", "install", "--python", environment, "--reinstall-package", "segue", source]
    run(*make, env=index_env)
    run(*install, env=index_env)
    watcher = lab.spawn([environment / "bin/segue", "watch", "--json"])
    watcher.wait_for("indexed")
    (source / "tray/__init__.py").write_text("print('the new version')")
    if how == "a new environment":
        run(*make, env=index_env)
    run(*install, env=index_env)
    wait_until(lambda: watcher.stdout.count("indexed") == 2, explain=watcher.describe)
    assert (watcher.lines()[2], watcher.poll(), watcher.stderr) == ("the new version", None, "")


def test_an_install_from_a_git_url_works(lab, source, install):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *words, cwd=source)
    assert_works(lab, install(f"git+{source.as_uri()}"))


@pytest.mark.desktop
def test_the_linux_bundle_hands_off_from_its_tray(lab, desktop, source, tmp_path):
    folders = ["--distpath", tmp_path / "dist", "--workpath", tmp_path / "build"]
    run(sys.executable, "-m", "PyInstaller", *folders, source / "packaging/segue.spec")
    shutil.rmtree(source)
    segue = tmp_path / "dist/segue/segue"
    (lab.bin / "segue").unlink()
    (lab.bin / "segue").symlink_to(segue)

    person = Person(lab, desktop)
    person.install("codex")
    person.was_welcomed()
    person.start_segue()
    desktop.wait_for_icon("calm")
    session = person.claude("shop").hit_limit()
    desktop.click_button("Resume in Codex")
    start = person.wait_for_start()
    assert (start["cwd"], start["argv"][:2]) == (str(session.cwd), ["resume", *lab.sessions("codex")])
    assert [name for name in start["env"] if name.startswith(("LD_", "_PYI"))] == []
    person.quit_segue()
    person.assert_no_fault()

    session.path.unlink()
    shutil.rmtree(lab.home / ".codex")
    assert_works(lab, segue)
