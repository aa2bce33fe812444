"""What a marked test needs from this machine. Each check returns the reason to skip, or None."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from .drivers import DRIVERS
from .drivers.common import INSTALLED
from .sandbox import SYSTEM_PATH, Sandbox, SandboxError

ADVICE = "./dev test --all installs what is missing"
DESKTOP = ["Xvfb", "dbus-daemon", "openbox", "xfce4-panel", "xdotool", "xterm", "import"]


def absent(programs):
    missing = [Path(program).name for program in programs if not shutil.which(program, path=SYSTEM_PATH)]
    return f"needs {', '.join(missing)}; {ADVICE}" if missing else None


def programs(*names):
    """Skip the running test unless they are installed."""
    if reason := absent(names):
        pytest.skip(reason)


@cache
def sandbox():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Sandbox(Path(folder)).close()
        except SandboxError as error:
            return str(error)
    return None


@cache
def agents():
    return absent(["tmux", INSTALLED / "node/bin/node", *(d.program for d in DRIVERS.values())]) or sandbox()


@cache
def desktop():
    return absent(DESKTOP) or sandbox()
