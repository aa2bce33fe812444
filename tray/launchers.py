"""The ways to start a target: in a new terminal, or in this one."""

import shlex
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

from converters.errors import SegueError
from converters.support import variables
from watcher.handoff.steps import Command
from watcher.home import launches
from watcher.settings.shape import Settings


class NotStartedError(SegueError):
    """There is no terminal to be had. `line` is the command for the person to run."""

    def __init__(self, problem: str, line: str, *, copied: bool) -> None:
        clipboard = ", which is on the clipboard" if copied else ""
        super().__init__(problem, f"Run this{clipboard}:\n{line}")
        self.line = line


class NewTerminal:
    def __init__(self, settings: Settings, *, from_shell: bool = False) -> None:
        """`from_shell` says that the person's own shell started Segue, and so has the same PATH."""
        self._preferred, self._from_shell = preferred_terminal(settings), from_shell

    def start(self, command: Command) -> None:
        from tray.desktop.terminals import NoTerminalError, open_terminal

        note = launches.file_of(command.name) if command.name else None
        try:
            open_terminal(
                full_argv(command), command.cwd, command.env, self._preferred, note, command.inherited
            )
        except NoTerminalError as error:
            from tray.desktop.clipboard_and_files import copy_text

            line = command_line(command, with_path=not self._from_shell)
            raise NotStartedError(error.problem, line, copied=copy_text(line)) from error


class ThisTerminal:
    """Returns once the agent has ended, with its exit status in `status`."""

    status, headless = 0, False

    def held(self) -> nullcontext[None]:
        return nullcontext()

    def start(self, command: Command) -> None:
        import subprocess

        from tray.desktop.shims import direct_command

        inherited = command.inherited and variables.in_this_terminal(command.inherited)
        env = variables.for_launch(command.env, command.cwd, inherited)
        previous = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the agent
        try:
            agent = subprocess.Popen(direct_command(full_argv(command), env), cwd=command.cwd, env=env)
            if command.name:
                launches.running(launches.file_of(command.name), agent.pid)
            self.status = agent.wait()
        except OSError as error:
            raise SegueError(
                f"Cannot start {command.argv[0]}: {error.strerror}.", f"Run: {command_line(command)}"
            ) from error
        finally:
            signal.signal(signal.SIGINT, previous)


def full_argv(command: Command) -> tuple[str, ...]:
    return (command.program or command.argv[0], *command.argv[1:])


def preferred_terminal(settings: Settings) -> str | None:
    terminal = settings.terminal
    return (terminal if isinstance(terminal, str) else shlex.join(terminal)) or None


def command_line(command: Command, *, with_path: bool = False) -> str:
    """For the person to paste: into a POSIX shell, or on Windows into PowerShell.

    `with_path` is for a shell that may not find the program where Segue did.
    """
    shown = {name: value for name, value in command.env.items() if value}
    if sys.platform == "win32":

        def quoted(word: str) -> str:
            return "'" + word.replace("'", "''") + "'"

        steps = [
            f"cd -LiteralPath {quoted(command.cwd)}",
            *(f"$env:{n}={quoted(v)}" for n, v in shown.items()),
        ]
        return "; ".join([*steps, "& " + " ".join(map(quoted, command.argv))])
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in shown.items())
    if with_path and command.program:
        prefix += f'PATH={shlex.quote(str(Path(command.program).parent))}:"$PATH" '
    return f"cd {shlex.quote(command.cwd)} && {prefix}{shlex.join(command.argv)}"
