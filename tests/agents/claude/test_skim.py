"""Skimming must give search just what the reader would."""

import pytest
from msgspec.structs import replace

from converters.agents import built_in
from tests import samples
from tests.cases.test_cases import STORES, lay_out
from tests.transcripts import Transcript
from watcher.search.documents import document

CLAUDE = built_in("claude")


def assert_agrees(refs):
    for ref in refs:
        assert document(ref, CLAUDE)[1:] == document(ref, replace(CLAUDE, skim=None))[1:]


@pytest.mark.parametrize("name", sorted(folder.name for folder in (samples.FOLDER / "claude").iterdir()))
def test_samples(name):
    assert_agrees(samples.install("claude", name))


@pytest.mark.parametrize("case", sorted(STORES.glob("claude-*")), ids=lambda case: case.name)
def test_cases(case, home, tmp_path):
    lay_out(case, home, tmp_path)
    assert_agrees(CLAUDE.sessions(samples.store_of("claude"), ""))


def test_a_plain_transcript_is_skimmed_without_its_results():
    session = Transcript().prompt("<command-name>/review</command-name>")
    session.call("Edit", file_path="/project/a.py", old_string="a", new_string="b").result().reply(
        "Reviewed."
    )
    session.line(type="ai-title", aiTitle="A review")
    assert [message.role for message in CLAUDE.skim(session.ref).messages] == [
        "user",
        "assistant",
        "assistant",
    ]
    assert document(session.ref, CLAUDE) == ("A review", "/review", "Reviewed.", "a.py")
