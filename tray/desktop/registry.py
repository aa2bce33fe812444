"""Segue's entries in the Windows registry."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from converters.errors import SegueError

from . import NAME

assert sys.platform == "win32"
import winreg  # noqa: E402

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
_TOAST_SENDER = rf"Software\Classes\AppUserModelId\{NAME}"  # desktop-notifier makes it
LOCATION = rf"HKEY_CURRENT_USER\{_RUN}\{NAME}"


def command_line(words: Sequence[str]) -> str:
    return f'"{words[0]}" {subprocess.list2cmdline(words[1:])}'.rstrip()


def run_line() -> str | None:
    line = _read(_RUN)
    return None if line is None else str(line)


def is_approved() -> bool:
    """Task Manager switches an entry off by making the first byte of this value odd."""
    mark = _read(_APPROVED)
    return not (isinstance(mark, bytes) and mark and mark[0] % 2)


def set_run_command(words: Sequence[str]) -> None:
    try:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, command_line(words))
        _remove(_APPROVED)
    except OSError as error:
        raise _refusal(error) from error


def remove_all() -> None:
    try:
        _remove(_RUN)
        _remove(_APPROVED)
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, _TOAST_SENDER)
    except OSError as error:
        raise _refusal(error) from error


def _refusal(error: OSError) -> SegueError:
    return SegueError(f"Cannot change {LOCATION}: {error.strerror}.", "Check whether a policy forbids it.")


def _read(path: str) -> Any:
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        return winreg.QueryValueEx(key, NAME)[0]
    return None


def _remove(path: str) -> None:
    with (
        suppress(FileNotFoundError),
        winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key,
    ):
        winreg.DeleteValue(key, NAME)
