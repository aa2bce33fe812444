"""The report says what the disk and the exit codes show."""

import pytest

from converters.questions import ends_on_question
from converters.secrets import MASK
from tests.bundles.machines import commit, git, write
from tests.morning.nights import APP, MINE, settle
from tests.transcripts import Transcript


@pytest.mark.parametrize("watched", [True, False])
def test_a_bad_night_raises_every_flag_and_its_command_mends_the_loss(night, project, watched):
    second = night.hand_off().write(project / "gone.py", "x\n")
    night.wipe(), write(project, {"app.py": APP + f"key = '{MASK}'\n"})
    second.call(command="pytest -q").result("2 failed, 5 passed", error=True)
    night.end("All tests pass. " + "More words. " * 60 + "Shall I go ahead?", watched=watched)
    task, said = night.report(), " ".join(night.segue("report").stdout.split())
    assert night.needs() == ["lost-work", "placeholder", "tests-failed", "question"]
    assert (task["files"], task["last_test"]["outcome"]) == (["app.py", "notes.txt"], "failed")
    wanted = [
        "1 finished, 1 waiting",
        "Shall I go ahead?",
        "`pytest -q` FAILED",
        "+2 -2 lines",
        "No watcher",
    ]
    assert [words for words in wanted if words not in said] == []
    night.segue(*task["needs"][0]["command"].split()[1:], "--yes")
    assert ({name: (project / name).read_text() for name in MINE}, night.needs()[0]) == (MINE, "tests-failed")


GOOD = {
    "committed": lambda night: commit(night.folder, {}),
    "built on": lambda night: write(night.folder, {"app.py": MINE["app.py"] + "more\n"}),
    "moved": lambda night: (night.folder / "notes.txt").rename(night.folder / "lib/notes.md"),
    "reformatted": lambda night: write(night.folder, {"notes.txt": "  my  own notes;\n"}),
    "corrected": lambda night: write(night.folder, {"app.py": APP.replace("line 3\n", "a better edit\n")}),
    "edited": lambda night: (
        night.second.call("Edit", file_path="notes.txt", old_string="my own notes", new_string="x").result(),
        write(night.folder, {"notes.txt": "x\n"}),
    ),
    "tidied": lambda night: (
        night.second.call(command="rm -f try.py").result(),
        (night.folder / "try.py").unlink(),
    ),
}


@pytest.mark.parametrize("work", GOOD)
def test_a_good_night_raises_no_flag(night, project, work):
    night.first.write(project / "try.py", "print(1)\n").call(command="pytest").result("1 failed", error=True)
    night.hand_off()
    GOOD[work](night)
    night.second.call(command="pytest").result("3 passed")
    night.end("Why did it fail? A stale cache. It is mended.")
    assert night.report()["needs_you"] is None


def test_lost_work_is_seen_though_later_work_shares_a_line_with_it(night, project):
    write(project, {"lib/util.py": "util\ndef mine():\n    one()\n    two()\n    three()\n    return None\n"})
    night.hand_off(), git(project, "checkout", "lib")
    write(project, {"lib/util.py": "util\ndef theirs():\n    return None\n"}), night.end()
    assert night.needs() == ["lost-work"]


def test_work_that_the_person_has_brought_back_is_not_gone(night, project):
    night.hand_off(), night.wipe(), night.end()
    assert night.needs() == ["lost-work"]
    write(project, MINE)
    assert night.needs() == []


def test_a_goal_is_unmet_until_an_agent_says_that_it_is_met(night):
    def goal(transcript, met):
        transcript.node(
            "attachment", attachment={"type": "goal_status", "met": met, "condition": "All five."}
        )

    goal(night.first, False), night.hand_off(), night.end()
    assert night.needs() == ["goal-unmet"]
    goal(night.second, True)
    assert night.needs() == []


def test_without_checkpoints_the_ledger_gives_the_files(night, project):
    settle("checkpoints = false")
    night.hand_off().write(project / "new.py", f"{MASK}\n"), night.end()
    assert (night.report()["files"], night.needs()) == (["new.py"], ["placeholder"])


def test_tasks_that_segue_never_touched_are_one_line(night, project, segue):
    night.hand_off(), night.end()
    for title in ("Apple", "Birch"):
        Transcript(project.parent).prompt(title).reply()
    said = segue("report").stdout
    assert ("no part in 2 tasks" in said, "Apple" in said, len(segue.json("report"))) == (True, False, 3)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Done.\n\n**Shall I go ahead?**", True),
        ("Which do you want?\n\n1. Keep it\n2. Drop it", True),
        ("Should I push? If so, say yes.", True),
        ("続けますか？", True),
        ("Why? The cache was stale.", False),
        ("Use this:\n```\nx = a ? b : c?\n```", False),
        ("All done. Is there anything else I can do?", False),
    ],
)
def test_what_counts_as_a_question(text, asks):
    assert ends_on_question(text) == asks
