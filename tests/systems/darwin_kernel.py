"""psutil's macOS code, over a stand-in for its C extension that answers from Linux's /proc."""

import importlib
import os
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from unittest import mock

import psutil as linux_psutil

_ZOMBIE, _RUNNING = 5, 2


@contextmanager
def _asking(pid):
    try:
        yield linux_psutil.Process(pid)
    except linux_psutil.NoSuchProcess as error:
        raise ProcessLookupError from error
    except linux_psutil.AccessDenied as error:
        raise PermissionError from error


class Kernel(ModuleType):
    """A process's start is fixed when it begins. The boot time moves with sleep and clock correction."""

    version = int(linux_psutil.__version__.replace(".", ""))
    ZombieProcessError = type("ZombieProcessError", (Exception,), {})
    SZOMB, SRUN = _ZOMBIE, _RUNNING

    def __init__(self):
        super().__init__("psutil._psutil_osx")
        self.boot_shift = 0
        self.hidden_files = set()  # of these processes, the system refuses to list any
        self._boot = linux_psutil.boot_time()

    def __getattr__(self, name):
        """Constants and calls that psutil only names on import."""
        if name.startswith("__"):
            raise AttributeError(name)
        return mock.Mock(name=name)

    def boot_time(self):
        return self._boot + self.boot_shift

    def pids(self):
        return linux_psutil.pids()

    def proc_is_zombie(self, _pid):
        return False

    def proc_kinfo_oneshot(self, pid):
        with _asking(pid) as process:
            status = _ZOMBIE if process.status() == linux_psutil.STATUS_ZOMBIE else _RUNNING
            # macOS names a process for its program's file, whatever title the process gives itself.
            name = process.name()
            with suppress(linux_psutil.AccessDenied, linux_psutil.ZombieProcess):
                name = Path(process.exe()).name[:16]
            tty = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[4])
            return (
                process.ppid(),
                *process.uids(),
                *process.gids(),
                tty,
                process.create_time(),
                status,
                name,
            )

    def proc_cmdline(self, pid):
        with _asking(pid) as process:
            return process.cmdline()

    def proc_exe(self, pid):
        with _asking(pid) as process:
            return process.exe()

    def proc_cwd(self, pid):
        with _asking(pid) as process:
            return process.cwd()

    def proc_environ(self, pid):
        with _asking(pid) as process:
            return "".join(f"{name}={value}\0" for name, value in process.environ().items()) + "\0"

    def proc_open_files(self, pid):
        if pid in self.hidden_files:
            raise PermissionError
        with _asking(pid) as process:
            return [(file.path, file.fd) for file in process.open_files()]


@contextmanager
def running():
    """Within this, the system is macOS and `import psutil` gives psutil as it is there."""
    kernel = Kernel()
    saved = {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "psutil"}
    try:
        with mock.patch.object(sys, "platform", "darwin"):
            sys.modules[kernel.__name__] = kernel
            psutil = importlib.import_module("psutil")
            psutil.PROCFS_PATH = "/proc"  # the Linux copy looks this up by the module's name
            assert psutil.Process(os.getpid())._proc.__module__ == "psutil._psosx"
            yield kernel
    finally:
        for name in [name for name in sys.modules if name.split(".")[0] == "psutil"]:
            del sys.modules[name]
        sys.modules.update(saved)
