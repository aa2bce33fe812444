"""Where the next agent runs when it cannot have this terminal: its source's tmux pane, a window, or nowhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

from converters.errors import SegueError
from converters.support import processes, variables
from tray import launchers, words
from tray.desktop import launch, tmux
from tray.desktop.environment import has_desktop
from watcher.core import Core
from watcher.handoff.steps import Command
from watcher.home import launches
from watcher.sessions.state import Status

_TAKING = 10  # seconds for a shell to start and take the launch
_REMEMBERED = 180  # seconds for which a task's last terminal counts, should the agent in it fail to start

_latest: dict[str, tuple["NextTerminal", float]] = {}  # by task


class NextTerminal:
    """Make it before the source is stopped, while that still shows which pane it has."""

    def __init__(
        self,
        core: Core,
        source: Status | None,
        *,
        from_shell: bool = False,
        unattended: bool = False,
        earlier: "NextTerminal | None" = None,
    ) -> None:
        self._window = launchers.NewTerminal(core.settings, from_shell=from_shell)
        self._preferred, self._unattended = launchers.preferred_terminal(core.settings), unattended
        self._owner = source and core.owner(source)
        proven = self._owner and self._owner.sole and tmux.pane_of(self._owner.pid)
        self.pane: tmux.Pane | None = proven or (earlier.pane if earlier and not self._owner else None)
        self.would_not_open: bool = earlier is not None and earlier.would_not_open
        # Only an agent that has stopped is closed for the sake of its pane.
        self.takes_over = bool(proven and source and source.state == "interrupted")
        self.started_in = ""

    @cached_property
    def _server(self) -> tmux.Server | None:
        if self.pane:
            return self.pane.server
        if self._preferred and self._preferred != "tmux" and has_desktop():
            return None
        server = tmux.running_server()
        # On a desktop, a window that nobody is attached to would be no window at all.
        return server if server and (server.attached or not has_desktop()) else None

    @cached_property
    def headless(self) -> bool:
        from tray.desktop.terminals import find_terminal

        if not self._unattended:
            return False
        return self.would_not_open or not (self._server or find_terminal(self._preferred))

    @property
    def where(self) -> str:
        if self.pane:
            return f"in its tmux pane {self.pane.id}"
        return "in a new tmux window" if self._server else "in a new terminal"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps the pane from closing with the source."""
        with self.pane.held() if self.pane else nullcontext():
            yield

    def start(self, command: Command) -> None:
        pane, server, name = self.pane, self._server, words.folder_name(command.cwd)
        if self.headless:
            _start_headless(command)
        elif pane and not self._source_is_open() and _ran(command, pane.run, pause=pane.shell is None):
            self.started_in = f"the same tmux pane ({pane.id})"
        elif server and _ran(
            command, lambda line: server.new_window(line, name, beside=pane, select=not self._unattended)
        ):
            self.started_in = f"a new tmux window, {name}"
        else:
            try:
                self._window.start(command)
            except launchers.NotStartedError:
                self.would_not_open = True
                raise
            self.started_in = "a new terminal"

    def _source_is_open(self) -> bool:
        return bool(self._owner and processes.identity(self._owner.pid) == self._owner.identity)


def for_autopilot(core: Core, source: Status, task: str) -> NextTerminal:
    """A task keeps its pane if its next agent dies at once, and goes headless if no window would open."""
    earlier, seen_at = _latest.get(task, (None, 0))
    recent = time.monotonic() - seen_at < _REMEMBERED
    terminal = NextTerminal(core, source, unattended=True, earlier=earlier if recent else None)
    _latest[task] = terminal, time.monotonic()
    return terminal


def _ran(command: Command, run: Callable[[list[str]], bool], *, pause: bool = True) -> bool:
    note = launches.file_of(command.name) if command.name else None
    hex_id = launch.prepare(launchers.full_argv(command), command.cwd, command.env, note, command.inherited)
    return launch.taken(hex_id, _TAKING if run(launch.words(hex_id, pause=pause)) else 0)


def _start_headless(command: Command) -> None:
    import subprocess
    import threading

    from converters.support.programs import DETACHED
    from tray.desktop.shims import direct_command

    env = variables.for_launch(command.env, command.cwd, command.inherited)
    nowhere = subprocess.DEVNULL  # what it says is in its store
    try:
        argv = direct_command(launchers.full_argv(command), env)
        agent = subprocess.Popen(
            argv, cwd=command.cwd, env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere, **DETACHED
        )
    except OSError as error:
        raise SegueError(f"Cannot start {command.argv[0]}: {error.strerror}.", "Check it by hand.") from error
    if command.name:
        launches.running(launches.file_of(command.name), agent.pid)
    threading.Thread(target=agent.wait, name="reaper", daemon=True).start()
