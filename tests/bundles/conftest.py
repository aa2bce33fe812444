import pytest

from tests.transcripts import Transcript

from .machines import COMMITTED, clone, repository, segue


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / "one" / "app", COMMITTED)


@pytest.fixture
def copy(project, tmp_path):
    """The project's committed state, as on another machine."""
    return clone(project, tmp_path / "two" / "the app")


@pytest.fixture
def source(project):
    transcript = Transcript(project).prompt("Fix the build.")
    return transcript.call("Read", file_path=f"{project}/app.py").result("line 1").limit()


@pytest.fixture
def travel(tmp_path, monkeypatch):
    """Pack a session, and move to an empty home. Returns the bundle, and the warnings."""

    def travel(transcript, *options):
        bundle, elsewhere = tmp_path / "work.segue", tmp_path / "elsewhere"
        done = segue("pack", transcript.key, "-o", bundle, *options)
        elsewhere.mkdir()
        monkeypatch.setenv("HOME", str(elsewhere))
        return bundle, done.stderr

    return travel
