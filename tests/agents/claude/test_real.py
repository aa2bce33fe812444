import json
from pathlib import Path

import pytest

from converters import marks
from tests import building, handoffs
from tests.lab import ANSWER, Call, Step, wait_until

pytestmark = pytest.mark.agents


def state(lab):
    (session,) = json.loads(lab.segue("list", "--json", check=True).stdout)
    return session["state"], session["reason"]


def test_the_interface_shows_the_history_on_the_users_model_and_lists_it_by_title(lab):
    lab.use("claude", model="claude-haiku-4-5")
    ref = handoffs.deliver(building.awkward(lab.project), handoffs.lab_store(lab, "claude")).ref
    picker = lab.terminal(["claude", "--resume"])
    picker.wait_for(handoffs.AWKWARD_TITLE)
    picker.close()
    lab.play("claude")
    terminal = lab.terminal(["claude", *handoffs.resuming(ref, marks.FIRST_PROMPT).args])
    heard = lab.first_request("claude")
    handoffs.assert_heard_awkward(heard)
    assert heard.body["model"] == "claude-haiku-4-5"
    screen = terminal.wait_for(ANSWER)
    assert "Codeword marmalade" in screen
    assert "That part is done." in screen


def test_a_very_long_project_path_gets_the_folder_that_claude_uses(lab):
    (deep := lab.project / ("long😀" * 25) / ("path" * 20)).mkdir(parents=True)
    lab.play("claude")
    lab.run(["claude", "-p", "Hello"], cwd=deep, check=True)
    (own,) = lab.home.glob(".claude/projects/*/*.jsonl")
    placed = handoffs.deliver(building.awkward(deep), handoffs.lab_store(lab, "claude")).ref
    assert placed.path.parent == own.parent


def test_an_approval_is_waiting_and_stop_source_ends_only_that_process(lab):
    lab.use("codex")
    bystander = lab.interface("claude")
    lab.play("claude", [Step(calls=(Call("shell", {"command": "touch asked"}),))])
    terminal = lab.terminal(["claude", "--permission-mode", "default", "Touch it."])
    terminal.wait_for("Do you want to")
    wait_until(lambda: state(lab) == ("waiting", None))
    refused = lab.segue("resume", "last", "--to", "codex", "--no-launch")
    assert (refused.returncode, "--stop-source" in refused.stderr, terminal.running()) == (1, True, True)
    lab.segue("resume", "last", "--to", "codex", "--no-launch", "--stop-source", check=True)
    wait_until(lambda: not terminal.running())
    assert bystander.running()


def test_a_seeded_start_can_read_its_brief_once_the_person_allows_it(lab):
    lab.use("claude")
    store = handoffs.lab_store(lab, "claude")
    handoffs.deliver(building.awkward(lab.project), store, fidelity="seeded")
    (brief,) = lab.home.glob("briefs/*/brief.md")
    lab.play("claude", [Step(calls=(Call("read", {"path": str(brief)}),)), Step(text=ANSWER)])
    launch = handoffs.starting(store, marks.SEED_PROMPT.format(brief=brief), brief.parent)
    terminal = lab.terminal(["claude", "--permission-mode", "default", *launch.args])
    terminal.wait_for("Do you want to")
    wait_until(lambda: terminal.keys("Enter") or lab.heard[1:])
    assert "Codeword marmalade" in lab.heard[1].of("result")[0].text


def test_a_forks_ledger_holds_only_its_own_edits(lab):
    parent = lab.record("claude", "finished")
    write = Call("write", {"path": str(lab.project / "own.py"), "content": "x\n"})
    lab.play("claude", [Step(calls=(write,)), Step(text=ANSWER)])
    lab.run(
        ["claude", "--allowedTools=Write", "--resume", parent, "--fork-session", "-p", "More."], check=True
    )
    (fork,) = set(lab.sessions("claude")) - {parent}
    edits = [json.loads(lab.segue("edits", session, "--json").stdout) for session in (parent, fork)]
    assert [[Path(edit["path"]).name for edit in own] for own in edits] == [["greet.py"] * 2, ["own.py"]]


def test_a_goal_in_a_worktree_is_handed_on_from_there(lab):
    commit = "git -c user.name=lab -c user.email=lab@example.org commit -q --allow-empty -m start"
    lab.run(["sh", "-c", f"git init -q && {commit}"], check=True)
    lab.use("codex")
    build = Call("shell", {"command": "touch started && tail -f /dev/null"})
    lab.play("claude", [Step(calls=(Call("EnterWorktree", {"name": "feat"}),)), Step(calls=(build,))])
    allowed = ["--permission-mode=default", "--allowedTools=Bash,EnterWorktree"]
    terminal = lab.terminal(["claude", *allowed, "--", "/goal the quince tests pass"])
    tree = lab.project / ".claude/worktrees/feat"
    wait_until((tree / "started").exists, explain=terminal.screen)
    terminal.close()
    wait_until(lambda: state(lab) == ("interrupted", "killed"))
    placed = json.loads(lab.segue("resume", "last", "--to", "codex", "--no-launch", "--json").stdout)
    assert placed["cwd"] == str(tree)
    assert "/goal the quince tests pass" in lab.resume("codex", placed["id"], cwd=tree).text


def test_closing_it_at_an_approval_prompt_is_a_cancel(lab):
    lab.play("claude", [Step(calls=(Call("shell", {"command": "touch asked"}),))])
    terminal = lab.terminal(["claude", "--permission-mode", "default", "Touch it."])
    terminal.wait_for("Do you want to")
    terminal.close()
    wait_until(lambda: state(lab) == ("interrupted", "cancelled"))


def test_a_rewind_to_the_start_discards_what_claude_itself_forgets(lab):
    lab.play("claude", [Step(text="First reply."), Step(text=ANSWER)])
    terminal = lab.interface("claude")
    terminal.submit("Codeword quince")
    terminal.wait_for("First reply.")
    terminal.submit("/rewind")
    terminal.wait_for("(current)")
    terminal.keys("Up", "Enter")
    terminal.wait_for("Restore conversation")
    terminal.keys("Enter")
    wait_until(lambda: "First reply." not in terminal.screen(), explain=terminal.screen)
    terminal.keys("C-u")
    terminal.submit("Codeword medlar")
    terminal.wait_for(ANSWER)
    assert "quince" not in lab.heard[-1].text
    shown = wait_until(lambda: ANSWER in (text := lab.segue("show", "last", "--json").stdout) and text)
    assert [m for m in json.loads(shown)["messages"] if "quince" in json.dumps(m)] == []
