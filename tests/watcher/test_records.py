"""What a release stored must open in every later one. Add to these; never change them."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff.lineage import Lineage
from watcher.home import journal
from watcher.home.records import Records, Remembered

VERSION_1 = """
CREATE TABLE handoffs (id TEXT PRIMARY KEY, created REAL NOT NULL, record TEXT NOT NULL);
CREATE TABLE notes (name TEXT PRIMARY KEY, value REAL NOT NULL, at REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE states (session TEXT PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE observed (
    session TEXT, path TEXT, call_id TEXT NOT NULL, hashes BLOB NOT NULL, at REAL NOT NULL, PRIMARY KEY (session, path)
);
INSERT INTO handoffs VALUES ('0a1b2c3d4e', 1798160000, '{"id":"0a1b2c3d4e","created":1798160000,
    "source":{"label":"claude","root":"/h/.claude","id":"s","path":"/h/s.jsonl","point":1798159000},
    "target":{"label":"codex","root":"/h/.codex","id":"t","path":"/h/t.jsonl","point":1798160000},
    "cwd":"/p","title":"From Claude Code: x","fidelity":"native","handshake":"words",
    "losses":[{"kind":"secret","count":1,"message":"1 secret masked"}],
    "source_mark":"claude:s#1798159000.000/00000000","options":"None 120000 True","prompted":true,"undone":false}');
INSERT INTO notes VALUES ('ignored-agent:pi', 1e12, 1798160000);
INSERT INTO states VALUES ('claude:s', 'finished None False None 1.000');
INSERT INTO observed VALUES ('claude:s', '/p/a', 'call', x'0102030405060708', 1798160000);
PRAGMA user_version = 1;
"""


def stored(tmp_path, script):
    with closing(sqlite3.connect(tmp_path / "records.sqlite")) as db:
        db.executescript(script)
    return Records(tmp_path / "records.sqlite")


def test_version_1_opens_whole(tmp_path):
    records = stored(tmp_path, VERSION_1)
    (handoff,) = records.handoffs()
    assert Lineage([handoff]).handed_to("claude:s") == ["codex:t"]
    assert (handoff.source.point, handoff.losses[0].kind, handoff.prompted) == (1798159000, "secret", True)
    assert records.remembered() == Remembered(choices={"ignored-agent:pi": 1e12})
    assert records.observed(["claude:s"]) == {("call", "/p/a"): bytes(range(1, 9))}
    assert hash("claude:s") in records.states()


def test_a_newer_version_is_refused_and_left_alone(tmp_path):
    records = stored(tmp_path, VERSION_1 + "PRAGMA user_version = 99")
    before = records.path.read_bytes()
    with pytest.raises(SegueError, match="newer Segue"):
        records.remember(Remembered(paused_until=1))
    assert records.path.read_bytes() == before


def test_tidying_forgets_old_endings_and_never_a_choice(tmp_path):
    notes = "INSERT INTO notes VALUES ('told:a#1', 1, 1), ('ignored-project:/c#', 1, 1);"
    records = stored(tmp_path, VERSION_1 + notes)
    records.tidy()
    assert records.remembered() == Remembered(choices={"ignored-agent:pi": 1e12, "ignored-project:/c#": 1})


def test_tidying_never_lets_a_read_only_task_edit():
    held = journal.Entry(kind="read-only", at=1, task="pi:a", session="pi:a", mark="")
    journal.add(held)
    journal.add(replace(held, kind="stopping"))
    Records().tidy()
    assert journal.entries(inner=True) == [held]


def test_odd_notes_and_rows_do_not_stop_the_migration(tmp_path):
    rows = """
    INSERT INTO handoffs VALUES ('a', 1, '{'), ('b', 2, '{"target": 3}'), ('c', 3, x'ff');
    INSERT INTO notes VALUES ('paused', 'soon', 1), (x'00', 1, 1), ('unheard-of', 1, 1), ('auto-off', 0, 1),
        ('left-open:codex:t#5.000', 6, 6), ('set-aside:C:\\old', 7, 7), ('damaged:C:\\old', 1, 7);
    """
    records = stored(tmp_path, VERSION_1 + rows)
    assert records.remembered() == Remembered(
        choices={"ignored-agent:pi": 1e12}, set_aside={"C:\\old": 7}, shown={"damaged:C:\\old": 1}
    )
    assert len(list(records.journal(0, 0, "claude:s"))) == 1


@pytest.mark.parametrize("upgraded", [False, True])
def test_what_can_be_read_of_a_file_that_is_set_aside_is_kept(tmp_path, upgraded):
    records = stored(tmp_path, VERSION_1 + "INSERT INTO notes VALUES ('paused', 5, 1);")
    if upgraded:
        records.check()
    handoffs, before = records.handoffs(), records.remembered()
    kept = records.set_aside()
    after = records.remembered()
    assert list(after.set_aside) == [str(kept)]
    assert (records.handoffs(), replace(after, set_aside={}), after.paused_until) == (handoffs, before, 5)


def test_processes_that_upgrade_at_once_lose_nothing(tmp_path):
    records = stored(tmp_path, VERSION_1)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(records.remember, [Remembered(told={str(n): 1}) for n in range(8)]))
    assert (len(records.remembered().told), len(records.remembered().choices)) == (8, 1)
