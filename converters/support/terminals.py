"""What undoes the modes that a killed agent leaves on in its terminal."""

import os
import sys
from contextlib import suppress

from converters.support import processes

_POP_KEYBOARD = b"\x1b[<u"  # each screen has its own stack of keyboard modes
# Bracketed paste, focus and mouse reports, held output and modified keys off; the cursor and plain text on.
_MODES_OFF = b"".join(b"\x1b[?%dl" % mode for mode in (2004, 1004, 1000, 1002, 1003, 1006, 1007, 2026, 2031))
PLAIN = _MODES_OFF + b"\x1b[>4m\x1b[?25h\x1b[0m"
RESTORE = _POP_KEYBOARD + b"\x1b[?1049l" + _POP_KEYBOARD + PLAIN


def put_right(device: str) -> None:
    """Another process's terminal, whose earlier modes nobody has saved."""
    if sys.platform != "win32":
        import termios

        flags = os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK
        with suppress(OSError, termios.error), os.fdopen(os.open(device, flags), "wb", 0) as screen:
            screen.write(RESTORE)
            if device != processes.terminal(os.getpid()):  # that would suspend a Segue in the background
                modes = termios.tcgetattr(screen)
                modes[0] |= termios.ICRNL
                modes[1] |= termios.OPOST
                modes[3] |= termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG
                termios.tcsetattr(screen, termios.TCSANOW, modes)
