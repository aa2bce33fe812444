from tests.cli.conftest import project  # noqa: F401
from tests.handoff.conftest import desk  # noqa: F401
