"""A child that has this terminal. Nothing stands between them, so keys and resizing reach it as they would alone."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from converters.errors import SegueError
from converters.support import processes, variables

from . import tty
from .shims import direct_command

_PATIENCE = 10  # seconds for an agent to end when asked, and again once it has been killed
_HANDLED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGCHLD")


def become(argv: Sequence[str], changes: Mapping[str, str | None]) -> NoReturn:
    env = variables.for_launch(changes)
    command = direct_command(argv, env)
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=env))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)  # Python ignores them, and the program would inherit that
    os.execve(command[0], command, env)


def leave_as(status: int) -> NoReturn:
    """With a child's exit status, or by the signal that ended it, so that a shell sees the same."""
    if status < 0 and sys.platform != "win32":
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status if status >= 0 else 128 - status)


class Signals:
    """Takes this process's signals for the rest of its life, and passes on those that the child did not get."""

    def __init__(self, *, interactive: bool) -> None:
        self.child: Child | None = None
        self.told_to_end = False
        self._interactive = interactive
        if sys.platform != "win32":
            self._woken, waker = os.pipe()
            os.set_blocking(waker, False)
            signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        for name in (*_HANDLED, "SIGTSTP"):
            number = getattr(signal, name, None)
            # One that is ignored, as under nohup, stays so for the child to inherit.
            if number and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._handle)

    def sleep(self, seconds: float) -> None:
        """It may end early, and does at any signal."""
        if sys.platform == "win32":
            time.sleep(min(seconds, 0.1))
        elif select.select([self._woken], [], [], seconds)[0]:
            os.read(self._woken, 4096)

    def _handle(self, number: int, _frame: object) -> None:
        name = signal.Signals(number).name
        child = self.child if self.child and self.child.status is None else None
        if name == "SIGCHLD":
            return
        by_key = name in ("SIGINT", "SIGQUIT", "SIGTSTP") and _in_foreground()  # so the child got it too
        if child and not by_key:
            child.send(number)
        if name == "SIGTSTP":
            if child is None:
                _suspend(number)
        elif name in ("SIGTERM", "SIGHUP") or (
            name in ("SIGINT", "SIGQUIT") and not (child and self._interactive)
        ):
            self.told_to_end = True


class Child:
    def __init__(
        self,
        argv: Sequence[str],
        cwd: str | None,
        changes: Mapping[str, str | None],
        signals: Signals,
        output: Path | None = None,
    ) -> None:
        """With `output` it is headless: it reads nothing, and all that it prints goes to our stderr.

        Its own stderr passes through that file, where it can be read too.
        """
        env = variables.for_launch(changes, cwd)
        self._signals, self._output, self._passed_on = signals, output, 0
        self._modes = None if output else tty.modes()
        self._restored = False
        self.status: int | None = None
        self.started = time.time()
        command = direct_command(argv, env)
        try:
            if output:
                with output.open("wb") as file:
                    self._process = subprocess.Popen(
                        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=2, stderr=file
                    )
            else:  # a shell may have opened files for it, as with <(…)
                self._process = subprocess.Popen(command, cwd=cwd, env=env, close_fds=False)
        except OSError as error:
            raise SegueError(
                f"Cannot start {argv[0]}: {error.strerror}.", "Check that it starts by hand."
            ) from error
        self.pid = self._process.pid
        signals.child = self

    def wait(self, seconds: float | None) -> int | None:
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        while self._poll() is None and (left := deadline - time.monotonic()) > 0:
            self._signals.sleep(min(left, 0.1 if self._output else 60))
        return self.status

    def send(self, number: int) -> None:
        with suppress(OSError):
            os.kill(self.pid, number)

    def end(self, pids: Sequence[int]) -> None:
        """The outermost is asked first, since a launcher passes that on."""
        known = {pid: processes.identity(pid) for pid in (self.pid, *pids)}

        def living() -> list[int]:
            self._poll()
            return [
                pid for pid, identity in known.items() if identity and processes.identity(pid) == identity
            ]

        def signalled(number: int) -> None:
            for pid in living():
                with suppress(OSError):
                    os.kill(pid, number)

        if self._poll() is None:
            self.send(signal.SIGTERM)
        self.wait(_PATIENCE / 2)
        signalled(signal.SIGTERM)
        killed = not self._until(lambda: not living())
        if killed:
            signalled(getattr(signal, "SIGKILL", signal.SIGTERM))
        gone = self._until(lambda: not living() and self._poll() is not None)
        self.restore_terminal(killed=killed)
        if not gone:
            raise SegueError(f"The agent (pid {self.pid}) did not end.", "Close it yourself.")

    def restore_terminal(self, *, killed: bool = False) -> None:
        if not (self._output or self._restored):
            self._restored = True
            tty.restore(self._modes, killed=killed or (self.status or 0) < 0 or sys.platform == "win32")

    def _until(self, condition: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + _PATIENCE
        while not condition() and time.monotonic() < deadline:
            self._signals.sleep(0.02)
        return condition()

    def _poll(self) -> int | None:
        if self.status is not None:
            return self.status
        if sys.platform == "win32":
            self.status = self._process.poll()
        else:
            pid, state = os.waitpid(self.pid, os.WNOHANG | os.WUNTRACED)
            while pid and os.WIFSTOPPED(state):  # the shell watches this process, and must see the same
                _suspend(os.WSTOPSIG(state))
                pid, state = os.waitpid(self.pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
                if not pid:  # a shell continues the whole job, but `kill -CONT` reaches only this process
                    self.send(signal.SIGCONT)
            if pid and not os.WIFCONTINUED(state):
                self.status = self._process.returncode = os.waitstatus_to_exitcode(state)
        self._pass_on_output()
        return self.status

    def _pass_on_output(self) -> None:
        if self._output:
            with suppress(OSError), self._output.open("rb") as file:
                file.seek(self._passed_on)
                self._passed_on += sys.stderr.buffer.write(file.read())
                sys.stderr.buffer.flush()


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def _suspend(number: int) -> None:
    """Returns once this process is continued."""
    if sys.platform != "win32":
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(os.getpid(), number)
        signal.signal(signal.SIGTSTP, handler)
