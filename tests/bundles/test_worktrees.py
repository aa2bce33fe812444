"""`resume --worktree`."""

import json
import os
from pathlib import Path

from tests.transcripts import Transcript

from .machines import commit, contents, dirty, git, segue, write


def resume(source, *options, status=0):
    done = segue("resume", source.key, "--to", "pi", "--no-launch", "--json", *options, status=status)
    return done.stderr if status else json.loads(done.stdout)


def traces(project):
    return git(project, "branch"), git(project, "worktree", "list"), sorted(project.parent.iterdir())


def test_the_new_tree_has_all_the_work_and_the_old_one_is_untouched(project, source):
    dirty(project)
    write(project, {".env": "A=b"})
    (project / "link").symlink_to("app.py")
    before = contents(project), (project / ".git/index").read_bytes()
    placed = resume(source, "--worktree")
    tree = Path(placed["cwd"])
    assert tree.parent == project.parent
    assert contents(tree) == contents(project, skip=(".git", "build"))
    assert (contents(project), (project / ".git/index").read_bytes()) == before
    assert git(project, "branch", "--show-current") == "main\n"
    assert git(tree, "branch", "--show-current").startswith("segue-pi-")
    assert f"{tree}/app.py" in Path(placed["path"]).read_text()
    assert "new git worktree" in placed["handshake"]


def test_a_session_in_a_subfolder_has_all_its_paths_moved(project):
    source = Transcript(project / "lib").prompt().write(project / "top.txt", "top\n").reply()
    placed = resume(source, "--worktree")
    assert Path(placed["cwd"]).name == "lib"
    assert f"{project}/" not in Path(placed["path"]).read_text()


def test_a_source_that_is_still_working_is_allowed(project):
    source = Transcript(project).prompt().call().owned_by(os.getpid())
    assert "--worktree" in resume(source, status=1)
    assert resume(source, "--worktree")["cwd"] != str(project)


def test_no_hook_or_filter_runs_and_the_person_is_told(project, source, tmp_path):
    commit(project, {".gitattributes": "*.bin filter=spy\n"})
    spy = f"touch {tmp_path}/ran; cat"
    git(project, "config", "filter.spy.smudge", spy)
    for hook in ("post-checkout", "reference-transaction"):
        write(project, {f".git/hooks/{hook}": f"#!/bin/sh\n{spy}\n"})
        (project / ".git/hooks" / hook).chmod(0o700)
    assert (
        "runs no git filter" in segue("resume", source.key, "--to", "pi", "--no-launch", "--worktree").stderr
    )
    assert not (tmp_path / "ran").exists()


def test_a_failure_or_a_dry_run_leaves_no_branch_or_folder(project, source, home):
    dirty(project)
    before = traces(project)
    resume(source, "--worktree", "--dry-run")
    (home / ".pi").write_text("in the way")
    assert ".pi" in resume(source, "--worktree", status=1)
    assert traces(project) == before


def test_a_folder_without_git_is_refused(tmp_path):
    assert "needs a git repository" in resume(Transcript(tmp_path).prompt().reply(), "--worktree", status=1)
