"""Whatever a second agent did to the work tree can be taken back, and that can be too."""

import itertools
import os
import shutil
import signal

import pytest

from tests.bundles.machines import commit, git, write
from tests.bundles.test_interrupted import renames, signalled
from tests.morning.nights import APP, MINE, Night, repository, settle, state
from tests.transcripts import Transcript
from watcher.checkpoints import capture, stored
from watcher.home import paths

ODD = ["-rf", "two\nlines", 'quo"te\\', "sp ace*.txt", os.fsdecode(b"caf\xe9")]


def plain(folder):
    folder.mkdir()
    write(folder, {"node_modules/big.js": "x"})
    return folder


def unborn(folder):
    folder.mkdir()
    git(folder, "init")
    return folder


def worktree(folder):
    git(repository(folder.with_name("main")), "worktree", "add", "-b", "other", folder)
    return folder


def sha256(folder):
    folder.mkdir()
    git(folder, "init", "--object-format=sha256")
    commit(folder, {"app.py": APP})
    return folder


@pytest.mark.parametrize("make", [repository, plain, unborn, worktree, sha256])
def test_every_kind_of_change_is_taken_back_and_then_brought_again(tmp_path, segue, make):
    night = Night(folder := make(tmp_path / "a: b"), segue)
    write(folder, dict.fromkeys([*ODD, "private", "run.sh", "folder/inner", "file"], "mine\r\n"))
    (
        (folder / "private").chmod(0o600),
        (folder / "run.sh").chmod(0o755),
        (folder / "link").symlink_to("app.py"),
    )
    before = state(folder)
    night.hand_off()
    for name in (*ODD, "private", "link", "file"):
        (folder / name).unlink()
    shutil.rmtree(folder / "folder"), shutil.rmtree(folder / "lib", ignore_errors=True)
    (outside := tmp_path / "outside").mkdir()
    (folder / "lib").symlink_to(outside), (folder / "run.sh").chmod(0o644)
    write(folder, {"app.py": "theirs\n", "folder": "now a file", "file/inner": "x", "new/deep/one": b"\0\1"})
    night.end()
    after = state(folder)
    saved = night.restore()["saved"]
    assert (state(folder), list(outside.iterdir()), (folder / "new").exists()) == (before, [], False)
    night.restore("--to", saved)
    assert state(folder) == after


def test_the_repository_is_untouched_and_none_of_its_programs_runs(night, project, tmp_path):
    ran = tmp_path / "ran"
    commit(project, {".gitattributes": "*.big filter=big\n*.py diff=big\n", "model.big": "pointer\n"})
    write(project, MINE | {"new.big": "raw\n"})
    for key in ("filter.big.clean", "filter.big.smudge", "diff.big.textconv", "core.fsmonitor", "core.pager"):
        git(project, "config", key, f"touch {ran}")
    for hook in ("post-index-change", "post-checkout", "reference-transaction"):
        write(project, {f".git/hooks/{hook}": f"#!/bin/sh\ntouch {ran}\n"})
        (project / ".git/hooks" / hook).chmod(0o700)
    git_files = {path: path.read_bytes() for path in (project / ".git").rglob("*") if path.is_file()}
    night.hand_off()
    write(project, {"lib/util.py": "theirs\n", "model.big": "theirs\n", "new.big": "theirs\n"})
    night.end()
    night.segue("diff", night.key)
    (warning,) = night.restore()["warnings"]
    assert {path: path.read_bytes() for path in (project / ".git").rglob("*") if path.is_file()} == git_files
    assert (ran.exists(), warning.startswith("model.big stays as it is")) == (False, True)
    assert [(project / name).read_text() for name in ("lib/util.py", "new.big")] == ["util\n", "raw\n"]


def test_it_stores_only_what_git_lacks_and_privately(night):
    night.hand_off()
    kept = list(paths.checkpoints_folder().rglob("*"))
    assert len([path for path in kept if path.parent.parent.name == "objects"]) == len(MINE)
    assert [path for path in kept if path.stat().st_mode & 0o077] == []


def test_commits_stay_and_the_printed_commands_take_them_back(night, project):
    start, before = git(project, "rev-parse", "HEAD"), state(project)
    night.hand_off()
    git(project, "switch", "-c", "theirs")
    commit(project, {"lib/util.py": "theirs\n"})
    night.end()
    commands = night.restore()["git"]
    assert (state(project), git(project, "branch", "--show-current").strip()) == (before, "theirs")
    assert os.system(" && ".join(commands) + " >/dev/null") == 0
    assert (state(project), git(project, "rev-parse", "HEAD")) == (before, start)


def test_a_submodule_and_an_inner_repository_are_held(night, project, tmp_path):
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", repository(tmp_path / "lent"), "sub")
    commit(project, {})
    write(project, {"sub/app.py": "mine\n"}), write(repository(project / "inner"), {"mine": "mine\n"})
    before = state(project)
    night.hand_off()
    git(project / "sub", "checkout", "."), commit(project / "sub", {"lib/util.py": "theirs\n"})
    git(project / "inner", "clean", "-fd")
    night.end()
    assert night.changes().keys() == {"sub/app.py", "sub/lib/util.py", "inner/mine"}
    night.restore()
    assert state(project) == before


def test_an_ignored_file_is_held_only_if_the_conversation_touched_it(night, project):
    write(project, {".env": "KEY=1\n", "build/seen": "a\n", "build/unseen": "a\n", "build/later": "a\n"})
    night.first.call("Read", file_path=str(project / ".env")).result().call(command="cat build/seen").result()
    night.hand_off().write(project / "build/later", "b\n")
    (project / ".env").unlink(), (project / ".gitignore").unlink(), write(project, {"build/seen": "b\n"})
    night.end()
    assert night.changes()["build/later"] == "unheld"
    night.restore()
    found = [(project / name).read_text() for name in (".env", "build/seen", "build/unseen", "build/later")]
    assert found == ["KEY=1\n", "a\n", "a\n", "b\n"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_was_told_to_overlook_is_held(night, project, flag):
    git(project, "update-index", flag, "app.py")
    night.hand_off()
    write(project, {"app.py": APP})
    night.end(), night.restore()
    assert (project / "app.py").read_text() == MINE["app.py"]


def test_line_ends_and_permissions_come_back_as_they_were(night, project):
    commit(project, {".gitattributes": "*.bat text eol=crlf\n", "a.bat": "one\r\ntwo\r\n"})
    (project / "a.bat").chmod(0o600)
    before = state(project)
    night.hand_off()
    write(project, {"a.bat": "one\r\n2\r\n"})
    night.end()
    assert "a.bat; +1 -1 lines" in night.segue("report").stdout
    night.restore()
    assert state(project) == before


def test_uncommitted_work_outlives_the_repository(night, project):
    night.hand_off()
    shutil.rmtree(project / ".git"), (project / "notes.txt").unlink()
    night.end(), night.restore()
    assert [(project / name).read_text() for name in ("notes.txt", "lib/util.py")] == [
        MINE["notes.txt"],
        "util\n",
    ]


def test_what_is_too_large_is_named_and_left_alone(night, project, monkeypatch):
    monkeypatch.setattr(capture, "LARGEST_FILE", 1000)
    write(project, {"data.csv": "x" * 2000})
    night.hand_off()
    write(project, {"data.csv": "small"})
    night.end()
    assert "data.csv is left out" in night.segue("diff", night.key).stdout
    assert ("data.csv" in night.restore()["warnings"][0], (project / "data.csv").read_text()) == (
        True,
        "small",
    )


def test_only_the_named_paths_change_and_only_when_asked(night, project, monkeypatch):
    night.hand_off(), night.wipe(), night.end()
    after = state(project)
    assert "bring back  notes.txt" in night.segue("restore", night.key, "--dry-run").stdout
    assert "--yes" in night.segue("restore", night.key, status=1).stderr
    assert "no checkpoint 9" in night.segue.error("restore", night.key, "--to", "9")
    assert "is not in" in night.segue.error("restore", night.key, "../other")
    assert state(project) == after
    monkeypatch.chdir(project / "lib")
    assert night.restore("../notes.txt")["files"] == [{"path": "notes.txt", "change": "added"}]
    assert (project / "app.py").read_text() == APP


def test_it_refuses_while_any_agent_works_there(night, project):
    night.hand_off(), night.wipe(), night.end()
    Transcript(project / "lib").prompt().call().owned_by(os.getpid())
    assert "is working in that folder" in night.segue.error("restore", night.key, "--yes")
    assert not (project / "notes.txt").exists()


def test_an_ignored_file_in_the_way_is_not_destroyed(night, project):
    night.hand_off()
    (project / "notes.txt").unlink(), write(project, {"notes.txt/.env": "KEY=1\n"})
    night.end()
    assert "is in the way" in night.segue.error("restore", night.key, "--yes")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_kill_the_next_look_finds_all_or_nothing(night, project):
    before = state(project)
    night.hand_off(), night.wipe(), write(project, {"new/a": "a"}), night.end()
    after, seen = state(project), []
    for step in itertools.count():
        if not signalled(signal.SIGKILL, step, night.restore, renames):
            break
        night.restore("--dry-run")
        seen.append([after, before].index(state(project)))
        night.restore("--to", "2")
    assert len(seen) >= 3


def test_a_full_disk_changes_nothing(lab, segue):
    script = """
    mount -t tmpfs -o size=1m tmpfs disk && cp -a app disk/ && cd disk/app || exit 99
    segue resume $1 --to claude@b --cwd . --no-launch >/dev/null && rm large && echo theirs > notes.txt
    cat /dev/zero > ../filler; segue restore $1 --yes; echo "status $?"; ls -A; cat notes.txt
    """
    night = Night(repository(lab.project / "app"), segue)
    (
        write(night.folder, {"large": "x" * 300_000}),
        (lab.project / "disk").mkdir(),
        night.first.limit(armed=False),
    )
    done = lab.run(["sh", "-c", script, "sh", night.key])
    assert done.stdout.endswith("status 1\n.git\n.gitignore\napp.py\nlib\nnotes.txt\ntheirs\n"), done
    assert "No space left" in done.stderr.partition("Error:")[2]


def test_repeating_a_handoff_does_not_make_the_damage_the_checkpoint(night, project):
    night.hand_off(), night.wipe(), night.end()
    night.segue.place(night.key, "claude@b")
    night.restore()
    assert (project / "notes.txt").exists()


def test_none_is_taken_where_the_person_wants_none(night):
    settle("checkpoints = false")
    night.hand_off()
    assert "no checkpoint" in night.segue.error("diff", night.key)
    assert not paths.checkpoints_folder().exists()


def test_a_command_goes_on_without_one_and_says_so(home, segue):
    night = Night(home, segue)
    night.hand_off()
    assert any("holds your whole home" in warning for warning in night.placed["warnings"])


def test_old_ones_go_and_a_newer_format_is_refused(night, project, segue):
    night.hand_off()
    file = stored.folder_of(night.key) / "1.json"
    file.write_text(file.read_text().replace('"version": 1', '"version": 2'))
    assert "newer Segue" in segue.error("diff", night.key)
    os.utime(file, (0, 0))
    Night(project, segue).hand_off()
    assert not file.parent.exists()


def test_a_project_that_the_repository_around_it_ignores_is_held(project, segue):
    (folder := project / "build/trial").mkdir(parents=True)
    night, before = Night(folder, segue), state(folder)
    night.hand_off(), (folder / "notes.txt").unlink(), write(folder, {"new": "x"})
    night.end(), night.restore()
    assert state(folder) == before


def test_a_committed_file_comes_back_into_an_ignored_folder(night, project):
    write(project, {"build/kept": "kept\n", "build/litter": "x"})
    git(project, "add", "--force", "build/kept"), commit(project, {})
    before = state(project)
    night.hand_off(), git(project, "rm", "build/kept"), commit(project, {}), night.end()
    assert night.changes() == {"build/kept": "deleted"}
    night.restore()
    assert state(project) == before


def test_a_submodule_that_was_only_checked_out_is_not_emptied(night, project, tmp_path):
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", repository(tmp_path / "lent"), "sub")
    commit(project, {}), git(project, "submodule", "deinit", "--force", "sub")
    night.hand_off(), git(project, "submodule", "update", "--init"), night.end()
    assert (night.changes(), night.restore()["files"]) == ({}, [])
    night.second.limit(armed=False), night.segue.place(night.second.key, "pi")
    git(project, "submodule", "deinit", "--force", "sub"), night.restore()
    assert (project / "sub/app.py").read_text() == APP


def test_what_is_gone_for_good_is_named(night, project):
    write(project, {".env": "KEY=1\n"}), commit(repository(project / "inner"), {"own": "x"})
    night.hand_off(), git(project, "clean", "-ffdx"), night.end()
    (warning,) = night.restore()["warnings"]
    assert warning.endswith(": .env and inner.")


def test_from_a_detached_head_the_printed_commands_move_no_branch(night, project):
    commit(project, {"later": "x"}), git(project, "switch", "--detach", "HEAD~")
    heads = git(project, "rev-parse", "HEAD", "main")
    night.hand_off(), git(project, "switch", "main"), night.end()
    assert os.system(" && ".join(night.restore()["git"]) + " >/dev/null") == 0
    assert git(project, "rev-parse", "HEAD", "main") == heads


def test_an_ignored_folder_with_committed_files_is_part_of_its_repository(project):
    commit(project, {".gitignore": "lib/\n"})
    assert capture.root_of(str(project / "lib"), os.environ) == project
