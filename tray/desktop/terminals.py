"""Opening a terminal. It is given only `segue launch HEX`, because several of them parse their arguments."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from converters.errors import SegueError

from . import environment, launch, launch_macos, terminal_choice, wsl
from .subprocesses import spawn

# What comes before the command. Where the desktop has no terminal of its own, this is the order.
_ARGUMENTS = {
    "xdg-terminal-exec": (),
    "ptyxis": ("--new-window", "--"),
    "gnome-terminal": ("--",),
    "kgx": ("--",),
    "konsole": ("-e",),
    "xfce4-terminal": ("-x",),
    "mate-terminal": ("-x",),
    "ghostty": ("-e",),
    "kitty": (),
    "alacritty": ("-e",),
    "wezterm": ("start", "--"),
    "foot": ("-e",),
    "terminator": ("-x",),
    "x-terminal-emulator": ("-e",),
    "xterm": ("-e",),
    "tmux": ("new-window", "--"),
    "wt": ("--",),
}
_ONLY_IF_ASKED = ("tmux", "wt")
_STARTING = 10  # seconds for a terminal to take its launch file, before it makes way for the next


class NoTerminalError(SegueError):
    """No terminal could be opened, so the person must run the command themselves."""


class Terminal(Struct, frozen=True):
    """`command` goes before what the terminal is to run."""

    name: str
    command: tuple[str, ...]
    on_windows: bool = False  # while Segue is inside WSL


def find_terminal(preferred: str | None = None) -> Terminal | None:
    """The terminal that would be tried first. `preferred` is a command line, or on macOS an application."""
    return next(_candidates(preferred), None)


def public_name(terminal: Terminal) -> str:
    """For a bug report: the name of the person's own script stays out of it."""
    is_known = terminal.name in _ARGUMENTS or not terminal.command or terminal.command[0] == "open"
    return terminal.name if is_known or terminal.on_windows else "one that Segue does not know"


def open_terminal(
    argv: Sequence[str],
    cwd: Path | str,
    env: Mapping[str, str | None] | None = None,
    preferred: str | None = None,
    note: Path | None = None,
    inherited: Mapping[str, str] | None = None,
) -> Terminal:
    """Run `argv` in a new terminal. `env` is laid over `inherited`, or else over the shell's variables."""
    if not Path(cwd).is_dir():
        raise SegueError(f"The folder {cwd} is not there.", "Restore it, or choose another.")
    failed = []
    for terminal in _candidates(preferred):
        # Each gets a file of its own, so that one which wakes late finds nothing, and starts no second agent.
        if _started(terminal, launch.prepare(argv, cwd, env or {}, note, inherited), cwd):
            return terminal
        failed.append(terminal.name)
    problem = f"No terminal would start (tried {', '.join(failed)})." if failed else "No terminal was found."
    raise NoTerminalError(problem, "Install one, or name yours in Segue's settings.")


def _candidates(preferred: str | None) -> Iterator[Terminal]:
    if sys.platform == "darwin":
        applications = dict.fromkeys(filter(None, [preferred, "Terminal"]))
        yield from (Terminal(name, ("open", "-a", name)) for name in applications)
    elif sys.platform == "win32":
        yield from filter(None, [_installed(preferred or "")])
        yield Terminal("a console window", ())
    else:
        if wsl.is_inside():
            yield from filter(
                None, [_installed(preferred or "")] if preferred not in ("wt", "wt.exe") else []
            )
            yield from (Terminal(name, (program,), on_windows=True) for name, program in wsl.terminals())
            preferred = None
        yield from dict.fromkeys(filter(None, map(_installed, _unix_order(preferred))))


def _unix_order(preferred: str | None) -> Iterator[str]:
    yield preferred or ""
    if environment.has_desktop():
        yield os.environ.get("TERMINAL", "")
        yield from terminal_choice.chosen()
        yield "xdg-terminal-exec"
        yield from terminal_choice.built_in()
        yield from (name for name in _ARGUMENTS if name not in _ONLY_IF_ASKED)
    if os.environ.get("TMUX"):
        yield "tmux"


def _installed(line: str) -> Terminal | None:
    try:
        words = [line] if shutil.which(line) else shlex.split(line, posix=sys.platform != "win32")
    except ValueError:
        return None
    if not words or not (program := shutil.which(os.path.expanduser(words[0].strip('"')))):  # noqa: PTH111
        return None
    name, given = Path(program).name.lower().removesuffix(".exe"), words[1:]
    if given and given[-1] in ("-e", "-x", "--"):
        return Terminal(name, (program, *given))
    return Terminal(name, (program, *given, *(w for w in _ARGUMENTS.get(name, ("-e",)) if w not in given)))


def _command(terminal: Terminal, hex_id: str) -> list[str]:
    words = [*environment.own_command(), "launch", hex_id]
    if terminal.on_windows:
        return wsl.terminal_command(terminal.command[0], launch.words(hex_id))
    if sys.platform == "darwin" or terminal.name == "tmux":
        words = launch.words(hex_id)
    if sys.platform == "darwin":
        words = [str(launch_macos.write_script(hex_id, words))]
    elif terminal.name == "wt":
        words = [word.replace(";", r"\;") for word in words]  # it splits there, even inside quotes
    return [*terminal.command, *words]


def _started(terminal: Terminal, hex_id: str, cwd: Path | str) -> bool:
    """A status of 0 proves nothing: gnome-terminal and macOS's `open` give it having opened no window."""
    try:
        process = spawn(_command(terminal, hex_id), cwd)
    except OSError:
        return launch.taken(hex_id, 0)
    return launch.taken(hex_id, _STARTING, has_failed=lambda: bool(process.poll()))
