"""`segue run` on the real agents: each is once the one that stops, and once the one that takes over."""

import json
import time

import pytest

from tests.lab import ANSWER, PROMPT, UNATTENDED, Call, Step, few_cases, wait_until
from tests.lab.drivers import DRIVERS
from tests.lab.lab import RETRYING
from tests.run.preparing import enter, shell, use
from watcher.home import journal

pytestmark = pytest.mark.agents

RING = dict(zip(UNATTENDED, [*UNATTENDED[1:], UNATTENDED[0]], strict=True))
CLEARING = {
    "opencode": "/new",
    "kilo": "/new",
    "pi": "/new",
    "omp": "/new",
    "hermes": None,
}  # Hermes would ask first
SETTLING = 5  # seconds; an agent drops keys while it ends a turn or clears, and gives no sign of being done
WORK = [Step(calls=(Call("shell", {"command": "echo listing-$((40+2))"}),)), Step(fail="usage-limit")]


def kinds():
    return [entry.kind for entry in journal.entries()]


@pytest.mark.parametrize("source", few_cases(RING))
def test_a_limit_after_a_clear_goes_on_in_the_same_terminal(lab, source):
    target = RING[source]
    use(lab, source, target)
    lab.play(source, [Step(text="An earlier answer.")])
    lab.play(target)
    terminal = shell(lab, (120, 50))
    own = " ".join(DRIVERS[source].interactive[1:])
    enter(terminal, f"segue run {source} --then {target} -- {own}; echo status=$?")
    terminal.wait_for(DRIVERS[source].ready + (" │" if source == "hermes" else ""))
    if clear := CLEARING.get(source, "/clear"):
        terminal.submit("An earlier task.")
        terminal.wait_for("An earlier answer.")
        time.sleep(SETTLING)
        terminal.submit(clear)
        time.sleep(SETTLING)
    lab.play(source, WORK)
    terminal.submit(PROMPT)

    heard = wait_until(lambda: lab.heard_from(target), RETRYING, terminal.screen)[0]
    assert (heard.text.count("listing-42"), PROMPT in heard.text) == (1, True)
    assert ("An earlier task." in heard.text, heard.violations) == (False, [])
    wait_until(lambda: "finished" in kinds(), explain=terminal.screen)
    assert kinds() == ["interrupted", "countdown", "handoff", "finished"]
    terminal.wait_for(ANSWER)
    if target == "gemini":  # that answer was printed headless, and the input box comes before the history
        terminal.wait_for("Type your message")
        terminal.wait_for(f"✦ {ANSWER}")
        time.sleep(3)
    terminal.submit("And the rest.")  # the terminal works, and is the target's
    wait_until(lambda: "And the rest." in lab.heard_from(target)[-1].text, explain=terminal.screen)
    assert len(lab.heard_from(target)) == 2


@pytest.mark.full
@pytest.mark.parametrize("reports", [True, False])
def test_of_two_geminis_in_one_folder_only_a_proven_session_goes_on(lab, reports):
    use(lab, "gemini", "pi")
    if not reports:
        lab.env["GEMINI_TELEMETRY_ENABLED"] = "false"
    cleared, other = shell(lab), shell(lab)
    for terminal in (cleared, other):
        enter(terminal, "segue run gemini --then pi")
    for terminal in (cleared, other):
        terminal.wait_for("Type your message")
    lab.play("gemini", WORK[1:])
    time.sleep(SETTLING)
    cleared.submit("/clear")
    time.sleep(SETTLING)
    cleared.submit(PROMPT)
    if reports:
        assert PROMPT in lab.first_request("pi").text
        cleared.wait_for(ANSWER)
    else:
        cleared.wait_for("Keep trying")
        cleared.keys("2")  # Stop, after which the store shows the limit
        wait_until(lambda: "usage-limit" in lab.segue("list", "--json").stdout)
        time.sleep(2 * SETTLING)
        lab.run(["sh", "-c", f"kill $(cat /proc/{cleared.pid}/task/*/children)"], check=True)
        cleared.wait_for("could not tell which session")
    assert (kinds().count("handoff"), "Segue" in other.screen()) == (int(reports), False)


@pytest.mark.full
def test_headless_runs_go_through_several_agents_to_the_answer(lab):
    *limited, last = "claude", "codex", "gemini", "pi", "hermes", "qwen"
    use(lab, *limited, last)
    for agent in limited:
        lab.play(agent, [Step(calls=(Call("shell", {"command": f"echo {agent}-$((40+2))"}),)), WORK[1]])
    lab.play(last)
    then = ",".join([*limited[1:], last])
    args = ["run", limited[0], "--then", then, "--headless", "--allow=all", "--prompt", PROMPT]
    done = lab.segue(*args, env={"IS_SANDBOX": "1"}, timeout=RETRYING)
    assert (done.returncode, done.stdout) == (0, f"{ANSWER}\n"), done.stderr
    assert [lab.first_request(last).text.count(f"{agent}-42") for agent in limited] == [1] * len(limited)


@pytest.mark.parametrize("agent", few_cases(UNATTENDED))
def test_a_headless_run_finds_its_session_and_says_what_was_denied(lab, agent):
    use(lab, agent)
    write = Call("write", {"path": str(lab.project / "new.txt"), "content": "x\n"})
    forbidden = Call("shell", {"command": "touch new.txt"}) if agent == "hermes" else write
    lab.play(agent, [Step(calls=(forbidden,)), Step(text=ANSWER)])
    level = "edit" if agent == "hermes" else "read"
    done = lab.segue("run", agent, "--headless", "--json", "--allow", level, "--prompt", PROMPT, timeout=180)
    last = json.loads(done.stdout.splitlines()[-1])
    results = [item.text for item in lab.heard[-1].of("result")]
    assert (done.returncode, last["answer"], len(last["denied"])) == (0, ANSWER, 1), (results, done.stderr)
    assert last["session"] == f"{agent}:{lab.sessions(agent)[0]}"
    assert not (lab.project / "new.txt").exists()
