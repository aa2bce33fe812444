"""The ways in which a signed-in Claude Code stops, and what follows on each road."""

import json
import time

import pytest

from tests.autopilot.panes import Panes
from tests.handoffs import assert_heard_wrap_up
from tests.lab import ANSWER, PROMPT, Call, Step, wait_until
from tests.lab.scenarios import RUNNING, WRAP_UP
from tests.run.preparing import enter, shell
from watcher.home import journal

pytestmark = pytest.mark.agents

RESTART = 15  # seconds within which the supervisor would start a dead worker again
SLOW = Step(calls=(Call("shell", {"command": f"touch {RUNNING} && tail -f /dev/null"}),))


@pytest.fixture(autouse=True)
def _agents(lab):
    lab.play("claude", WRAP_UP)
    lab.play("codex")


def asked(lab, *args):
    return json.loads(lab.segue(*args, "--json", check=True).stdout)


def newest(lab, **wanted):
    """The first session listed, once it is as wanted."""
    found = wait_until(
        lambda: [one for one in asked(lab, "list")[:1] if wanted.items() <= one.items()],
        explain=lambda: asked(lab, "list"),
    )
    return found[0]


def claude_account(lab):
    return next(one for one in asked(lab, "status") if one["agent"] == "claude")


def test_a_wrap_up_limits_the_account_and_wakes_until_the_person_cancels_that(lab):
    terminal = lab.interface("claude")
    terminal.submit(PROMPT)
    session = newest(lab, reason="usage-limit", may_wake=True)
    assert claude_account(lab)["limited_until"] == session["resets_at"] is not None
    (task,) = asked(lab, "report")
    assert task["needs_you"]
    terminal.keys("Escape")
    newest(lab, reason="usage-limit", may_wake=False, resets_at=session["resets_at"])


def test_a_limit_on_one_model_leaves_the_account_usable_and_does_not_wake(lab):
    lab.play("claude", [Step(fail="usage-limit", limit="seven_day_opus")])
    lab.interface("claude").submit(PROMPT)
    assert newest(lab, reason="usage-limit")["may_wake"] is False
    assert claude_account(lab)["limited_until"] is None


def test_a_wrap_up_goes_on_under_the_standing_order(lab):
    panes = Panes(lab)
    pane = panes.open(["claude"])
    panes.wait_for(pane, "shift+tab")
    panes.watch('[auto]\nto = ["codex"]\ngrace_seconds = 1\n')
    panes.submit(pane, PROMPT)
    assert_heard_wrap_up(lab.first_request("codex"))
    panes.wait_for(pane, ANSWER)
    assert lab.run(["pgrep", "-x", "claude"]).stdout == ""


def test_a_wrap_up_goes_on_under_run(lab):
    terminal = shell(lab)
    enter(terminal, "segue run claude --then codex")
    terminal.wait_for("shift+tab")
    terminal.submit(PROMPT)
    assert_heard_wrap_up(lab.first_request("codex"))
    terminal.wait_for(ANSWER)


def test_a_headless_wrap_up_goes_on_and_alone_is_no_success(lab):
    done = lab.segue("run", "claude", "--then", "codex", "--headless", "--prompt", PROMPT)
    assert (done.returncode, done.stdout) == (0, f"{ANSWER}\n"), done.stderr
    assert_heard_wrap_up(lab.first_request("codex"))
    lab.play("claude", WRAP_UP)
    alone = lab.spawn(["segue", "run", "claude", "--headless", "--prompt", PROMPT])
    wait_until(lambda: any(entry.kind == "deferred" for entry in journal.entries()))
    assert alone.poll() is None


def test_a_session_sent_to_the_background_is_one_task_and_stays_stopped(lab):
    lab.play("claude", [SLOW])
    terminal = lab.interface("claude")
    terminal.submit(PROMPT)
    wait_until((lab.project / RUNNING).exists, explain=terminal.screen)
    (left,) = lab.sessions("claude")
    terminal.submit("/background")
    wait_until(lambda: len(lab.heard_from("claude")) == 2, explain=terminal.screen)
    assert sorted(one["state"] for one in asked(lab, "list")) == ["finished", "working"]
    assert [task["needs_you"] for task in asked(lab, "report")] == [None]

    resume = ("resume", left, "--to", "codex", "--no-launch")
    assert "is still" in lab.segue(*resume).stderr
    placed = asked(lab, *resume, "--stop-source")
    assert left not in placed["source"]
    time.sleep(RESTART)
    assert (len(lab.heard_from("claude")), lab.run(["pgrep", "-x", "tail"]).stdout) == (2, "")


def test_a_background_worker_that_will_be_restarted_is_still_at_work(lab):
    lab.play("claude", [SLOW])
    lab.run(["claude", "--bg", PROMPT], check=True)
    wait_until((lab.project / RUNNING).exists)
    session = newest(lab, state="working")
    (worker,) = json.loads(lab.run(["claude", "agents", "--json"]).stdout)
    lab.run(["kill", worker["pid"]], check=True)
    wait_until(lambda: lab.run(["kill", "-0", worker["pid"]]).returncode)
    assert asked(lab, "list")[0]["state"] == "working"
    asked(lab, "resume", session["id"], "--to", "codex", "--no-launch", "--stop-source")
    time.sleep(RESTART)
    assert len(lab.heard_from("claude")) == 1
