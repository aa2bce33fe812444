from tests.cli.conftest import project, segue  # noqa: F401
from tests.handoff.conftest import desk  # noqa: F401
