import pytest

from tests.autopilot.conftest import panes  # noqa: F401
from tests.cli.conftest import segue  # noqa: F401
from tests.morning.nights import Night, repository
from tests.run.conftest import accounts  # noqa: F401


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / "my café_app.v2")


@pytest.fixture
def night(project, segue):  # noqa: F811
    return Night(project, segue)
