"""Reading only a session's words gives search the same text as reading all of it."""

from contextlib import nullcontext

import pytest

from converters.agents import BUILT_IN, built_in
from tests import samples
from watcher.search import documents


@pytest.mark.parametrize(
    ("agent", "name"),
    [(agent, one.name) for agent in BUILT_IN for one in sorted(samples.FOLDER.glob(f"{agent}/*/"))],
)
def test_a_samples_document_is_unchanged(agent, name, monkeypatch):
    refs = samples.install(agent, name)
    light = [documents.document(ref, built_in(agent)) for ref in refs]
    monkeypatch.setattr(documents, "words_only", nullcontext)
    assert light == [documents.document(ref, built_in(agent)) for ref in refs]
