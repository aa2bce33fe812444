from tests.autopilot.conftest import panes  # noqa: F401
from tests.run.conftest import accounts  # noqa: F401
