"""Usage figures in the tray, and the handoff that the warning offers."""

import json
import time

import pytest

from tests.lab import Call, Step, wait_until
from tests.lab.lab import PROJECT_NAME
from tests.usage import report_claude, rollout
from watcher.home import launches
from watcher.home.records import Records

from .person import Person

pytestmark = pytest.mark.desktop


def test_the_menu_tells_what_is_left_and_of_work_that_is_held_up(lab, desktop, person):
    person.install("pi")
    person.set('prefer = ["codex", "pi"]\n[notifications]\nwaiting_minutes = 0\n')
    rollout((92, 300, time.time() + 5400), (31, 10080, time.time() + 4 * 86400), at=time.time() - 720)
    person.start_segue()
    desktop.wait_for_entry("Codex: 92% used", "as of 12 min ago")
    assert "Codex · 92% used" in str(desktop.tray()["tooltip"])
    assert desktop.labels("Codex: 92% used")[-2:] == ["Claude Code: no figure", "pi: no figure"]

    lab.run(["git", "init", person.project("shop")], check=True)
    person.claude("shop").hit_limit()
    assert desktop.wait_for_notification("shop").buttons == [
        "Resume in pi",
        "Resume at the reset",
        "Dismiss",
    ]
    desktop.wait_for_entry("shop ·", "Resume in Codex (8% left, will ask for trust)")
    desktop.click_menu("shop ·", "Resume in Codex")
    person.wait_for_start()
    desktop.wait_for_icon("calm")
    (handoff,) = Records().handoffs()
    launches.file_of(handoff.id).write_text(json.dumps({"at": time.time() - 30}))
    desktop.wait_for_notification("shop: Codex has not started")
    desktop.wait_for_icon("attention")
    desktop.click_menu("has not started", "Dismiss")
    desktop.wait_for_icon("calm")

    asking = person.claude("blog").ask()
    note = asking.root / f"sessions/{asking.keep_open(lab).pid}.json"
    note.write_text(note.read_text().replace("busy", "waiting"))
    told = desktop.wait_for_notification("blog: Claude Code is waiting for you")
    desktop.wait_for_icon("attention")
    asking.finish()
    person.wait_until_gone(told)
    desktop.wait_for_icon("calm")


@pytest.mark.agents
def test_real_figures_and_a_handoff_when_the_turn_ends(lab, desktop):
    lab.use("claude", "codex")
    person = Person(lab, desktop)
    person.was_welcomed()
    lab.segue("connect", "claude", check=True)
    lab.record("codex", "finished")
    person.start_segue()
    slow = Call("shell", {"command": "touch begun; until test -e go; do sleep 0.2; done"})
    lab.play("claude", [Step("Ready."), Step(calls=(slow,)), Step("The long job is done.")])
    source = lab.interface("claude")
    source.submit("Say hello.")

    def figures():
        rows = json.loads(lab.segue("status", "--json", check=True).stdout)
        found = {
            r["agent"]: {w["name"]: w["used_percent"] for w in r["windows"]} for r in rows if r["windows"]
        }
        return "claude" in found and found

    assert wait_until(figures, explain=source.screen) == {
        "claude": {"five_hour": 42, "seven_day": 31},
        "codex": {"five_hour": 42, "seven_day": 31},
    }
    source.submit("Run the long job.")
    wait_until((lab.project / "begun").exists, explain=source.screen)
    report_claude(five_hour=(85, time.time() + 7200))
    warning = desktop.wait_for_notification("Claude Code will run out")
    assert f"{PROJECT_NAME} can go on in Codex (58% left)." in warning.body
    desktop.click_button("Hand off when this turn ends")
    desktop.wait_for_notification("takes over when this turn ends")
    desktop.click_menu("Cancel the handoff to Codex")
    wait_until(lambda: not desktop.notifications(), explain=person.describe)
    desktop.click_menu("Recent", "Say hello", "After this turn, hand off to Codex")
    desktop.wait_for_entry("Cancel the handoff to Codex")
    assert (source.running(), Records().handoffs()) == (True, [])

    lab.play("codex")
    (lab.project / "go").touch()
    desktop.wait_for_notification("handed to Codex")
    source.wait_for("Ask Codex")  # in the same pane
    assert lab.heard_from("codex") == []  # the turn was finished, so it waits for the person

    def answered():  # Codex drops what is typed while it starts
        source.type("Go on")
        time.sleep(1)
        source.keys("Enter")
        return lab.heard_from("codex")

    assert "The long job is done." in wait_until(answered, explain=person.describe)[0].text
    person.assert_no_fault()
