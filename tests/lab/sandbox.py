"""A private network and process table, and the processes started in it."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

from .waiting import PATIENCE, wait_until

SYSTEM_PATH = "/usr/bin:/bin"
NSENTER_OPTIONS = {"user": "--user", "net": "--net", "pid": "--pid", "mnt": "--mount"}
# Notes the id that the process has inside, and changes folder only once the mounts are the sandbox's.
PRELUDE = 'echo $$ >"$1" && cd "$2" && unset OLDPWD && shift 2 && exec "$@"'


class SandboxError(Exception):
    """This machine cannot make a sandbox."""


def system_program(name):
    if found := shutil.which(name, path=SYSTEM_PATH):
        return found
    raise SandboxError(f"{name} is not installed")


class Sandbox:
    """Its processes see each other and `listener`, nothing else, and all end on `close`."""

    def __init__(self, folder):
        if sys.platform != "linux":
            raise SandboxError("private namespaces need Linux")
        self._folder, self._numbers, self._started = folder, itertools.count(), []
        unshare, nsenter, setsid = map(system_program, ["unshare", "nsenter", "setsid"])
        rootless = os.geteuid() != 0
        namespaces = ["user"] * rootless + ["net", "pid", "mnt"]
        options = ["--map-root-user"] * rootless + [
            "--net",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._holder = subprocess.Popen(
                [
                    unshare,
                    *options,
                    sys.executable,
                    "-IS",
                    Path(__file__).with_name("holder.py"),
                    *namespaces,
                ],
                stdin=theirs,
                stderr=subprocess.PIPE,
                env={"PATH": SYSTEM_PATH},
                start_new_session=True,
            )
        _, received, _, _ = socket.recv_fds(self._channel, 16, 1 + len(namespaces))
        if not received:
            self._channel.close()
            complaint = self._holder.communicate()[1].decode(errors="replace").strip()
            raise SandboxError(f"private namespaces are refused here: {complaint}")
        listener, *self._handles = received
        self.listener = socket.socket(fileno=listener)
        # Entered by handle rather than by process id, which could come to name something else.
        entry = [
            f"{NSENTER_OPTIONS[name]}=/proc/{os.getpid()}/fd/{handle}"
            for name, handle in zip(namespaces, self._handles, strict=True)
        ]
        self._enter = [nsenter, *entry, *["--preserve-credentials"] * rootless, setsid, "/bin/sh", "-c"]

    def spawn(self, argv, cwd, env, stdin=b""):
        files = self._folder / f"process-{next(self._numbers)}"
        files.mkdir()
        (files / "stdin").write_bytes(stdin)
        with (
            (files / "stdin").open("rb") as given,
            (files / "stdout").open("wb") as out,
            (files / "stderr").open("wb") as err,
        ):
            nsenter = subprocess.Popen(
                [*self._enter, PRELUDE, "sh", files / "pid", cwd, *argv],
                stdin=given,
                stdout=out,
                stderr=err,
                env=env,
                start_new_session=True,
            )
        self._started.append(nsenter)
        return Process(self, nsenter, argv, files)

    def entrance(self):
        """Words to put before a folder and a command, to run it there inside."""
        return [*self._enter, 'cd "$0" && exec "$@"']

    def kill(self, number, target):
        """Signal a process, or a group if `target` is negative. False if there is none."""
        argv = [*self._enter, f"kill -{number:d} {target:d}"]
        return subprocess.run(argv, env={}, capture_output=True, check=False).returncode == 0

    def close(self):
        self._channel.close()
        for nsenter in self._started:
            nsenter.send_signal(signal.SIGCONT)  # it stops when its child does, and must reap that child
            nsenter.wait()
        self._holder.communicate()
        self.listener.close()
        for handle in self._handles:
            os.close(handle)


class Process:
    """A process in a sandbox. Its output goes to files, so it never blocks and can be read at any time."""

    def __init__(self, sandbox, nsenter, argv, files):
        self.argv = argv
        self._sandbox, self._nsenter, self._files = sandbox, nsenter, files

    def _read(self, name):
        file = self._files / name
        return file.read_bytes().decode(errors="replace") if file.exists() else ""

    @property
    def stdout(self):
        """Everything printed so far."""
        return self._read("stdout")

    @property
    def stderr(self):
        return self._read("stderr")

    @property
    def pid(self):
        """The id that other processes in the sandbox see. It means nothing outside."""
        return int(wait_until(lambda: self._read("pid"), explain=self.describe))

    def measured(self):
        """The process as psutil sees it from outside, for its memory and CPU time."""
        import psutil

        return wait_until(psutil.Process(self._nsenter.pid).children, explain=self.describe)[0]

    def lines(self):
        """The complete lines printed so far."""
        return self.stdout.split("\n")[:-1]

    def describe(self):
        return f"{self.argv} (exit {self.poll()}) printed:\n{self.stdout[-3000:]}\n{self.stderr[-3000:]}"

    def poll(self):
        return self._nsenter.poll()

    def wait(self, seconds=PATIENCE):
        try:
            return self._nsenter.wait(seconds)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"Still running after {seconds} s: {self.describe()}") from None

    def wait_for(self, text, seconds=PATIENCE):
        wait_until(lambda: self.poll() is not None or text in self.stdout, seconds, self.describe)
        assert text in self.stdout, f"Ended without {text!r}: {self.describe()}"

    def signal(self, number):
        """Signal the process and its group, as a terminal would."""
        self._sandbox.kill(number, -self.pid)
        if number in (signal.SIGCONT, signal.SIGKILL):
            self._nsenter.send_signal(signal.SIGCONT)

    def kill(self):
        """End the process and its group, and return once they are gone."""
        self.signal(signal.SIGKILL)
        self._nsenter.wait()
        wait_until(lambda: not self._sandbox.kill(0, -self.pid), explain=self.describe)
