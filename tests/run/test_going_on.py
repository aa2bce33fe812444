"""What `segue run` does at an interruption, with stand-ins."""

import json
import sys
import time

import pytest

from tests.lab import wait_until
from tests.lab.drivers.common import write
from tests.run.preparing import enter, shell
from tests.transcripts import Transcript
from watcher.home import journal

BOTH = ("--then", "claude@b,claude@c")
HEADLESS = ("run", "claude", "--headless", "--prompt=Go.")
UNREADABLE_IN_B = """
from tray.cli import main
from watcher.run import own_session
from watcher.tasks import decision
look, decision.START_PATIENCE = own_session.OwnSession.look, 3
own_session.OwnSession.look = lambda own, alive: 1 / 0 if own._store.name else look(own, alive=alive)
main()
"""


def told():
    return [(entry.kind, entry.to or entry.reason) for entry in journal.entries()]


def headless(lab, *args):
    done = lab.segue("run", "claude", "--headless", "--json", "--prompt", "Fix it.", *args)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def test_of_two_runs_in_one_folder_only_the_limited_one_goes_on(lab, accounts):
    accounts.settle('to = ["claude@b"]')
    accounts.script(a="work done keys", b="work done")
    limited, other = shell(lab), shell(lab)
    for terminal in (limited, other):
        enter(terminal, "segue run claude")
        terminal.wait_for("listening")
    Transcript(lab.project).prompt("A stranger's task.").limit()
    limited.keys("c", "l")
    screen = limited.wait_for("idle in b")
    assert "hit its usage limit" in screen
    assert ("Continuing in Claude Code (b)." in screen, "listening" in screen) == (True, False)
    assert [accounts.is_alive(launch) for launch in accounts.launches("a")] == [False, True]
    assert ("stranger" in accounts.text("b"), "Done in .claude" in accounts.text("b")) == (False, False)
    wait_until(lambda: len(told()) == 3)
    assert told() == [("interrupted", "usage-limit"), ("handoff", "claude@b"), ("finished", "")]
    assert accounts.supervised() == ["claude", "claude", "claude@b"]

    limited.keys("C-c")  # the terminal is no longer raw
    limited.wait_for("KeyboardInterrupt")
    other.close()
    wait_until(lambda: not accounts.supervised())


def test_beside_a_watcher_with_a_standing_order_a_limit_is_acted_on_once(lab, accounts):
    accounts.settle('to = ["claude@c"]\ngrace_seconds = 0')
    accounts.script(a="keys", b="work done", c="work done")
    watcher = lab.spawn(["segue", "watch", "--json"])
    watcher.wait_for("ready")
    terminal = shell(lab)
    enter(terminal, "segue run claude --then claude@b")
    terminal.wait_for("listening")
    terminal.keys("l")
    terminal.wait_for("idle in b")
    wait_until(lambda: "finished" in dict(told()))
    assert ([kind for kind, _ in told()], accounts.launches("c")) == (
        ["interrupted", "handoff", "finished"],
        [],
    )
    Transcript(lab.project).prompt("Nobody's run.").limit()
    accounts.launched("c")  # so the order was in force


def test_an_old_limit_is_not_acted_on_but_a_new_one_is(lab, accounts):
    old = Transcript(lab.project, clock=lambda: time.time() - 60).prompt().limit()
    accounts.script(a="deaf keys", b="done")
    terminal = shell(lab)
    enter(terminal, f"segue run claude --then claude@b -- --resume {old.id}")
    terminal.wait_for("listening")
    wait_until(accounts.supervised)
    terminal.keys("x")
    terminal.wait_for("key 78")
    assert told() == []
    terminal.keys("l")
    terminal.wait_for("idle in b")  # though it would not end when asked
    assert not accounts.is_alive(accounts.launched("a"))


def test_a_target_that_never_starts_or_fails_at_once_gives_way(lab, accounts):
    accounts.script(a="work limit exit:1", b="exit:9", c="work done")
    status, events = headless(lab, *BOTH)
    assert [event["event"] for event in events] == [
        *("started", "interrupted", "handoff", "failed", "handoff", "finished")
    ]
    assert (status, events[-1]["answer"], accounts.text("b")) == (0, "Done in c.", "")

    (lab.home / ".claude/projects").rename(lab.home / "earlier")
    accounts.script(b="stop auth exit:1")
    status, events = headless(lab, *BOTH)
    assert (status, events[3]["reason"], events[-1]["agent"]) == (0, "auth", "claude@c")


def test_an_untrusted_target_is_passed_over_and_an_untrusted_first_is_refused(lab, accounts):
    (lab.home / "b/.claude.json").unlink()
    accounts.script(a="work limit exit:1", c="work done")
    status, events = headless(lab, *BOTH, "--allow", "edit")
    assert (status, "has not been told to trust" in events[2]["message"]) == (0, True)
    assert not (lab.home / "b/projects").exists()
    assert [accounts.launched(name)["args"][0] for name in "ac"] == ["--permission-mode=acceptEdits"] * 2
    refused = lab.segue("run", "claude@b", "--headless", "--prompt", "Fix it.")
    assert (refused.returncode, "trust" in refused.stderr, accounts.launches("b")) == (1, True, [])


def test_a_countdown_can_be_cancelled(lab, accounts):
    accounts.script(a="work limit:3600", b="work limit")
    terminal = shell(lab)
    enter(terminal, "segue run claude --then claude@b; echo status=$?")
    assert "Waiting for Claude Code's limit to reset" in terminal.wait_for("to go. Ctrl-C cancels.")
    terminal.keys("C-c")
    assert "segue resume claude@b:" in terminal.wait_for("status=130")
    assert told()[-1] == ("gave-up", "cancelled")


def test_only_a_finish_in_the_store_is_success(lab, accounts):
    accounts.script(a="work exit:0")
    done = lab.segue("run", "claude", "--headless", "--prompt", "Fix it.", *BOTH)
    assert (done.returncode, done.stdout, accounts.launches("b")) == (1, "", [])
    assert "before it had finished" in done.stderr


def test_there_is_no_loop(lab, accounts):
    accounts.settle('reasons = ["auth"]\nmax_handoffs = 3')
    accounts.script(a="work auth exit:1", b="work auth exit:1")
    status, events = headless(lab, "--then", "claude@b")
    assert (status, events[-1]["reason"]) == (1, "max-handoffs")
    assert [len(accounts.launches(name)) for name in "ab"] == [2, 2]

    accounts.script(a="work auth exit:1; stop auth exit:1", b="stop auth exit:1")
    status, events = headless(lab, "--then", "claude@b")
    assert (status, events[-1]["reason"]) == (1, "no-target")


@pytest.mark.parametrize("project", ["covered", "left out", "ignored"])
def test_a_run_that_follows_the_settings_heeds_their_projects(lab, accounts, project):
    projects = [str(lab.home / "b" if project == "left out" else lab.project)]
    ignored = [str(lab.project)] if project == "ignored" else []
    accounts.settle(
        f'to = ["claude@b"]\nprojects = {json.dumps(projects)}\n[ignore]\nprojects = {json.dumps(ignored)}'
    )
    accounts.script(a="work await limit exit:1", b="work done exit:0")
    terminal = shell(lab)
    enter(terminal, "segue run claude; echo status=$?")
    # An agent that ends at once is never looked after, in any project.
    wait_until(accounts.supervised)
    (lab.project / "go").touch()
    wait_until(lambda: terminal.screen().count("status=") == 2)
    covered = project == "covered"
    assert (len(accounts.launches("b")), bool(told())) == (int(covered), covered)


def test_a_target_whose_session_cannot_be_read_is_not_ended_for_that(lab, accounts):
    accounts.script(a="work limit exit:1", b="work rest:5 done")
    done = lab.run([sys.executable, "-c", UNREADABLE_IN_B, *HEADLESS, *BOTH])
    assert (done.returncode, "cannot read" in done.stderr) == (1, True), done.stderr
    assert ("Done in b." in accounts.text("b"), accounts.launches("c")) == (True, [])


def test_damaged_records_do_not_stop_a_run(lab, accounts):
    write(lab.home / ".local/share/segue/records.sqlite", "garbage" * 500)
    accounts.script(a="work limit exit:1", b="work done")
    assert headless(lab, *BOTH)[0] == 0


def test_an_agent_from_the_settings_that_cannot_start_gives_way(lab, accounts):
    accounts.settle('[agents.grok]\nname = "Grok"\ncommand = ["grok", "{prompt}"]\nallow = "own"')
    write(lab.bin / "grok", "#!/no/such/node\n")
    (lab.bin / "grok").chmod(0o700)
    accounts.script(a="work rest:1 limit", b="work done")
    enter(terminal := shell(lab), "segue run claude --then grok,claude@b")
    assert "Passing over Grok" in terminal.wait_for("idle in b")


def test_an_agent_is_not_closed_for_a_wait_that_leads_nowhere(lab, accounts):
    (lab.home / ".claude.json").unlink()
    accounts.script(a="work rest:1 unarmed-limit:60")
    enter(shell(lab), "segue run claude")
    wait_until(lambda: ("gave-up", "nowhere") in told())
    assert accounts.is_alive(accounts.launched("a"))


def test_a_session_that_is_opened_elsewhere_during_the_wait_is_the_persons(lab, accounts):
    accounts.script(a="work rest:1 unarmed-limit:8; keys; work done")
    run, other = shell(lab), shell(lab)
    enter(run, "segue run claude")
    run.wait_for("to go.")
    enter(other, f"claude --resume {accounts.launched('a')['session']}")
    run.wait_for("has moved on")
    assert [accounts.is_alive(launch) for launch in accounts.launches("a")] == [False, True]


def test_a_run_ends_if_its_source_was_finished_elsewhere(lab, accounts):
    accounts.script(a="work limit exit:1; work done", b="touch:started await exit:9")
    run = lab.spawn(["segue", *HEADLESS, *BOTH])
    wait_until((lab.project / "started").exists)
    lab.run(["claude", "--print", "--resume", accounts.launched("a")["session"]], check=True)
    (lab.project / "go").touch()
    assert (run.wait(), accounts.launches("c")) == (1, [])


@pytest.mark.parametrize("then", ["b", "a"])
def test_an_agent_that_opens_on_a_question_is_tried_once_headless(lab, accounts, then):
    accounts.script(a="work unarmed-limit:1; await; await", b="await; await")
    accounts.settle(f"wait_minutes = {int(then == 'a')}")
    if then == "b":
        accounts.script(a="work limit")
    impatient = (
        "from watcher.tasks import decision; decision.START_PATIENCE = 3; import tray.cli as c; c.main()"
    )
    lab.terminal(
        [sys.executable, "-c", impatient, "run", "claude", "--then", "claude@b" * (then == "b") or "claude"]
    )
    wait_until(lambda: [kind for kind, _ in told()].count("failed") == 2 and told()[-1][0] != "failed")
    tries = accounts.launches(then)[then == "a" :]
    assert ["--print" in launch["args"] for launch in tries] == [False, True]
