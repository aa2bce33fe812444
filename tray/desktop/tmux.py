"""Finding the tmux pane that an agent runs in, and starting the next one there or in a new window."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from converters.support import processes
from converters.support.programs import which

from . import launch, tty

_SHELLS = ("bash", "zsh", "fish", "sh", "dash", "ash", "ksh", "mksh", "tcsh", "csh", "nu")
_PROMPT_PATIENCE = 5  # seconds for a pane to come back to its shell
_SETTLED = 0.25  # seconds for which it must stay there: a loop or a list may be about to run something else


class Server(Struct, frozen=True):
    program: str
    socket: str | None  # None for the default one

    def ask(self, *args: str) -> str | None:
        """None if it refuses or is gone."""
        chosen = ["-S", self.socket] if self.socket else []
        env = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
        with suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                [self.program, *chosen, *args],
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=5,
                check=False,
            )
            if done.returncode == 0:
                return os.fsdecode(done.stdout).strip()
        return None

    @property
    def attached(self) -> bool:
        return bool(self.ask("list-clients", "-F", "#{client_pid}"))

    def new_window(self, words: Sequence[str], name: str, *, beside: "Pane | None", select: bool) -> bool:
        where = ["-t", f"{beside.session}:"] if beside else []
        plain_name = name.replace("#", "##").rstrip(";")  # tmux reads meaning into both
        options = [*where, "-n", plain_name, *([] if select else ["-d"])]
        return self.ask("new-window", *options, "--", *words) is not None


class Shell(Struct, frozen=True):
    pid: int
    identity: str


class Pane(Struct, frozen=True):
    server: Server
    id: str
    session: str
    tty: str
    shell: Shell | None  # the interactive one that started the agent; None if the agent is the pane's command

    def _says(self, field: str) -> str | None:
        """None unless this is still the same pane."""
        said = self.server.ask("display-message", "-p", "-t", self.id, f"#{{pane_id}} #{{{field}}}") or ""
        pane, _, value = said.partition(" ")
        return value if pane == self.id else None

    def select(self) -> None:
        self.server.ask("select-window", "-t", self.id, ";", "select-pane", "-t", self.id)

    @property
    def attaching(self) -> tuple[str, ...]:
        """The command that shows it in a terminal."""
        chosen = ("-S", self.server.socket) if self.server.socket else ()
        return self.server.program, *chosen, "attach-session", "-t", self.session

    @contextmanager
    def held(self) -> Iterator[None]:
        """While its agent is stopped, since a pane with no shell would close with it."""
        option = ("-p", "-t", self.id, "remain-on-exit")
        if self.shell or self.server.ask("show-options", "-v", *option):  # the person's own choice stays
            yield
            return
        self.server.ask("set-option", *option, "on")
        try:
            yield
        finally:
            self.server.ask("set-option", "-u", *option)

    def run(self, words: Sequence[str]) -> bool:
        """False, with nothing typed, unless the pane has come back to its shell or has ended."""
        if self.shell is None:
            deadline = time.monotonic() + _PROMPT_PATIENCE
            while self._says("pane_dead") == "0" and time.monotonic() < deadline:
                if _is_spent_launch(int(self._says("pane_pid") or 0)):
                    return self.server.ask("respawn-pane", "-k", "-t", self.id, "--", *words) is not None
                time.sleep(0.05)
            return self.server.ask("respawn-pane", "-t", self.id, "--", *words) is not None  # only if dead
        # Keys sent to a synchronized pane reach every pane of its window.
        if self._says("pane_synchronized") != "0" or not self._at_prompt(self.shell):
            return False
        with suppress(OSError):  # an agent that dies of a signal leaves its modes on
            screen = os.open(self.tty, os.O_WRONLY | getattr(os, "O_NOCTTY", 0))
            os.write(screen, tty.RESTORE if self._says("alternate_on") == "1" else tty.PLAIN)
            os.close(screen)
        self.server.ask("copy-mode", "-q", "-t", self.id)
        keys = ("send-keys", "-t", self.id)
        line = f" {shlex.join(words)}"  # most shells keep a line that starts with a space out of the history
        typed = self.server.ask(*keys, "C-e", "C-u", ";", *keys, "-l", "--", line, ";", *keys, "Enter")
        return typed is not None

    def _at_prompt(self, shell: Shell) -> bool:
        deadline, since = time.monotonic() + _PROMPT_PATIENCE, None
        while time.monotonic() < deadline and processes.identity(shell.pid) == shell.identity:
            if _foreground_group(shell.pid) != shell.pid or _shell(shell.pid) != shell:
                since = None
            elif since is None:
                since = time.monotonic()
            elif time.monotonic() - since >= _SETTLED:
                return self._says("pane_tty") == self.tty
            time.sleep(0.03)
        return False


def servers(*variables: str | None) -> list[Server]:
    """Those that values of TMUX name, then Segue's own, then the default one. They need not be running."""
    program = which("tmux", os.environ)
    sockets = [value.rsplit(",", 2)[0] for value in (*variables, os.environ.get("TMUX")) if value]
    return [Server(str(program), socket) for socket in dict.fromkeys([*sockets, None])] if program else []


def running_server() -> Server | None:
    return next((server for server in servers() if server.ask("list-sessions", "-F", "#{session_id}")), None)


def pane_of(pid: int) -> Pane | None:
    """Proven by the process's terminal. Its variables are inherited, so they only say which server to ask."""
    terminal = processes.terminal(pid)
    if terminal is None:
        return None
    for server in servers(processes.variables(pid, ["TMUX"]).get("TMUX")):
        listed = server.ask("list-panes", "-a", "-F", "#{pane_tty} #{pane_id} #{session_id} #{pane_dead}")
        for line in (listed or "").splitlines():
            pane_tty, pane, session, dead = line.split(" ")
            if pane_tty == terminal and dead == "0":
                return Pane(server, pane, session, terminal, _starting_shell(pid, terminal))
    return None


def _starting_shell(pid: int, terminal: str) -> Shell | None:
    import psutil

    with suppress(psutil.Error, OSError):
        for parent in psutil.Process(pid).parents():
            if processes.terminal(parent.pid) != terminal:
                break
            if shell := _shell(parent.pid):
                return shell
    return None


def _is_spent_launch(pid: int) -> bool:
    """Segue's own `segue launch`, which keeps a window open after its agent has failed."""
    import psutil

    with suppress(psutil.Error, OSError, ValueError):
        process = psutil.Process(pid)
        *_, command, hex_id = process.cmdline()
        return command == "launch" and launch.is_id(hex_id) and not process.children()
    return False


def _shell(pid: int) -> Shell | None:
    """If the process is a shell that reads from the keyboard, and not a script or a command."""
    import psutil

    with suppress(psutil.Error, OSError, ValueError):
        program, *arguments = psutil.Process(pid).cmdline()
        runs_something = any(
            not word.startswith("-") or (word[1:2] != "-" and "c" in word) for word in arguments
        )
        known = Path(program).name.lstrip("-") in _SHELLS
        if known and not runs_something and (identity := processes.identity(pid)):
            return Shell(pid, identity)
    return None


def _foreground_group(pid: int) -> int | None:
    """Of the terminal that a process belongs to."""
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        if sys.platform == "linux":
            return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[5])
        return int(subprocess.check_output(["/bin/ps", "-o", "tpgid=", "-p", str(pid)], timeout=5))
    return None
