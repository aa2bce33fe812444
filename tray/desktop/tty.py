"""Putting a terminal right after an agent that was ended has left it raw, or on the alternate screen."""

import os
import sys
from contextlib import suppress
from typing import Any

from converters.support.terminals import PLAIN, RESTORE

__all__ = ["PLAIN", "RESTORE", "modes", "restore"]


def modes() -> list[Any] | None:
    """Of this process's terminal, to give to `restore`."""
    if sys.platform != "win32":
        import termios

        with suppress(termios.error):
            return termios.tcgetattr(0)
    return None


def restore(saved: list[Any] | None, *, killed: bool) -> None:
    """Unread keys are dropped, since they were meant for the agent that has gone.

    One that was not `killed` has left the alternate screen, and leaving it twice would move the cursor.
    """
    if sys.platform != "win32" and saved:
        import termios

        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)
    with suppress(OSError):
        os.write(1, RESTORE if killed else PLAIN)
