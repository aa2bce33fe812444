from typing import get_args

import pytest
from msgspec.structs import replace

from watcher.home import journal

STOP = journal.Entry(kind="interrupted", at=1, task="pi:a", session="pi:a", mark="pi:a#1.000")


@pytest.mark.parametrize("kind", get_args(journal.Inner))
def test_an_inner_entry_is_given_only_to_those_who_ask(kind):
    inner = replace(STOP, kind=kind, became="codex:b")
    journal.add(inner)
    journal.add(STOP)
    assert (journal.entries(), list(journal.numbered())) == ([STOP], [(2, STOP)])
    assert journal.entries(inner=True) == [inner, STOP]


@pytest.mark.parametrize("kind", get_args(journal.Inner))
def test_only_left_open_and_jobs_are_said_once_of_an_ending(kind):
    added = [journal.add(replace(STOP, kind=kind, at=at)) for at in (2, 2, 3)]
    assert added == [True, False, kind not in ("left-open", "jobs")]


def test_two_tasks_are_held_read_only_at_one_moment():
    held = [journal.Entry(kind="read-only", at=1, task=key, session=key, mark="") for key in ("pi:a", "pi:b")]
    assert [journal.add(entry) for entry in held] == [True, True]


def test_a_journal_is_read_whole_across_its_pages(monkeypatch):
    monkeypatch.setattr("watcher.home.records._PAGE", 2)
    entries = [journal.Entry(kind="handoff", at=at, task="t", session="s", mark="m") for at in range(1, 6)]
    for number, entry in enumerate(entries, 1):
        journal.add(entry)
        assert journal.entries() == entries[:number]
