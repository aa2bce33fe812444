"""Chains of handoffs, undo, and records that are damaged or cut short."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters import marks
from converters.agents.kit import databases
from tests import samples
from tests.cli.test_resuming import texts
from watcher.home import paths
from watcher.home.records import Records


def carried(segue, transcript, *options):
    placed = segue.place(transcript.key, "codex", *options)
    return " ".join(texts(segue.json("show", f"codex:{placed['id']}"))[:-1]), placed


@pytest.mark.parametrize("recorded_by_the_first_release", [False, True])
@pytest.mark.parametrize("goes_on", [False, True])
def test_turns_that_were_rewound_in_the_original_stay_in_its_successor(
    desk, segue, goes_on, recorded_by_the_first_release
):
    original = desk.session("First.").reply("One.")
    fork = original.last
    successor = desk.successor(original.prompt("Second.").reply("Two.").prompt("Third.").call())
    successor.prompt(marks.FIRST_PROMPT).reply("Three.")
    if recorded_by_the_first_release:
        Records().save(*(replace(h, source=replace(h.source, digest="")) for h in Records().handoffs()))
    original.prompt("Instead.", parent=fork)
    if goes_on:
        original.reply("Otherwise.")
    said, _ = carried(segue, successor)
    assert [said.count(text) for text in ("First.", "Second.", "Two.", "Third.", "Three.")] == [1] * 5
    assert "Instead." not in said


def test_an_original_that_was_rewritten_under_the_same_times_is_not_joined(desk, segue):
    original = desk.session("Keep the tests.").reply().prompt("Go on.").call()
    successor = desk.successor(original).prompt(marks.FIRST_PROMPT).reply()
    original.path.write_text(original.path.read_text().replace("Keep the", "Drop the"))
    assert "Keep the tests." in carried(segue, successor)[0]


def test_what_was_trimmed_is_a_loss_again_once_the_original_is_gone(desk, segue):
    original = desk.session()
    for _ in range(20):
        original.call().result("word " * 1000)
    successor = desk.successor(original, budget=3000).prompt(marks.FIRST_PROMPT).reply()
    assert carried(segue, successor, "--force")[1]["losses"] == []
    original.path.unlink()
    assert "output-trimmed" in [loss["kind"] for loss in carried(segue, successor, "--force")[1]["losses"]]


def test_latest_follows_the_chain_and_a_script_keeps_the_original_with_a_warning(desk, segue):
    original = desk.session().call()
    middle = desk.successor(original).prompt(marks.FIRST_PROMPT).reply("Middle work.").prompt("More.").call()
    last = desk.successor(middle).prompt(marks.FIRST_PROMPT).reply("Last work.")
    said, placed = carried(segue, original)
    assert ("work." in said, placed["source"]) == (False, original.key)
    assert "already handed to Claude Code" in placed["warnings"][0]
    said, placed = carried(segue, original, "--latest")
    assert ("Middle work." in said, "Last work." in said, placed["source"]) == (True, True, last.key)


def test_latest_keeps_an_original_that_went_on_later_and_passes_over_an_unused_placement(desk, segue):
    original = desk.session().call()
    unused = desk.successor(original)
    assert carried(segue, original, "--latest")[1]["source"] == original.key
    reopened = segue.place(unused.key, "claude", "--latest")
    assert (reopened["id"], reopened["argv"][-1]) == (unused.id, marks.FIRST_PROMPT)
    unused.prompt(marks.FIRST_PROMPT).reply()
    original.clock = lambda: unused.clock() + 5
    original.result().reply("Went on here.")
    assert "Went on here." in carried(segue, original, "--latest")[0]


def test_undo_with_a_locked_database_removes_nothing_and_forgets_nothing(desk, segue, home, monkeypatch):
    samples.install("hermes", "finished")
    monkeypatch.setattr(databases, "_PATIENCE", 0.05)
    placed = segue.place(desk.session().limit().key, "hermes")
    for lock in ("BEGIN IMMEDIATE", "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"):
        with closing(sqlite3.connect(home / ".hermes/state.db", isolation_level=None)) as other:
            other.executescript(lock)
            assert "state.db" in segue.error("undo")
    assert segue.json("undo")["id"] == placed["id"]
    assert placed["id"] not in segue("list", "--all", "--json").stdout


def test_a_chain_is_undone_from_its_end(desk, segue):
    original = desk.session().limit()
    first = segue.place(original.key, "claude")
    second = segue.place(f"claude:{first['id']}", "codex")
    assert f"segue undo {second['handoff']}" in segue.error("undo", first["handoff"])
    assert segue.json("show", f"codex:{second['id']}")["handed_from"] == f"claude:{first['id']}"
    segue("undo"), segue("undo")
    assert [session["id"] for session in segue.json("list")] == [original.id]


def test_undo_leaves_a_session_that_is_open_or_just_being_opened(desk, segue):
    successor = desk.successor(desk.session().limit())
    pid = desk.own(successor, "idle")
    assert "may be open" in segue.error("undo")
    desk.alive[pid] = None
    segue("undo")
    assert not successor.path.exists()
    desk.hand_off(desk.session().limit(), to="codex")
    assert "may be open" in segue.error("undo")


def test_undo_takes_the_brief_away(desk, segue):
    brief = paths.brief_file(
        segue.place(desk.session().limit().key, "codex", "--fidelity", "seeded")["handoff"]
    )
    assert brief.is_file()
    segue("undo")
    assert not brief.parent.exists()


def as_if_killed():
    """Turn the one handoff back into an intent."""
    (handoff,) = Records().handoffs()
    Records().save(replace(handoff, pending=True, target=replace(handoff.target, path=None)))


def test_half_a_placement_is_cleared_away_at_the_next_start(desk, segue):
    source = desk.session().call().result().limit()
    path = Path(segue.place(source.key, "claude")["path"])
    as_if_killed()
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:2]))
    assert [session["id"] for session in segue.json("list")] == [source.id]
    assert (path.exists(), Records().handoffs()) == (False, [])


def test_an_unrecorded_placement_that_has_been_used_is_kept_and_recorded(desk, segue):
    successor = desk.successor(source := desk.session().limit())
    as_if_killed()
    successor.prompt("I found it in the picker.").reply()
    assert {s["id"]: s["handed_from"] for s in segue.json("list")} == {
        source.id: None,
        successor.id: source.key,
    }


def test_one_bad_row_breaks_nothing_and_is_told(desk, segue):
    source = desk.session().limit()
    placed = segue.place(source.key, "codex")
    with closing(sqlite3.connect(Records().path)) as db, db:
        rows = [("a", "{"), ("b", '{"id": 3}'), ("c", b"\xff")]
        db.executemany("INSERT INTO handoffs VALUES (?, 1, ?)", rows)
        db.execute("INSERT INTO handoffs VALUES ('d', 1, CAST(x'ff' AS TEXT))")
        db.execute("INSERT INTO hushed VALUES ('a', 'soon', 1)")
    listed = segue("list", "--json")
    assert json.loads(listed.stdout)[0]["handed_to"] == [f"codex:{placed['id']}"]
    assert "passed over: 4" in listed.stderr
    assert segue.json("resume", source.key, "--no-launch")["id"]


def test_a_handoff_sets_damaged_records_aside_and_says_so(desk, segue):
    segue("pause")
    Records().path.write_bytes(b"not a database" * 100)
    told = segue("resume", desk.session().limit().key, "--to", "pi", "--no-launch").stderr
    (kept,) = paths.data_folder().glob("records-damaged-*")
    assert (str(kept) in told, kept.read_bytes(), len(Records().handoffs())) == (
        True,
        b"not a database" * 100,
        1,
    )


def test_latest_steps_back_from_an_unused_placement_only_to_what_it_was_made_from(desk, segue):
    def source_of(transcript):
        return segue.json("resume", transcript.key, "--latest", "--to", "pi", "--dry-run")["source"]

    original = desk.session().call()
    desk.successor(original).prompt(marks.FIRST_PROMPT).reply()
    unused = desk.successor(original, force=True)
    assert source_of(unused) == source_of(desk.successor(unused)) == original.key
    original.result().reply()
    assert source_of(unused) == unused.key
    (elsewhere := desk.folder / "elsewhere").mkdir()
    moved = desk.successor(desk.session().call(), cwd=str(elsewhere))
    used = desk.successor(desk.session().call()).prompt(marks.FIRST_PROMPT).reply()
    assert (source_of(moved), source_of(used)) == (moved.key, used.key)


def test_a_placement_whose_id_was_never_recorded_is_found_by_its_handshake(desk, segue):
    """As for a plug-in that chooses its own ids."""
    other = desk.successor(desk.session("Another task.").limit())
    placed = segue.place(desk.session().limit().key, "claude")
    bystander = desk.session("Unrelated.").reply()
    intent = Records().handoffs()[-1]
    Records().save(replace(intent, pending=True, target=replace(intent.target, id=None, path=None)))
    assert segue.json("undo")["id"] == placed["id"]
    assert [Path(path).exists() for path in (placed["path"], other.path, bystander.path)] == [
        False,
        True,
        True,
    ]


def test_half_a_placement_that_somebody_has_written_in_is_kept(desk, segue):
    successor = desk.successor(desk.session().call().result().limit())
    as_if_killed()
    successor.path.write_text("".join(successor.path.read_text().splitlines(keepends=True)[:2]))
    successor.clock = lambda: time.time() + 5
    successor.prompt("Typed into the half.", parent=None)
    segue("list")
    assert (successor.path.exists(), [handoff.pending for handoff in Records().handoffs()]) == (True, [False])


def test_a_placement_is_found_in_the_store_where_it_was_made_after_the_variables_change(
    desk, segue, monkeypatch
):
    source = desk.session().limit()
    with monkeypatch.context() as patch:
        patch.setenv("CODEX_HOME", str(desk.folder.parent / "other-codex"))
        placed = segue.place(source.key, "codex")
    segue("undo")
    assert not Path(placed["path"]).exists()


def test_a_brief_is_opened_again_only_while_it_is_there(desk, segue):
    source = desk.session().limit()
    first = segue.place(source.key, "codex", "--fidelity", "seeded")
    assert segue.place(source.key, "codex", "--fidelity", "seeded")["argv"] == first["argv"]
    paths.brief_file(first["handoff"]).unlink()
    assert not segue.place(source.key, "codex", "--fidelity", "seeded")["reopened"]
