"""Applying a bundle on a full disk, or killed at any step, leaves all of its changes or none."""

import errno
import itertools
import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from random import Random

import pytest

from converters.bundles import apply_changes, collect_changes
from converters.bundles.repository import around
from converters.bundles.transaction import STAGING
from converters.errors import SegueError
from tests.transcripts import Transcript

from .machines import LINES, clone, commit, contents, dirty, git, segue, unpack, write

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
MINE = {"app.py": LINES.replace("line 30\n", "my uncommitted edit\n"), "mine.txt": "untracked\n"}
CHANGING = ("os.rename", "os.link", "os.remove", "os.rmdir", "os.mkdir", "subprocess.Popen")


@pytest.fixture
def changes(project, copy):
    dirty(project)
    write(copy, MINE)
    return collect_changes.capture(around(str(project), os.environ), mask=True).changes


@pytest.fixture
def states(changes, copy, tmp_path):
    """The receiver's tree with none of the changes, and with all."""
    whole = shutil.copytree(copy, tmp_path / "whole")
    with apply_changes.applied(around(str(whole), os.environ), changes):
        assert STAGING not in git(whole, "status", "--short")
    assert "my uncommitted edit" in (whole / "app.py").read_text()
    return contents(copy), contents(whole)


def signalled(number, step, action, counts=lambda event, args: event in CHANGING):
    """Run in a child that signals itself before its `step`th change to the disk. False if there are fewer."""
    if not (child := os.fork()):
        steps = itertools.count()

        def hook(event, args):
            if counts(event, args) and next(steps) == step:
                os.kill(os.getpid(), number)

        try:
            sys.addaudithook(hook)
            action()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def applying_to(tree, changes, *, fails=False):
    repository = around(str(tree), os.environ)

    def action():
        with apply_changes.applied(repository, changes):
            if fails:
                raise SegueError("The session was not placed.")

    return action


def renames(event, _):
    return event == "os.rename"


@pytest.mark.parametrize("fails", [False, True], ids=["going forward", "going back"])
def test_after_a_kill_at_any_step_the_next_run_leaves_all_or_nothing(changes, states, copy, tmp_path, fails):
    nothing, everything = states
    seen = set()
    # Going back is the same as going forward up to its first rename, and again after its last.
    counted = {"counts": renames} if fails else {}
    for step in itertools.count():
        tree = shutil.copytree(copy, tmp_path / f"tree-{step}")
        if not signalled(signal.SIGKILL, step, applying_to(tree, changes, fails=fails), **counted):
            break
        left = contents(tree, skip=(".git", STAGING))
        assert all(found in (nothing.get(name), everything.get(name)) for name, found in left.items())
        assert "app.py" in left
        recovered = around(str(tree), os.environ).recovered
        assert contents(tree) in states, step
        assert recovered or left in states
        seen.add((left in states, contents(tree) == everything))
        shutil.rmtree(tree)
    assert (False, True) in seen
    assert ((False, False) in seen) == fails


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("fails", [False, True])
def test_a_request_to_end_waits_until_the_tree_is_whole(changes, states, copy, number, fails):
    assert signalled(number, 5, applying_to(copy, changes, fails=fails), renames)
    assert contents(copy) == states[0 if fails else 1]
    assert not list(copy.glob(".git/segue*"))


def test_a_kill_during_recovery_is_recovered_from_too(changes, states, copy):
    signalled(signal.SIGKILL, 2, applying_to(copy, changes), renames)
    while signalled(signal.SIGKILL, 2, lambda: around(str(copy), os.environ), renames):
        pass
    assert contents(copy) == states[1]


def test_an_edit_after_the_crash_is_kept_and_the_rest_goes_back(changes, states, copy):
    signalled(signal.SIGKILL, 5, applying_to(copy, changes), renames)
    write(copy, {"untracked-again.txt": "edited since\n"})
    assert "taken back" in around(str(copy), os.environ).recovered
    assert contents(copy) == states[0] | {"untracked-again.txt": (b"edited since\n", False)}


def test_edits_on_both_sides_of_the_crash_are_left_to_the_person(changes, copy):
    signalled(signal.SIGKILL, 5, applying_to(copy, changes), renames)
    write(copy, {"untracked-again.txt": "one", "app.py": "two"})
    with pytest.raises(SegueError, match=r"app\.py has changed since.*then delete"):
        around(str(copy), os.environ)
    assert (copy / STAGING / "old/app.py").read_text() == MINE["app.py"]
    shutil.rmtree(copy / STAGING)
    assert around(str(copy), os.environ).recovered is None
    assert [(copy / name).read_text() for name in ("untracked-again.txt", "app.py")] == ["one", "two"]


def test_unpacking_again_finishes_the_work(changes, states, copy, source, travel):
    bundle, _ = travel(source)
    signalled(signal.SIGKILL, 5, applying_to(copy, changes), renames)
    assert (
        "was interrupted"
        in segue("unpack", bundle, "--to", "pi", "--no-launch", "--cwd", copy, "--apply").stderr
    )
    assert contents(copy) == states[1]


def test_packing_finishes_the_work_first(changes, states, copy, tmp_path):
    signalled(signal.SIGKILL, 5, applying_to(copy, changes), renames)
    assert (
        "was interrupted" in segue("pack", Transcript(copy).prompt().reply().key, "-o", tmp_path / "b").stderr
    )
    assert contents(copy) == states[1]


def test_a_file_system_without_hard_links_will_do(changes, states, copy, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    with suppress(SegueError):
        applying_to(copy, changes, fails=True)()
    assert contents(copy) == states[0]
    applying_to(copy, changes)()
    assert contents(copy) == states[1]


def test_line_endings_and_permissions_are_the_receivers(project, source, travel, tmp_path):
    commit(project, {"lib/.gitattributes": "*.bat text eol=crlf\n", "lib/a.bat": "one\n"})
    git(project, "worktree", "add", copy := tmp_path / "linked")
    write(project, {"lib/a.bat": "one\ntwo\n", "lib/new/b.bat": "three\n"})
    (copy / "lib/a.bat").chmod(0o600)
    unpack(travel(source)[0], "--cwd", copy, "--apply")
    assert (copy / "lib/a.bat").read_bytes() == b"one\r\ntwo\r\n"
    assert (copy / "lib/new/b.bat").read_bytes() == b"three\r\n"
    assert (copy / "lib/a.bat").stat().st_mode & 0o777 == 0o600


def test_a_folder_that_the_changes_empty_goes(project, copy, source, travel):
    shutil.rmtree(project / "lib")
    unpack(travel(source)[0], "--cwd", copy, "--apply")
    assert contents(copy) == contents(project)


# Leaves so many KiB free on a small disk, unpacks, and copies the result out, as only the lab sees the disk.
ON_A_SMALL_DISK = """
mount -t tmpfs -o size=2m tmpfs disk && cp -a receiver disk/app || exit 99
head -c $(( ($(df --output=avail disk | tail -1) - $1) * 1024 )) /dev/zero > disk/filler
HOME=$2 segue unpack bundle --to pi --cwd disk/app --apply --no-launch; status=$?
rm -rf result; cp -a disk/app result; umount disk; exit $status
"""


def test_a_nearly_full_disk_costs_the_receiver_nothing(lab, project, source):
    commit(project, {"large.txt": LINES * 300})
    write(clone(project, lab.project / "receiver"), MINE | {"large.txt": LINES * 300 + "mine\n"})
    dirty(project)
    write(project, {"large.txt": "first\n" + LINES * 300, "new/data.bin": Random(0).randbytes(200_000)})
    segue("pack", source.prompt("x " * 100_000).reply().key, "-o", lab.project / "bundle")
    (lab.project / "disk").mkdir()
    before = contents(lab.project / "receiver", skip=())

    def run(free, home):
        return lab.run(["sh", "-c", ON_A_SMALL_DISK, "sh", free, home])

    # In the last, the files fit, and the session, which goes to the same disk, does not.
    for free, home in [(0, lab.home), (40, lab.home), (200, lab.home), (420, lab.project / "disk")]:
        done = run(free, home)
        assert (done.returncode, bool(re.search("No space left|disk is full", done.stderr))) == (1, True), (
            done.stderr
        )
        assert ("bundle's files" in done.stderr) == (free in (40, 200)), done.stderr
        assert contents(lab.project / "result", skip=()) == before
    assert run(420, lab.home).returncode == 0
    assert (lab.project / "result/large.txt").read_text() == "first\n" + LINES * 300 + "mine\n"
