"""Damaged sessions: a seeded few for each agent, and each fault that `python -m tests.fuzz` has found."""

from collections import Counter
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from converters import ir, pipeline
from converters.agents import BUILT_IN, built_in
from converters.errors import SegueError
from converters.support import jsonl, salvage
from tests import building, handoffs, samples
from tests.agents.hermes import writing as hermes
from tests.fuzz import checks


@pytest.mark.parametrize("name", BUILT_IN)
@settings(max_examples=25)
@given(recipe=st.lists(st.integers(0, 2**32 - 1), min_size=3, max_size=8))
def test_a_damaged_session_is_read_or_clearly_refused(name, recipe):
    checks.try_recipe(name, recipe)


@pytest.mark.parametrize("name", ["hermes", "opencode"])
def test_a_schema_with_bytes_that_are_not_text_is_a_clear_error(name):
    ref = samples.only(name, "usage-limit")
    ref.path.write_bytes(ref.path.read_bytes().replace(b"CREATE TABLE", b"CREATE \x9cABLE"))
    with pytest.raises(SegueError, match="schema is damaged"):
        list(built_in(name).sessions(ref.store, ""))


def test_blank_lines_are_not_worth_salvaging(tmp_path, monkeypatch):
    monkeypatch.setattr(salvage, "salvage", lambda line: pytest.fail(f"salvaged {line}"))
    (path := tmp_path / "spaced.jsonl").write_bytes(b'\n\r\n \n{"a":1}\n\n')
    assert list(jsonl.records(path, dict)) == [{"a": 1}]


@pytest.mark.parametrize("unusable", ["NULL", "CAST(x'ff' AS TEXT)"])
def test_a_hermes_continuation_with_no_usable_id_is_passed_over(unusable):
    ref = hermes.written(hermes.user("Go"), end_reason="compression")
    hermes.execute(
        "INSERT INTO sessions(id, source, started_at, parent_session_id)"
        f" VALUES({unusable}, 'cli', 1, '{ref.id}')"
    )
    assert pipeline.read(ref, built_in("hermes")).last_prompt == "Go"


def test_a_long_gap_in_a_hermes_summary_hangs_nothing():
    summary = "Before" + " " * 2_000_000 + "after"
    ref = hermes.written(hermes.user(f"[CONTEXT SUMMARY]: {summary}\n--- END OF CONTEXT SUMMARY ---\nGo"))
    assert [message.text for message in pipeline.read(ref, built_in("hermes")).messages] == [summary, "Go"]


def test_a_hermes_row_that_only_a_damaged_index_lists_is_passed_over():
    ref = hermes.written(hermes.user("Go"), hermes.user("Lost", active=0, compacted=1))
    # An index that SQLite has been made to forget keeps its entries through a deletion.
    hermes.execute(
        "PRAGMA writable_schema = ON; CREATE TABLE hidden AS SELECT * FROM sqlite_master WHERE type = 'index'"
        " AND tbl_name = 'messages'; DELETE FROM sqlite_master WHERE name IN (SELECT name FROM hidden)"
    )
    hermes.execute("DELETE FROM messages WHERE content = 'Lost'")
    hermes.execute("PRAGMA writable_schema = ON; INSERT INTO sqlite_master SELECT * FROM hidden")
    session = pipeline.read(ref, built_in("hermes"))
    assert [message.text for message in session.earlier + session.messages] == ["Go"]


def test_a_call_with_a_long_id_keeps_its_result_when_it_is_squeezed(tmp_path):
    call = building.call(ir.Shell("echo " + "word " * 5000), "call|" + "x" * 30_000)
    steps = building.user("Go"), building.reply(call), building.results(ir.ToolResult(call.id, "said"))
    session = building.session(*steps, cwd=tmp_path)
    delivery = handoffs.deliver(session, samples.store_of("pi"), budget=1500, fidelity="replayed")
    assert "said" in pipeline.read(delivery.ref, built_in("pi")).messages[1].text


def test_text_with_a_nul_after_each_letter_is_not_salvaged_letter_by_letter():
    line = "words ".encode("utf-16-le") * 1000 + b'{"a":1}\n'
    with mock.patch.object(salvage, "_records", wraps=salvage._records) as attempts:
        assert jsonl.decode(line, dict, losses := Counter()) == [{"a": 1}]
    assert (attempts.call_count, losses["damaged"]) == (1, 1)
