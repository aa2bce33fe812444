"""What each agent did, as a patch."""

import shutil
import subprocess

from tests.bundles.machines import commit, git, write
from tests.morning.nights import APP, Night, repository, state
from tests.transcripts import Transcript

TOKEN = "ghp_" + "a1B2" * 9


def test_it_is_a_patch_of_every_stretch_that_git_can_apply(night, project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    night.hand_off()
    write(project, {"latin.txt": b"caf\xe9\r\n"}), (project / "notes.txt").unlink()
    commit(project, {"app.py": APP + "second\n"})
    night.second.limit(armed=False)
    night.segue.place(night.second.key, "pi")
    write(project, {"app.py": APP + "third\n"})
    patch = night.segue("diff", night.key).stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=copy, check=True, capture_output=True)
    headings = [line.split(":")[0] for line in patch.decode("latin-1").split("\n") if ": checkpoint" in line]
    assert (state(copy), len(headings), headings[1], b"# Commit " in patch) == (
        state(project),
        2,
        "# pi",
        True,
    )
    assert night.changes("--since", "2") == {"app.py": "modified"}
    assert night.changes(str(project / "latin.txt")) == {"latin.txt": "added"}
    assert "# Checkpoint 2" in night.segue("diff", night.key, "--stat").stdout


def test_the_persons_later_edits_are_not_the_agents(night, project):
    night.hand_off(), write(project, {"theirs": "x"}), night.end()
    write(project, {"mine": "x"})
    assert (night.changes(), night.report()["files"]) == ({"theirs": "added"}, ["theirs"])


def test_secrets_are_not_shown(night, project):
    night.hand_off()
    write(project, {"config/master.key": "sesame-4711\n", "deploy.sh": f"TOKEN={TOKEN}\n"})
    for said in (night.segue("diff", night.key, *more).stdout for more in ((), ["--json"])):
        assert ("config/master.key" in said, "sesame" in said, TOKEN in said) == (True, False, False)
    unmasked = night.segue("diff", night.key, "--no-mask").stdout
    assert ("sesame" in unmasked, TOKEN in unmasked) == (False, True)


def test_a_value_copied_from_a_secret_file_is_not_shown(night, project):
    write(project, {".env": "DB_PASSWORD=sesame-4711\n"})
    night.hand_off(), write(project, {"backup.txt": "sesame-4711\n"})
    said = night.segue("diff", night.key).stdout
    assert ("backup.txt" in said, "sesame" in said) == (True, False)


def test_a_shared_folder_is_named(night, project):
    night.hand_off()
    assert "shared" not in night.segue("diff", night.key).stdout
    other = Transcript(project / "lib").prompt("Other work.").reply()
    assert "shared with another task" in night.segue("diff", night.key).stdout
    assert night.segue.json("diff", night.key)["shared_with"] == [other.key]


def test_on_a_terminal_it_is_paged_coloured_and_harmless(lab, segue):
    night = Night(repository(lab.project / "app"), segue)
    night.hand_off(), write(night.folder, {"new": "\x1b]0;title\x07text\n"})
    git(night.folder, "config", "--global", "core.pager", "cat -v")
    lab.terminal(["segue", "diff", night.key]).wait_for("^[[32m+text^[[m")
    git(night.folder, "config", "color.ui", "never")
    terminal = lab.terminal(["segue", "diff", night.key], env={"GIT_PAGER": "cat -A"})
    terminal.wait_for("+text$")
