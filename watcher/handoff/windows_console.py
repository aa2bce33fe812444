"""Pressing Ctrl-C in another program's console, the one gentle way to end a console program on Windows.

A process has only one console, so a helper process does it.
"""

import os
import sys

HELPER_WORD = "--press-ctrl-c"  # a standalone build has no `-c`, and is given this instead
_HELPER = f"import _segue_start; _segue_start.leave_the_project(); from {__name__} import main; main()"
_MOST_PROCESSES = 256
_CTRL_C = 0


def interrupt(pid: int) -> bool:
    """False if it has no console that can be reached, or shares one with a program that must not be ended."""
    import subprocess

    from converters.support.programs import DETACHED

    helper = [HELPER_WORD] if getattr(sys, "frozen", False) else ["-P", "-c", _HELPER]
    argv = [sys.executable, *helper, str(pid), str(os.getpid())]
    try:
        done = subprocess.run(argv, input=b"", capture_output=True, timeout=20, check=False, **DETACHED)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def press_ctrl_c(pid: int, asker: int) -> bool:
    """Every process on the console gets it, so all must be the agent, what started it, or what it started."""
    if sys.platform != "win32":
        return False
    import ctypes

    import psutil

    try:
        agent = psutil.Process(pid)
        family = {one.pid for one in (agent, *agent.parents(), *agent.children(recursive=True))}
    except psutil.Error:
        return False
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    if not kernel.AttachConsole(pid):
        return False
    kernel.SetConsoleCtrlHandler(None, True)  # or it would end this helper too
    listed = (ctypes.c_uint32 * _MOST_PROCESSES)()
    count = kernel.GetConsoleProcessList(listed, _MOST_PROCESSES)
    sharing = set(listed[:count]) - {os.getpid()}
    if pid not in sharing or asker in sharing or not sharing <= family:
        return False
    return bool(kernel.GenerateConsoleCtrlEvent(_CTRL_C, 0))


def main() -> None:
    sys.exit(0 if press_ctrl_c(int(sys.argv[-2]), int(sys.argv[-1])) else 1)
