"""Real agent to real agent. The judge is the target's next request to its model."""

import json
import sqlite3
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from benchmarks import stores
from converters import marks, tokens
from tests import handoffs
from tests.bundles.machines import commit
from tests.converters.test_secrets import TOKEN
from tests.lab import AGENTS, ANSWER, PROMPT, Call, Step, cases, wait_until
from tests.lab.drivers import DRIVERS
from tests.transcripts import Transcript

pytestmark = pytest.mark.agents

NEXT = dict(pairwise((*AGENTS, AGENTS[0])))


def segue(lab, *args):
    return json.loads(lab.segue(*args, "--json", check=True, timeout=180).stdout)


def hand(lab, session, target, *args):
    lab.use(target)
    return segue(lab, "resume", session, "--to", target, "--no-launch", *args)


def stored(lab, key):
    """A session's bytes, or in a database its rows."""
    shown = segue(lab, "show", key)
    if not shown["path"].endswith(".db"):
        return Path(shown["path"]).read_bytes()
    with closing(sqlite3.connect(f"{Path(shown['path']).as_uri()}?mode=ro", uri=True)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")} & {
            "messages",
            "message",
            "part",
        }
        return [
            db.execute(f"SELECT * FROM {t} WHERE session_id = ?", (shown["id"],)).fetchall()
            for t in sorted(tables)
        ]


def assert_a_killed_session_goes(lab, subtests, source, targets):
    key = f"{source}:{lab.record(source, 'killed-mid-tool')}"
    before = stored(lab, key)
    assert before
    assert "unknown" not in [loss["kind"] for loss in segue(lab, "show", key)["losses"]]
    for target in targets:
        with subtests.test(target):
            placed = hand(lab, key, target)
            assert placed["fidelity"] == ("full" if target == source else "native"), placed["warnings"]
            handoffs.assert_heard_scenario(
                lab.resume(target, placed["id"], marks.FIRST_PROMPT), open_call=True
            )
    assert stored(lab, key) == before


@pytest.mark.parametrize("source", AGENTS)
def test_a_killed_session_goes_to_the_next_agent(lab, subtests, source):
    """A ring, which tries each reader and each writer once."""
    assert_a_killed_session_goes(lab, subtests, source, [NEXT[source]])


@pytest.mark.full
@pytest.mark.parametrize("source", AGENTS)
def test_a_killed_session_goes_to_all_the_rest(lab, subtests, source):
    assert_a_killed_session_goes(lab, subtests, source, [agent for agent in AGENTS if agent != NEXT[source]])


@pytest.mark.parametrize(("source", "target"), [("claude", "codex"), ("codex", "claude")])
def test_a_limited_session_goes_on_with_keys(lab, source, target):
    lab.use(source, target, with_key=True)
    key = f"{source}:{lab.record(source, 'usage-limit')}"
    heard = lab.resume(target, hand(lab, key, target)["id"], marks.FIRST_PROMPT)
    handoffs.assert_heard_scenario(heard, open_call=False)


@pytest.mark.parametrize(("source", "target"), [("claude", "codex"), ("codex", "claude")])
def test_a_limited_session_goes_on(lab, source, target):
    key = f"{source}:{lab.record(source, 'usage-limit')}"
    (listed,) = segue(lab, "list")
    assert (listed["reason"], bool(listed["resets_at"])) == ("usage-limit", True)
    before = stored(lab, key)
    heard = lab.resume(target, hand(lab, key, target)["id"], marks.FIRST_PROMPT)
    handoffs.assert_heard_scenario(heard, open_call=False)
    assert "hit its usage limit" in heard.text
    assert stored(lab, key) == before


def test_a_chain_through_every_agent_and_back_keeps_everything(lab):
    first, *others = AGENTS
    key = f"{first}:{lab.record(first, 'killed-mid-tool')}"
    for agent in others:
        placed = hand(lab, key, agent)
        lab.play(
            agent,
            [
                Step(calls=(Call("shell", {"command": f"echo {agent}-$((6*7))"}),)),
                Step(text=f"Said {agent}."),
            ],
        )
        lab.run(DRIVERS[agent].resume(placed["id"], f"Asked-{agent}"), check=True, timeout=180)
        key = f"{agent}:{placed['id']}"
    heard = lab.resume(first, hand(lab, key, first)["id"])
    handoffs.assert_sound(heard)
    history = heard.text.partition(marks.HANDSHAKE)[0]
    wanted = [PROMPT, "listing-42", marks.STUB]
    wanted += [words for agent in others for words in (f"Asked-{agent}", f"{agent}-42", f"Said {agent}.")]
    assert [history.count(words) for words in wanted] == [1] * len(wanted)
    assert sorted(wanted, key=history.index) == wanted
    assert len(heard.of("call")) == 6 + len(others)


@pytest.mark.parametrize("target", cases(AGENTS))
def test_the_replayed_and_seeded_tiers_resume(lab, target):
    source = Transcript(lab.project).prompt(PROMPT).call(command="echo listing").result("listing-42").call()
    heard = lab.resume(target, hand(lab, source.key, target, "--fidelity", "replayed")["id"])
    handoffs.assert_sound(heard)
    said = " ".join(item.text for item in heard.of("text", "assistant"))
    assert (heard.of("call"), "listing-42" in said, marks.STUB in said, PROMPT in heard.text) == (
        [],
        True,
        True,
        True,
    )

    seeded = hand(lab, source.key, target, "--fidelity", "seeded")
    lab.play(target)
    lab.terminal(seeded["argv"])
    assert f"briefs/{seeded['handoff']}/brief.md" in lab.first_request(target).text
    linked = wait_until(lambda: segue(lab, "show", source.key)["handed_to"][1:])
    wait_until(lambda: ANSWER in lab.segue("show", linked[0]).stdout)


def test_a_50_mb_session_arrives_in_budget_without_its_secret_and_with_the_changed_file_named(lab):
    session, path = stores.write_session(lab.home, lab.project, 50_000_000)
    tail = Transcript(lab.project, session_id=session)
    tail.last = json.loads(path.read_bytes()[-5000:].splitlines()[-1])["uuid"]
    tail.call(command="env").result(f"GITHUB_TOKEN={TOKEN}").write(lab.project / "kept.py", "one\n")
    tail.write(lab.project / "touched.py", "one\n").limit()
    (lab.project / "touched.py").write_text("changed by hand\n")
    placed = hand(lab, tail.key, "codex")
    heard = lab.resume("codex", placed["id"], marks.FIRST_PROMPT)
    handoffs.assert_sound(heard)
    history, _, handshake = heard.text.partition(marks.HANDSHAKE)
    assert (stores.FIRST_PROMPT in history, stores.LAST_PROMPT in history) == (True, True)
    sent = history + "".join(json.dumps(item.args) for item in heard.of("call"))
    assert 60_000 < tokens.of_text(sent) <= placed["budget"] == 120_000
    assert ("GITHUB_TOKEN=" in history, TOKEN in str(heard.body)) == (True, False)
    assert ("touched.py: CHANGED" in handshake, "kept.py: CHANGED" in handshake) == (True, False)


def test_work_goes_on_in_a_worktree(lab):
    lab.use("codex")
    commit(lab.project, {"greet.py": "one\n"})
    source = Transcript(lab.project).prompt(PROMPT).write(lab.project / "greet.py", "two\n").limit()
    placed = hand(lab, source.key, "codex", "--worktree")
    lab.play("codex", [Step(calls=(Call("shell", {"command": "pwd; cat greet.py"}),)), Step(text=ANSWER)])
    lab.run(DRIVERS["codex"].resume(placed["id"], "Go on"), cwd=placed["cwd"], check=True, timeout=180)
    handoffs.assert_sound(lab.first_request("codex"))
    assert placed["cwd"] != str(lab.project)
    assert f"{placed['cwd']}\ntwo" in lab.heard[-1].of("result")[-1].text.replace("\\n", "\n")
