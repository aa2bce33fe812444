"""What a new terminal runs: `segue launch HEX`, where HEX names a private file that holds the rest.

The command runs twice. The outer one starts the person's shell, and keeps the window open if anything
fails. The inner one, run by that shell after its start-up files, becomes the program.
A program that inherits an environment needs no shell, and gets none.
"""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from converters.errors import SegueError
from converters.support import files, variables
from converters.support.programs import which
from watcher.home import launches
from watcher.home.paths import state_folder

from . import environment
from .shims import direct_command

_INSIDE_SHELL = "SEGUE_LAUNCH_FILE"  # a full path, since the shell may set XDG_STATE_HOME
_ABANDONED_AFTER = 24 * 3600
# Success, Ctrl-C on each system, and a request to end.
_ON_PURPOSE = (0, 130, -signal.SIGINT, 0xC000013A, 143, -signal.SIGTERM)


def launch_file(hex_id: str) -> Path:
    return state_folder() / "launch" / f"{hex_id}.json"


def is_id(word: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", word) is not None


def prepare(
    argv: Sequence[str],
    cwd: Path | str,
    env: Mapping[str, str | None],
    note: Path | None = None,
    inherited: Mapping[str, str] | None = None,
) -> str:
    """Write a launch file, and return its id. `note` is where the program's process is to be noted."""
    hex_id = os.urandom(16).hex()
    path = launch_file(hex_id)
    for entry in files.entries(path.parent):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _ABANDONED_AFTER:
                Path(entry).unlink()
    launch = {
        "argv": list(argv),
        "cwd": str(Path(cwd).absolute()),
        "env": dict(env),
        "inherited": inherited,
        "path": os.environ.get("PATH", ""),
        "note": note and str(note),
    }
    files.publish(path, [json.dumps(launch).encode()])
    return hex_id


def words(hex_id: str, *, pause: bool = True) -> list[str]:
    """For a terminal that does not pass our variables on: two of them say where the launch file lies."""
    state = os.environ.get("XDG_STATE_HOME")
    setting = [f"XDG_STATE_HOME={state}"] if state else ["-u", "XDG_STATE_HOME"]
    command = [*environment.own_command(), "launch", hex_id, *([] if pause else ["--no-pause"])]
    return ["env", *setting, f"HOME={Path.home()}", *command]


def taken(hex_id: str, seconds: float, has_failed: Callable[[], bool] = lambda: False) -> bool:
    """Wait for a terminal to take the launch file. One that it has not taken by then is discarded."""
    path, deadline = launch_file(hex_id), time.monotonic() + seconds
    while path.exists() and not has_failed() and time.monotonic() < deadline:
        time.sleep(0.03)
    if unused := _claim(path):
        files.delete(unused)
    return unused is None


def _claim(path: Path) -> Path | None:
    """Rename a launch file, which only one can do: the terminal, or the Segue that gives up on it."""
    with files.writing_to(path):
        try:
            claimed = path.rename(path.with_suffix(".taken"))
        except FileNotFoundError:
            return None
    if sys.platform == "darwin":
        from .launch_macos import script_file

        files.delete(script_file(path.stem))
    return claimed


def run_launch(hex_id: str, *, pause: bool = True) -> int:
    """The body of `segue launch`. It reports its own failures, and returns the exit status."""
    environment.leave_bundle()
    inner = os.environ.pop(_INSIDE_SHELL, None)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the program. SIG_IGN would be inherited
    try:
        status = _become_program(Path(inner)) if inner else _supervise(hex_id)
        if status not in _ON_PURPOSE:
            sys.stderr.write(f"\nThe program ended with status {status}.\n")
    except (SegueError, OSError, ValueError) as error:
        sys.stderr.write(f"{error}\n")
        status = 1
    if pause and not inner and status not in _ON_PURPOSE:
        _stay_open()
    return 128 - status if status < 0 else status


def _take(path: Path) -> tuple[list[str], dict[str, str]]:
    """Use up a launch file: enter its folder, and return its command and environment."""
    launch = json.loads(path.read_bytes())
    files.delete(path)
    if launch["note"] and not launches.claim(Path(launch["note"])):
        raise SegueError("This launch was called off, or has been made in another terminal.")
    if inherited := launch.get("inherited"):
        base = variables.in_this_terminal(inherited)
    else:
        base = os.environ | {"PATH": _search_path(launch["argv"][0], launch["path"])}
    try:
        os.chdir(launch["cwd"])
    except OSError as error:
        raise SegueError(f"Cannot enter {launch['cwd']}: {error.strerror}.", "Check that folder.") from error
    env = variables.for_launch(launch["env"], launch["cwd"], base)
    return direct_command(launch["argv"], env), env


def _search_path(program: str, segues: str) -> str:
    """The shell's PATH with Segue's. Where only Segue's leads to the program, its interpreter is there too."""
    shells = os.environ.get("PATH", "")
    found = which(Path(program).name, os.environ)
    same = found is not None and (found == Path(program) or not Path(program).is_absolute())
    folders = os.pathsep.join([shells, segues] if same else [segues, shells]).split(os.pathsep)
    return os.pathsep.join(dict.fromkeys(filter(None, folders)))


def _become_program(path: Path) -> int:
    argv, env = _take(path)
    if sys.platform != "win32":
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)  # Python ignores them, and the program would inherit that
    os.execve(argv[0], argv, env)


def _supervise(hex_id: str) -> int:
    import shlex
    import subprocess

    # Claimed before the shell starts, whose start-up files may be slow, or ask a question.
    if not (is_id(hex_id) and (path := _claim(launch_file(hex_id)))):
        raise SegueError(
            "There is nothing to launch: this one has run already, or expired.", "Start it again."
        )
    if sys.platform != "win32":
        inner = [*environment.own_command(), "launch", hex_id]
        if not json.loads(path.read_bytes()).get("inherited"):
            inner = environment.login_shell(f"exec {shlex.join(inner)}")
        with suppress(OSError):
            status = subprocess.call(inner, env=os.environ | {_INSIDE_SHELL: str(path)})
            _reclaim_terminal()
            if not path.exists():
                return status
    # Windows has no login shell; elsewhere, this one is broken or never reached our command.
    argv, env = _take(path)
    return subprocess.call(argv, env=env)


def _reclaim_terminal() -> None:
    """An interactive shell that ends abruptly leaves the terminal with its own process group."""
    if sys.platform != "win32":
        previous = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        with suppress(OSError):
            os.tcsetpgrp(0, os.getpgrp())
        signal.signal(signal.SIGTTOU, previous)


def _stay_open() -> None:
    if sys.stdin and sys.stdin.isatty():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr.write("Press Enter to close this window.\n")
        with suppress(OSError, KeyboardInterrupt):
            sys.stdin.readline()
