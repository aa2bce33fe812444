import json
import os
import time
from uuid import uuid4

import pytest

from converters.agents import BUILT_IN, built_in
from converters.support.times import stamp
from tests.transcripts import Transcript
from tests.usage import install, report_claude, rollout
from watcher.home import paths


@pytest.fixture(autouse=True)
def _installed(home, monkeypatch):
    install(home, monkeypatch, "claude", "codex", "pi")


def configure(text):
    paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
    paths.settings_file().write_text(text)


def rows(segue):
    return {row["agent"]: row for row in segue.json("status")}


def test_with_no_figure_none_is_made_up(segue):
    Transcript().prompt().reply()
    found = rows(segue)
    assert list(found) == list(BUILT_IN)
    assert [label for label, row in found.items() if row["available"]] == ["claude", "codex", "pi"]
    assert found["codex"] == {
        "agent": "codex",
        "available": True,
        "limited_until": None,
        "connected": False,
        "observed_at": None,
        "last_used_at": None,
        "windows": [],
    }
    assert found["claude"]["last_used_at"]
    text = segue("status").stdout
    assert (text.count("no figure"), "%" in text) == (3, False)
    assert "`segue connect claude`" in text
    assert segue("status", "--line").stdout == "no usage figures\n"
    assert "not both" in segue("status", "--line", "--json", status=2).stderr


def test_the_newest_figure_of_each_limit_counts_until_its_reset(segue):
    now = int(time.time())
    rollout((80, 300, now + 600), (20, 10080, now + 86400), at=now - 900)
    rollout((92, 300, now + 600), (31, 10080, now + 86400), at=now - 120)
    rollout((100, 300, now + 900), (7, 90, now - 1), at=now - 60, limit="spark")
    codex = rows(segue)["codex"]
    assert codex["windows"] == [
        {"name": "five_hour", "used_percent": 92, "resets_at": stamp(now + 600)},
        {"name": "seven_day", "used_percent": 31, "resets_at": stamp(now + 86400)},
        {"name": "spark/five_hour", "used_percent": 100, "resets_at": stamp(now + 900)},
    ]
    assert (codex["available"], codex["observed_at"]) == (True, stamp(now - 60))
    assert segue("status", "--line").stdout == "codex 92%\n"
    text = segue("status").stdout
    assert all(part in text for part in ("nearly spent", "█████████░ 92%", "2 min ago", "* only for spark"))


def test_a_reset_window_does_not_bring_back_an_older_figure(segue):
    now = int(time.time())
    rollout((95, 300, now + 600), at=now - 900)
    rollout((10, 300, now - 5), at=now - 60)
    assert rows(segue)["codex"]["windows"] == []


def test_each_account_has_its_own_figures_limit_and_live_sessions(segue, home):
    now = int(time.time())
    configure('[stores."claude@work"]\npath = "~/work"\n')
    Transcript(root=home / "work").prompt().limit(3 * 86400)
    Transcript("/shop").prompt().call().owned_by(os.getpid(), "waiting")
    report_claude(five_hour=(42, now + 3600), seven_day=(99.6, now + 6.5 * 86400))
    rollout((100, 300, now + 600))
    found = rows(segue)
    assert [(found[a]["available"], found[a]["connected"]) for a in ("claude", "claude@work", "codex")] == [
        (True, True),
        (False, False),
        (False, False),
    ]
    assert [window["used_percent"] for window in found["claude"]["windows"]] == [42, 99.6]
    assert (found["claude@work"]["windows"], found["codex"]["limited_until"]) == ([], stamp(now + 600))
    text = segue("status").stdout
    assert all(part in text for part in ("1 waiting in shop", "limited until", "░ 99%"))
    assert max(map(len, text.splitlines())) < 80
    line = segue("status", "--line").stdout
    assert line.startswith("claude 99% | ")
    assert line.endswith(" | 1 waiting\n")


def resumed(segue, sessions):
    return [segue.json("resume", session.key, "--no-launch")["agent"] for session in sessions]


def test_five_sessions_pass_over_a_nearly_spent_favourite_for_an_unused_account(segue, project):
    configure('prefer = ["codex"]\n[stores."claude@work"]\npath = "~/work"\n')
    rollout((92, 300, time.time() + 600))
    sessions = [Transcript(project).prompt(str(uuid4())).limit() for _ in range(5)]
    assert resumed(segue, sessions) == ["claude@work"] * 5


def test_work_just_handed_counts_against_an_account_but_a_repeat_goes_where_it_went(segue, project):
    configure('prefer = ["codex", "pi"]\n')
    rollout((75, 300, time.time() + 600))
    sessions = [Transcript(project).prompt().limit() for _ in range(4)]
    assert resumed(segue, sessions) == ["codex", "codex", "pi", "pi"]
    assert [segue.json("resume", one.key, "--no-launch")["reopened"] for one in sessions] == [True] * 4


def test_with_no_desktop_the_doctor_advises_nothing_that_needs_one_and_fits_the_screen(segue, home):
    configure(f'prefer = ["codx"]\n[stores."claude@work"]\npath = "~/{"long-name/" * 9}"\n')
    text = segue("doctor").stdout
    assert max(map(len, text.splitlines())) < 80
    checks = {check["name"]: check for check in json.loads(segue("doctor", "--json").stdout)["checks"]}
    assert (checks["terminal"]["status"], checks["terminal"]["advice"]) == ("off", None)
    assert "autostart on`" not in text
    assert "segue watch" in checks["watcher"]["advice"]


def test_with_no_agent_the_doctor_says_how_to_get_one(segue, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    assert "agents.ID.command" in segue.json("doctor")["checks"][0]["advice"]


def test_the_doctor_asks_every_agent_at_once(segue, home):
    (asked := home / "asked").mkdir()
    for name in BUILT_IN:  # each answers only once all have been asked
        everyone = f'[ "$(ls {asked} | wc -l)" -eq {len(BUILT_IN)} ]'
        script = f"#!/bin/sh\ntouch {asked}/{name}\nuntil {everyone}; do sleep 0.1; done\necho 1.2.3\n"
        (home / "bin" / built_in(name).program).write_text(script)
        (home / "bin" / built_in(name).program).chmod(0o755)
    assert {agent["version"] for agent in segue.json("doctor")["agents"]} == {"1.2.3"}
