"""`c3e3ca0/home.tar.gz` holds what that release's own code left in the home `/srv/person`.

It connected three agents and watched three sessions, each at its limit. The first was older than the watcher,
and is to be handed over. The second was stopped, handed to Codex and held read-only. The third was dismissed.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from converters.ir import Message, Session, Text
from watcher.handoff import permissions
from watcher.home import journal, paths, wishes
from watcher.home.records import FORMAT, Records, Remembered
from watcher.settings import settings_file, standing_order

ARCHIVE = Path(__file__).with_name("c3e3ca0") / "home.tar.gz"
OLD, HANDED, DISMISSED = (f"claude:{n * 8}-{n * 4}-4{n * 3}-8{n * 3}-{n * 12}" for n in "012")
CONNECTED = ("claude", "gemini", "pi")


@pytest.fixture(params=["as it is", "upgraded"])
def records(request, home):
    shutil.unpack_archive(ARCHIVE, home)
    records, before = Records(), Records().path.read_bytes()
    if request.param == "upgraded":
        records.remember(Remembered())
    yield records
    with closing(sqlite3.connect(records.path)) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        has_notes = bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchall())
    untouched = records.path.read_bytes() == before
    assert (version, has_notes, untouched) in [(2, True, True), (FORMAT, False, False)]
    assert untouched == (request.param == "as it is")


def test_every_note_arrives(records):
    found, settings = records.remembered(), settings_file.load(remember=False)[0]
    assert (settings.prefer, settings.ignore.agents) == (("codex",), ("qwen",))
    assert round(standing_order.since(settings.auto, found)) == 1798594498
    assert (round(found.first_run), round(found.export_since)) == (1798594499, 1798594499)
    assert (found.paused_until, found.journal_told, found.shown) == (1e12, 2, {"welcomed": 1})
    assert found.hushed == {f"{DISMISSED}#1798594499.507": 1e12}
    assert [(wish.session, wish.to) for wish in wishes.standing(found).values()] == [(OLD, "codex@work")]
    assert (len(found.indexed), "claude" in found.indexed) == (14, True)
    assert list(found.told) == [f"interrupted:{OLD}#1798594497.465"]
    assert {cause.partition("#")[0] for cause in found.sent} == {
        f"interrupted:{key}" for key in (OLD, HANDED, DISMISSED)
    }


def test_the_journal_gains_inner_entries(records):
    (handoff,) = records.handoffs()
    assert [entry.kind for entry in journal.entries()] == ["interrupted", "interrupted", "handoff"]
    interrupted, _, _, left_open, stopping, held = journal.entries(inner=True)
    assert stopping == replace(interrupted, kind="stopping", at=stopping.at, unattended=True)
    assert round(stopping.at, 3) == 1798594504.574  # Codex was stopped too, but never interrupted
    target = handoff.target.key
    assert left_open == journal.Entry(
        kind="left-open", at=left_open.at, task=HANDED, session=target, mark=f"{target}#1798594504.788"
    )
    assert held == journal.Entry(kind="read-only", at=held.at, task=HANDED, session=HANDED, mark="")
    assert held.at == next((paths.state_folder() / "planning").iterdir()).stat().st_mtime


@pytest.mark.parametrize(("spoke_at", "planning"), [(1798594500, True), (1798594510, False)])
def test_a_task_stays_read_only_until_the_person_speaks(records, spoke_at, planning):
    history = Session("codex", "t", None, "", (Message("user", (Text("Go on."),), at=spoke_at),))
    assert permissions.is_planning(history, HANDED) == planning


def test_the_journal_knows_the_moved_entries_as_its_own_and_the_folder_goes(home):
    shutil.unpack_archive(ARCHIVE, home)
    moved = journal.entries(inner=True)[3:]
    assert [journal.add(entry) for entry in moved] == [False] * 3
    Records().tidy()
    assert not (paths.state_folder() / "planning").exists()
    assert moved[-1] in journal.entries(inner=True)


@pytest.mark.parametrize("connect_again", [False, True])
def test_installed_hooks_are_known_and_can_be_taken_out(lab, tmp_path, connect_again):
    shutil.unpack_archive(ARCHIVE, person := tmp_path / "srv/person")
    lab.run(["mount", "--bind", person.parent, "/srv"], check=True)  # the hooks name their home

    def segue(*words):
        return json.loads(lab.segue(*words, "--json", env={"HOME": "/srv/person"}, check=True).stdout)

    found = segue("connect", *CONNECTED, "--yes" if connect_again else "--dry-run")
    assert [one["state"] for one in found] == ["connected"] * 3
    assert [(one["removed"], one["notes"]) for one in segue("disconnect", *CONNECTED)] == [(True, [])] * 3
    left = [path for name in CONNECTED for path in (person / f".{name}").rglob("*") if path.is_file()]
    assert left == [person / ".claude/settings.json"]
    assert not list((person / ".local/share/segue").glob("hooks/*"))
