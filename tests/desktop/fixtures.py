"""The fixtures. A test that uses one is marked `desktop`."""

import shutil

import pytest

from tests.lab import needs
from tests.lab.sandbox import SYSTEM_PATH

from .rig import Desktop
from .wine import WINDOWS, Windows


@pytest.fixture
def start_desktop(lab):
    """Takes the options of `Desktop`, for a test that needs no panel or another notifier."""
    return lambda **options: Desktop(lab, **options)


@pytest.fixture
def desktop(lab):
    return Desktop(lab)


@pytest.fixture
def windows(lab):
    """Its own desktop, which has no notifier, is `windows.desktop`."""
    installed = (WINDOWS / "installed.txt").exists() and (WINDOWS / "prefix/ready").exists()
    if not (installed and shutil.which("wine", path=SYSTEM_PATH)):
        pytest.skip(f"needs Wine and Windows CPython; {needs.ADVICE}")
    return Windows(lab, Desktop(lab, notifier=None))
