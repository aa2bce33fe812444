import pytest

from tests.desktop.fixtures import desktop, start_desktop, windows  # noqa: F401

from .person import Person


@pytest.fixture
def person(lab, desktop):  # noqa: F811
    """Someone who has run Segue before, with stand-ins for Claude Code and Codex."""
    made = Person(lab, desktop)
    made.install("claude", "codex")
    made.was_welcomed()
    yield made
    made.assert_no_fault()
