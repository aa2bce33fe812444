"""Reports as evidence: whose a session is, what state it is in, and how soon the watcher says so."""

import os
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters.agents.contract import Glance, Owner, Ref, Store
from converters.support import processes
from tests import samples
from tests.hooks.conftest import Account
from tests.watcher.conftest import World
from watcher.core import Core
from watcher.hooks import hook_reports
from watcher.sessions import evidence, hook_evidence
from watcher.sessions.state import Reported, judge

NOW = 1_000_000
OPEN = Glance(ending="open", updated_at=NOW - 10, tool_running=True)
OWNER = Owner(1, "start")
# Above any real pid, so that no real process is asked about.
A, B, STRANGER, DEAD = range(900_000_001, 900_000_005)


@pytest.mark.parametrize(
    ("glance", "owner", "event", "verdict"),
    [
        (OPEN, OWNER, None, "working"),
        (OPEN, OWNER, "working", "working"),
        (OPEN, OWNER, "asked", "waiting"),
        (OPEN, None, "asked", "killed"),
        (replace(OPEN, headless=True), OWNER, "asked", "working"),  # nobody is there to ask
        (OPEN, OWNER, "failed", "working"),  # only the store confirms a limit
        (replace(OPEN, tool_running=False), OWNER, "idle", "working"),  # another hook can carry a turn on
        (OPEN, OWNER, "opened", "killed"),
        (replace(OPEN, reason="overloaded"), OWNER, "opened", "overloaded"),
        (OPEN, replace(OWNER, activity="busy"), "opened", "working"),
        (replace(OPEN, updated_at=NOW), OWNER, "opened", "working"),
        (replace(OPEN, ending="waiting"), OWNER, "working", "waiting"),
        (replace(OPEN, ending="finished"), OWNER, "asked", "finished"),
        (replace(OPEN, ending="ready"), OWNER, "opened", "ready"),
        (replace(OPEN, ending="stopped", reason="cancelled"), OWNER, "asked", "cancelled"),
        (replace(OPEN, ending="stopped", reason="usage-limit"), OWNER, "working", "usage-limit"),
    ],
)
def test_the_state_from_the_store_the_owner_and_the_report(glance, owner, event, verdict):
    ref = Ref(Store("any", Path(), {}), "s", "s", "", NOW - 10)
    status = judge(ref, glance, owner, NOW, 600, event and Reported(event, NOW - 5))
    assert (status.reason or status.state) == verdict


def write_report(account, session, pid, event, detail=""):
    (account.folder / f"reports/{session}.{pid}").write_text(f"1\n{event}\n{detail}\nstart-{pid}\n\n\n")


@pytest.mark.parametrize(
    ("reports", "guessed", "argv", "wanted"),
    [
        ([], B, "gemini", (B, False)),
        ([("s", A, "working"), ("other", B, "working")], B, "gemini", (A, True)),
        ([("s", A, "working")], None, "gemini", (A, True)),
        ([("s", A, "working")], A, "gemini --acp", (A, False)),
        ([("s", A, "working")], A, "editor", (A, False)),
        ([("s", A, "working"), ("other", A, "idle")], A, "gemini", (A, False)),
        ([("s", A, "working"), ("other", A, "closed")], A, "gemini", (A, True)),
        ([("s", A, "working"), ("s", B, "opened")], B, "gemini", (A, False)),
        ([("s", A, "working")], STRANGER, "gemini", (A, False)),
        ([("s", A, "opened")], STRANGER, "gemini", (STRANGER, False)),
        ([("s", DEAD, "working"), ("other", B, "working")], B, "gemini", None),
        ([("s", DEAD, "working"), ("s", A, "working")], A, "gemini", (A, True)),
        ([("s", DEAD, "working")], STRANGER, "gemini", (STRANGER, False)),  # it may run without the hook
        ([("s", A, "closed"), ("other", A, "opened")], A, "gemini", None),
    ],
)
def test_whose_a_session_is_and_whether_theirs_alone(gemini, monkeypatch, reports, guessed, argv, wanted):
    monkeypatch.setattr(processes, "identity", {pid: f"start-{pid}" for pid in (A, B, STRANGER)}.get)
    monkeypatch.setattr(hook_evidence, "_command_line", lambda _: argv.split())
    for report in reports:
        write_report(gemini, *report)
    found = guessed and Owner(guessed, f"start-{guessed}")
    owner, _ = hook_evidence.weigh(Ref(gemini.store, "s", "s", "", NOW), OPEN, gemini.agent, found)
    assert (owner and (owner.pid, owner.sole)) == wanted


def test_a_failure_that_a_helper_reported_is_the_owners(gemini, monkeypatch):
    monkeypatch.setattr(processes, "identity", {pid: f"start-{pid}" for pid in (A, B)}.get)
    write_report(gemini, "s", A, "working")
    os.utime(gemini.folder / f"reports/s.{A}", (NOW, NOW))
    write_report(gemini, "s", B, "failed")
    owner, reported = hook_evidence.weigh(Ref(gemini.store, "s", "s", "", NOW), OPEN, gemini.agent, None)
    assert (owner.pid, reported.event) == (A, "failed")


def test_the_watcher_wakes_on_a_report_and_believes_a_reporters_death_at_once(monkeypatch):
    account, world = Account("claude").connect(), World(monkeypatch)
    transcript = world.session().prompt().call()
    pid = world.own(transcript)
    write_report(account, transcript.id, pid, "working")
    world.start()
    try:
        # Neither the clock nor the transcript moves, so only the report's own file event can tell of this.
        transcript.owned_by(pid, "waiting")
        write_report(account, transcript.id, pid, "asked")
        deadline = time.monotonic() + 20
        while world.status(transcript).state != "waiting" and time.monotonic() < deadline:
            assert world.service.round() <= 0.5
        assert world.status(transcript).state == "waiting"

        world.kill(pid)
        world.service.round()
        assert world.events[-1] == (transcript.key, "interrupted", "killed")
    finally:
        world.stop()


def verdict_on(ref):
    with Core(os.environ) as core:
        status = core.find(ref.key)
    return status.reason or status.state


@pytest.mark.parametrize("agent", ["gemini", "qwen", "hermes", "kilo", "omp"])
@pytest.mark.parametrize(
    ("reports", "verdict"),
    [
        ([(A, "closed", "unanswered", 5)], "cancelled"),
        ([(A, "closed", "unanswered", 5), (B, "closed", "", 9)], "cancelled"),  # looked at, and closed again
        ([(A, "closed", "", 5)], "killed"),
        ([(A, "asked", "", 5)], "killed"),
        ([(A, "closed", "unanswered", -60)], "killed"),  # in an earlier turn
        ([(A, "closed", "unanswered", 5), (B, "working", "", 9)], "killed"),
    ],
)
def test_an_agent_that_was_closed_at_an_approval_was_not_killed(agent, reports, verdict, monkeypatch):
    ref = samples.only(agent, "killed-mid-tool")
    account = Account(agent).connect()
    glance = replace(account.agent.probe(ref), headless=False)  # the samples are of scripted runs
    monkeypatch.setattr(evidence, "masked_glance", lambda *_: glance)
    for pid, event, detail, seconds in reports:
        write_report(account, ref.id, pid, event, detail)
        os.utime(account.folder / f"reports/{ref.id}.{pid}", (glance.updated_at + seconds,) * 2)
    assert verdict_on(ref) == verdict


@pytest.mark.parametrize(
    ("tool", "answered", "unwatched_for", "verdict"),
    [
        ("Bash", False, 0.5, "cancelled"),
        ("Bash", True, 0.5, "killed"),
        ("Bash", False, 60, "killed"),  # it may have been answered meanwhile
        ("mcp__slow__tool", False, 0.5, "killed"),  # its approval would not have shown
    ],
)
def test_the_watcher_notes_that_codex_went_at_an_approval(
    monkeypatch, tool, answered, unwatched_for, verdict
):
    ref = samples.only("codex", "killed-mid-tool")
    account, world = Account("codex").connect(), World(monkeypatch)
    glance = replace(account.agent.probe(ref), headless=False, updated_at=time.time() - 10)
    monkeypatch.setattr(evidence, "masked_glance", lambda *_: glance)
    monkeypatch.setattr(processes, "lock_holder", lambda *_: A)
    (locks := ref.store.root / "thread-writer-locks").mkdir(exist_ok=True)
    (locks / f"{ref.id}.lock").touch()
    monkeypatch.setattr(hook_reports, "children_since", lambda *_: [B] if answered else [])
    monkeypatch.setattr(processes, "variables", lambda *_: {"CODEX_THREAD_ID": ref.id})
    world.alive[A] = f"start-{A}"
    write_report(account, ref.id, A, "asked", tool)
    world.start()
    try:
        assert world.status(ref).state == ("working" if answered else "waiting")
        world.kill(A)
        world.now += unwatched_for
        world.service.round()
        world.settle()
        assert [reason for _, state, reason in world.events if state == "interrupted"] == [verdict]
    finally:
        world.stop()
    assert verdict_on(ref) == verdict


def test_a_report_of_another_accounts_hook_is_not_this_ones(home):
    main = Account("gemini").connect()
    work = Account("gemini", {"GEMINI_CLI_HOME": str(home / "work")}).connect()
    main.run_hook("asked", {"session_id": "s"})
    owners = [
        hook_evidence.weigh(Ref(a.store, "s", "s", "", NOW), OPEN, a.agent, None)[0] for a in (main, work)
    ]
    assert [owner and owner.pid for owner in owners] == [os.getpid(), None]
