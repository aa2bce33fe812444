import os
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from converters import ir, marks, pipeline
from converters.agents.hermes import AGENT
from converters.agents.kit import databases
from converters.errors import PlacementError, SegueError
from tests import building, handoffs, samples

from .writing import ID, calling, empty_store, execute, log, reply, result, rows, user, written


def profiles(home, **variables):
    """Each store's name, folder and the profile that a launch asks for."""
    return [
        (store.name, str(store.root.relative_to(home)), handoffs.starting(store, "Go.", home).args[:2])
        for store in AGENT.stores(os.environ | variables)
    ]


def rendered(store, *messages):
    source = building.session(*messages or [building.user("Hi")])
    return handoffs.rendered(pipeline.repair(source), store)


def test_each_profile_is_a_store_and_the_active_one_comes_first(home):
    for name in ("work", "--yolo"):
        (home / ".hermes/profiles" / name).mkdir(parents=True)
    root, work = (".hermes", ("-p", "default")), (".hermes/profiles/work", ("-p", "work"))
    assert profiles(home) == [("", *root), ("work", *work)]
    assert profiles(home, HERMES_HOME=str(home / work[0])) == [("", *work), ("default", *root)]
    (home / ".hermes/active_profile").write_text("work\n")
    assert profiles(home, HERMES_HOME=str(home / root[0])) == [("", *work), ("default", *root)]


def test_without_node_a_session_opens_and_waits(tmp_path):
    ref = written(user("go"))
    launch = handoffs.resuming(
        replace(ref, store=replace(ref.store, env={**os.environ, "PATH": str(tmp_path)})), "Go."
    )
    assert (launch.args[2:], launch.submits) == (("chat", "--resume", ID, "--cli"), False)


@pytest.mark.parametrize(
    "columns", [{"source": "subagent"}, {"source": "cron"}, {"id": "--yolo"}, {"id": "a/../b"}]
)
def test_only_a_persons_sessions_with_safe_ids_are_listed(columns):
    written(user("go"), **columns)
    assert AGENT.sessions(empty_store(), "") == []


def test_the_revision_follows_its_own_session_only():
    ref = written(user("go"), reply("Done."))
    written(user("other"), id="other")
    assert AGENT.sessions(ref.store, ID) == [ref]
    execute("UPDATE messages SET active = 0 WHERE role = 'assistant'")
    assert AGENT.sessions(ref.store, ID)[0].revision != ref.revision


def test_the_log_the_dumps_and_the_write_ahead_file_all_concern_the_newest_sessions():
    ref = written(user("go"))
    for path in (
        log(11, "any"),
        ref.store.root / "state.db-wal",
        ref.store.root / "sessions/request_dump_1.json",
    ):
        assert path.parent in AGENT.watched(ref.store)
        assert AGENT.touched(ref.store, path) == [ref]


def test_a_session_that_is_only_in_the_write_ahead_file_is_read():
    store = empty_store()
    with closing(sqlite3.connect(store.root / "state.db")) as hermes:
        hermes.execute("SELECT * FROM sessions")
        ref = written(user("quince"))
        assert b"quince" in (store.root / "state.db-wal").read_bytes()
        assert AGENT.read(ref, None).last_prompt == "quince"


def test_an_early_database_is_read_but_not_written():
    store = samples.store_of("hermes")
    store.root.mkdir()
    execute("""
        CREATE TABLE sessions(id TEXT PRIMARY KEY, source, started_at);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, session_id, role, content, timestamp);
    """)
    ref = written(user("go"), {"role": "assistant", "content": "Done."}, cwd=None)
    assert AGENT.probe(ref).ending == "finished"
    assert AGENT.read(ref, None).last_prompt == "go"
    with pytest.raises(PlacementError, match="does not know the layout"):
        AGENT.place(store, rendered(store))


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE schema_version SET version = 30",
        "ALTER TABLE messages DROP COLUMN finish_reason",
        "CREATE TRIGGER own AFTER INSERT ON messages BEGIN SELECT cjk_only_in_hermes(new.content); END",
    ],
)
def test_an_unknown_schema_is_refused_and_the_handoff_is_seeded(change, tmp_path):
    store = written(user("go")).store
    execute(change)
    request = handoffs.request(store)
    tiers = pipeline.renderings(building.session(building.user("Hi")), request)
    delivery = pipeline.deliver(tiers, request, tmp_path / "brief.md")
    assert delivery.rendering.fidelity == "seeded"
    assert "state.db" in delivery.warnings[0]
    assert rows("SELECT id FROM sessions") == rows("SELECT session_id FROM messages") == [(ID,)]


def test_a_locked_database_is_still_read_and_placing_says_to_wait(monkeypatch):
    monkeypatch.setattr(databases, "_PATIENCE", 0.05)
    ref = written(user("go"))
    with closing(sqlite3.connect(ref.path)) as hermes:
        hermes.execute("BEGIN IMMEDIATE")
        assert AGENT.probe(ref).ending == "open"
        with pytest.raises(SegueError, match="wait") as raised:
            AGENT.place(ref.store, rendered(ref.store))
    assert not isinstance(raised.value, PlacementError)  # a plainer rendering would only wait again
    assert AGENT.sessions(ref.store, "") == [ref]


def test_a_damaged_database_is_one_clear_error():
    store = empty_store()
    (store.root / "state.db").write_text("not a database" * 100)
    with pytest.raises(SegueError, match="Cannot use"):
        AGENT.sessions(store, "")
    assert AGENT.recognise(store, store.root / "state.db") is None


def test_placements_get_titles_of_their_own_and_leave_the_model_to_the_person():
    store = empty_store()
    refs = [AGENT.place(store, replace(rendered(store), title="Long " * 50)) for _ in range(2)]
    assert all(len(title) <= 100 for (title,) in rows("SELECT title FROM sessions"))
    assert rows("SELECT model, system_prompt, parent_session_id FROM sessions") == [(None, None, None)] * 2
    AGENT.remove(refs[0])
    assert AGENT.sessions(store, "") == refs[1:]
    assert rows("SELECT count(*) FROM messages_fts WHERE messages_fts MATCH 'handshake'") == [(1,)]


@pytest.mark.parametrize(
    "text",
    ["[System: mine]", "received signal 1", "a\u2028b\u2029c", '{"error": "x"}', "[Command interrupted]"],
)
def test_words_that_hermes_gives_a_meaning_read_back_as_written(text):
    store = empty_store()
    step = building.step(ir.Shell("make"), text)
    session = AGENT.read(
        AGENT.place(store, rendered(store, building.user(text), step, building.reply(text))), None
    )
    assert session.first_prompt == session.messages[3].text == text
    assert [(found.text, found.status) for found in session.messages[2].results] == [(text, "ok")]
    assert marks.is_handshake(session.messages[-1].text)


def test_listing_probing_and_reading_use_indexes(monkeypatch):
    written(user("old"), reply("gone", active=0), end_reason="compression", cwd=None)
    ref = written(user("go"), calling("c"), result("c", "ok"), id="child", parent_session_id=ID, cwd=None)
    statements, connect = set(), sqlite3.connect

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(statements.add)
        return db

    with monkeypatch.context() as patched:
        patched.setattr(sqlite3, "connect", traced)
        for use in (AGENT.probe, AGENT.recent, lambda ref: AGENT.read(ref, 1000)):
            use(ref)
        assert AGENT.sessions(ref.store, "") == AGENT.touched(ref.store, ref.path) == [ref]
    bounded = ("ORDER BY id DESC LIMIT", "LIMIT 0", "sqlite_master", "WHERE id > ", "WHERE id BETWEEN")
    queries = [s for s in statements if s.startswith("SELECT") and not any(words in s for words in bounded)]
    steps = [(query, step[3]) for query in queries for step in rows(f"EXPLAIN QUERY PLAN {query}")]
    assert any("messages" in step for _, step in steps)
    assert [pair for pair in steps if pair[1].startswith("SCAN")] == []
    assert all(
        "COVERING INDEX" in step or "B-TREE" in step or "SUBQUERY" in step
        for query, step in steps
        if "session_id =" in query and "FROM messages" in query
    )
