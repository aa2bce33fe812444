"""Starting a watcher that outlives the terminal, and a logout over SSH."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from converters.errors import SegueError
from converters.support.programs import DETACHED

from .environment import has_desktop, leave_bundle, own_command

_UNIT = "segue-watcher"
_PATIENCE = 20  # seconds
# A service has none of the shell's variables. It asks a login shell for the agents' own.
_LENT = ("PATH", "HOME", "LANG", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "TMUX", "TMUX_TMPDIR", "XDG_")


def _succeeds(*argv: str) -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE, check=True)
        return True
    return False


def _as_service(command: list[str]) -> bool:
    """A user's services end at their last logout, unless that user may linger."""
    if sys.platform != "linux" or not _succeeds("systemctl", "--user", "show-environment"):
        return False
    lent = [f"--setenv={name}={value}" for name, value in os.environ.items() if name.startswith(_LENT)]
    # The agents that it has started stay open when it stops.
    options = ("--user", "--collect", f"--unit={_UNIT}", "-pKillMode=process", "-pRestart=on-failure")
    lingers = has_desktop() or _succeeds("loginctl", "--no-ask-password", "enable-linger")
    return lingers and _succeeds("systemd-run", *options, *lent, "--", *command)


def start_watcher(is_watching: Callable[[], bool]) -> str:
    """The tray on a desktop, and otherwise `segue watch`. Returns a sentence on how to stop it."""
    leave_bundle()
    command = own_command(windowless=True) if has_desktop() else [*own_command(), "watch"]
    if _as_service(command):
        told = f"It runs as a service of yours. `systemctl --user stop {_UNIT}` ends it."
    else:
        nowhere = subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=Path.home(), stdin=nowhere, stdout=nowhere, stderr=nowhere, **DETACHED
        )
        told = f"It runs in the background, as process {process.pid}."
    deadline = time.monotonic() + _PATIENCE
    while not is_watching():
        if time.monotonic() > deadline:
            raise SegueError("The watcher has not started.", "Run `segue watch` to see why.")
        time.sleep(0.1)
    return "Segue is in the tray." if has_desktop() else told
