"""An agent's terminal from outside: what it shows, and whether somebody is at it."""

import os
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from converters.support import processes
from converters.support.programs import which
from watcher.hooks.terminals import Terminal

_EDITORS = frozenset(
    "vi vim nvim view nano pico emacs emacsclient hx helix kak micro joe code subl zed".split()
)
_COARSE = 8  # seconds within which Linux does not note a terminal's use a second time


def of(pid: int) -> Terminal | None:
    tty, found = processes.terminal(pid), processes.variables(pid, ["TMUX", "TMUX_PANE"])
    return Terminal(tty, found.get("TMUX", "").rsplit(",", 2)[0], found.get("TMUX_PANE")) if tty else None


def screen(terminal: Terminal | None, env: Mapping[str, str]) -> str:
    """Empty outside tmux."""
    return _tmux(terminal, env, "capture-pane", "-p")


def show(terminal: Terminal | None, env: Mapping[str, str], text: str, seconds: float) -> None:
    """In tmux's status line."""
    _tmux(terminal, env, "display-message", "-d", str(round(1000 * seconds)), text.replace("#", "##"))


def _tmux(terminal: Terminal | None, env: Mapping[str, str], command: str, *args: str) -> str:
    if not (terminal and terminal.tmux_socket and terminal.tmux_pane and (tmux := which("tmux", env))):
        return ""
    server, pane = (str(tmux), "-u", "-S", terminal.tmux_socket), ("-t", terminal.tmux_pane)

    def ask(*words: str) -> str:
        said = subprocess.check_output([*server, *words], stderr=subprocess.DEVNULL, timeout=2)
        return said.decode(errors="replace")

    with suppress(OSError, subprocess.SubprocessError):
        # The pane's name was inherited, and may be another's.
        if ask("display-message", "-p", *pane, "#{pane_tty}").strip() == terminal.tty:
            return ask(command, *pane, *args)
    return ""


def keys_since(pid: int, moment: float) -> float:
    """When a key was last read from its terminal, if that was after the moment; otherwise 0."""
    with suppress(OSError):
        if (tty := processes.terminal(pid)) and (at := int(Path(tty).stat().st_atime)) > moment:
            return at
    return 0


def listen_for_keys(pid: int, moment: float) -> None:
    """So that the very next key shows, however soon it follows the last."""
    with suppress(OSError):
        if (tty := processes.terminal(pid)) and not keys_since(pid, moment):
            found = Path(tty).stat()
            os.utime(tty, (min(found.st_atime, time.time() - _COARSE), found.st_mtime))


def is_set_aside(pid: int) -> bool:
    """Suspended, or behind an editor. A signal would wait, and end it later with whatever had been typed."""
    import psutil

    tty = processes.terminal(pid)
    chosen = " ".join(processes.variables(pid, ["VISUAL", "EDITOR"]).values()).split()
    editors = _EDITORS | {Path(word).name for word in chosen if not word.startswith("-")}
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_STOPPED:
            return True
        for child in process.children(recursive=True) if tty else ():
            with suppress(psutil.Error, OSError):
                # The second word, since an editor may be a script.
                named = {Path(word).name for word in child.cmdline()[:2]}
                if named & editors and processes.terminal(child.pid) == tty:
                    return True
    return False
