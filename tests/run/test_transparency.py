"""Behind an alias, `segue run` must change nothing that a person or a script can see."""

import signal

import pytest

from tests.lab import wait_until
from tests.run.preparing import enter, shell

RUN = "segue run claude --then claude@b --"


def test_keys_resizing_and_suspending_reach_the_agent(lab, accounts):
    accounts.script(a="keys")
    terminal = shell(lab)
    enter(terminal, f"{RUN} --model 'a b'")
    terminal.wait_for("listening")
    terminal.keys("C-c", "Escape", "é")
    terminal.wait_for("key 03\nkey 1b\nkey c3\nkey a9")
    terminal.resize(100, 40)
    terminal.wait_for("columns 100")
    terminal.keys("C-z")  # in raw mode, the agent stops only itself
    terminal.wait_for("Stopped")
    enter(terminal, "fg")
    terminal.wait_for("continued")
    terminal.keys("x")
    assert terminal.wait_for("key 78").count("continued") == 1
    terminal.keys("q")
    wait_until(lambda: "continued" not in terminal.screen())
    enter(terminal, "echo status=$?")
    assert "Segue" not in terminal.wait_for("status=0")
    assert [launch["args"] for launch in accounts.launches("a")] == [["--model", "a b"]]


def test_the_terminals_own_signals_act_as_without_it(lab, accounts):
    accounts.script(a="rest:0")
    terminal = shell(lab)
    enter(terminal, RUN)
    terminal.wait_for("idle in")
    terminal.keys("C-z")
    terminal.wait_for("Stopped")
    enter(terminal, "fg")
    wait_until(lambda: terminal.screen().count(RUN) == 3)
    terminal.keys("C-c")
    terminal.wait_for("KeyboardInterrupt")
    enter(terminal, "echo status=$?")
    assert "Segue" not in terminal.wait_for("status=130")
    assert not accounts.launches("b")


def test_the_exit_status_and_a_kill_pass_through(lab, accounts):
    accounts.script(a="exit:7; work")
    terminal = shell(lab)
    enter(terminal, f"{RUN}; echo status=$?; sh -c 'echo $$ > pid; exec {RUN}'; echo status=$?")
    terminal.wait_for("status=7")
    terminal.wait_for("idle in")
    lab.run(["sh", "-c", "kill $(cat pid)"], check=True)
    terminal.wait_for(f"status={128 + signal.SIGTERM}")
    assert not accounts.is_alive(accounts.launched("a", 2))
    assert not list(lab.home.glob(".local/state/segue/runs/*"))


@pytest.mark.parametrize("args", [["mcp", "list"], ["--version"], ["-p", "--", "hello"], []])
def test_a_subcommand_or_a_script_gets_the_agent_itself(lab, accounts, args):
    accounts.script(a="work limit exit:3")
    process = lab.spawn([*RUN.split(), *args])
    assert (process.wait(), process.stderr) == (3, "")
    (launch,) = accounts.launches("a")
    assert (launch["args"], launch["pid"], accounts.launches("b")) == (args, process.pid, [])


@pytest.mark.parametrize(
    ("args", "status", "told"),
    [
        ("claude --headless", 2, "needs --prompt"),
        ("claude --json", 2, "needs --headless"),
        ("claude --prompt hi", 2, "no terminal"),
        ("claude --allow read -- -p hi", 2, "cannot go with it"),
        ("claude --headless --prompt hi --allow read -- --dangerously-skip-permissions", 1, "already sets"),
        ("claude --headless --prompt hi --then codx", 1, "no agent called 'codx'"),
        ("codex", 1, "not on the PATH"),
    ],
)
def test_misuse_starts_nothing(lab, accounts, args, status, told):
    done = lab.segue("run", *args.split())
    assert (done.returncode, told in done.stderr, accounts.launches("a")) == (status, True, []), done.stderr
