"""Handing text to the clipboard, and files to the person's own programs."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from converters.errors import SegueError

from . import wsl
from .environment import leave_bundle
from .subprocesses import spawn

_IN_WINDOWS = {".html": "rundll32.exe"}  # from WSL
_OPENING = 2  # seconds; an opener that is still running then has found a program


def copy_text(text: str) -> bool:
    """False where there is no clipboard, or on Linux no xclip, xsel or wl-clipboard to reach it."""
    import pyperclip

    leave_bundle()
    try:
        pyperclip.copy(text)
        return pyperclip.paste() == text  # a helper that fails does so silently
    except (pyperclip.PyperclipException, OSError, UnicodeError):
        return False


def open_file(path: Path) -> None:
    """Open a text file, a page or a folder, as a double click would."""
    name = str(path.absolute())
    if sys.platform == "win32":
        from os import startfile

        with suppress(OSError):
            startfile(name)
            return
        openers = [["notepad.exe"]]
    elif sys.platform == "darwin":
        openers = [["open"], ["open", "-t"]]
    elif (
        wsl.is_inside()
        and (program := wsl.program(_IN_WINDOWS.get(path.suffix, "notepad.exe")))
        and path.is_file()
    ):
        handler = ["url.dll,FileProtocolHandler"] * (path.suffix in _IN_WINDOWS)
        openers, name = [[program, *handler]], wsl.windows_path(path)
    else:
        openers = [["xdg-open"], ["gio", "open"]]
    if not (path.exists() and any(_opened([*opener, name]) for opener in openers)):
        raise SegueError(f"Cannot open {path}.", "Open it by hand.")


def _opened(argv: list[str]) -> bool:
    try:
        return spawn(argv).wait(_OPENING) == 0
    except subprocess.TimeoutExpired:
        return True
    except OSError:
        return False
