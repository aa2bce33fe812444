"""Secrets on each way out of a session."""

import json
from pathlib import Path

import pytest

import segue as api
from benchmarks.secret_forms import leaks
from converters.agents import built_in
from converters.secrets import MASK
from tests.table import WRITTEN
from tests.transcripts import Transcript
from watcher.home import paths

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_no_title_trimmed_output_or_handshake_shows_a_part_of_a_token(segue, project):
    transcript = Transcript(project).prompt(f"https://example.com/{'path/' * 8}?t={TOKEN}&more={'z' * 900}")
    for padding in range(0, 60, 4):
        output = json.dumps([{"p": "p" * padding}, *[{"t": TOKEN}] * 400], separators=(",", ":"))
        transcript.call(command="cat out.json").result(output)
    transcript.limit()
    placed = segue.place(transcript.key, "pi", "--budget", 6000)
    stored = Path(placed["path"]).read_text()
    assert "middle left out" in stored
    for shown in (stored, json.dumps(placed), segue("list").stdout, segue("list", "--json", "--all").stdout):
        assert not leaks(TOKEN, shown)


KEY, MAIL, PASSWORD = "9f2c41d07be35a68c1d4e7f0a2b5c8d9", "mg-4Tq8zLw1Xc7Vb2Nd", "swordfish"
BARE = f"{KEY} and {MAIL} and {PASSWORD}"


def named_early(project):
    transcript = Transcript(project).prompt(f"Why is {MAIL} refused?")
    transcript.call("Read", file_path=f"{project}/.env").result(f"1\tPORT=8123\n2\tMAILGUN={MAIL}")
    transcript.call(command="cat config/master.key").result(KEY)
    return transcript.call(command="printenv DB_PASSWORD").result(PASSWORD).reply()


def used_bare(transcript, project):
    transcript.prompt(f"Deploy the quince with {BARE}").write(project / "deploy.sh", f"deploy {BARE}\n")
    return transcript.reply(f"I used {BARE} for the quince.").prompt("Again").call(command=f"deploy {BARE}")


def padded(transcript):
    for _ in range(40):
        transcript.call(command="cat log").result("a line of a long log\n" * 1000)
    return transcript


def compacted(transcript):
    transcript.node("system", None, subtype="compact_boundary", logicalParentUuid=transcript.last)
    return transcript.prompt("We set things up.", isCompactSummary=True)


def assert_no_leak(*texts):
    assert [secret for secret in (KEY, MAIL, PASSWORD) for text in texts if secret in str(text)] == []


@pytest.mark.parametrize("between", [lambda transcript: transcript, padded, compacted])
def test_a_secret_that_was_named_early_leaves_by_no_way(segue, project, tmp_path, between):
    key = used_bare(between(named_early(project)), project).key
    for args in (
        ["show", key],
        ["show", key, "--turns", "-2:"],
        ["show", key, "--grep", "quince"],
        ["report"],
    ):
        shown = segue(*args).stdout
        assert MASK in shown
        assert_no_leak(shown, segue.json(*args))
    assert_no_leak(segue.json("list"), segue.json("search", "quince"), api.read_session(key))
    assert_no_leak(segue.json("edits", key), segue("edits", key, "--otlp").stdout)
    for fidelity in ("native", "replayed", "seeded"):
        placed = segue.place(key, "pi", "--fidelity", fidelity, "--budget", 20_000)
        assert_no_leak(placed, Path(placed["path"] or paths.brief_file(placed["handoff"])).read_text())
    own = [file for folder in paths.own_folders() for file in folder.rglob("*") if file.is_file()]
    assert paths.search_file() in own
    assert_no_leak(*(file.read_bytes() for file in own))
    segue("pack", key, "-o", tmp_path / "bundle")
    unpacked = segue.json("unpack", tmp_path / "bundle", "--to", "pi", "--no-launch", "--no-mask")
    assert_no_leak(Path(unpacked["path"]).read_text())


@pytest.mark.parametrize("agent", [name for name in WRITTEN if not built_in(name).imports])
def test_each_agents_reader_hears_what_it_lets_go(segue, project, agent):
    source = used_bare(padded(named_early(project)), project)
    copy = segue.place(source.key, agent, "--no-mask", "--budget", 2_000_000)
    source.path.unlink()
    placed = segue.place(f"{agent}:{copy['id']}", "pi", "--budget", 8000)
    stored = Path(placed["path"]).read_text()
    assert "quince" in stored
    assert_no_leak(stored)


def test_a_secret_from_an_earlier_agent_or_a_subagent_is_known_too(segue, project):
    first = Transcript(project).prompt().call(command="printenv DB_PASSWORD").result(PASSWORD).limit()
    later = Transcript(project, session_id=segue.place(first.key, "claude")["id"])
    later.last = json.loads([line for line in later.path.read_text().splitlines() if '"uuid"' in line][-1])[
        "uuid"
    ]
    helper = Transcript(project, isSidechain=True)
    helper.path = later.path.with_suffix("") / "subagents/agent-1.jsonl"
    helper.prompt().call(command="cat config/master.key").result(KEY)
    later.prompt("Go on").reply(f"The quince takes {KEY} and {PASSWORD}.")
    assert_no_leak(segue("show", later.key).stdout, segue.json("search", "quince"), segue.json("report"))
