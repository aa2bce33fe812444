"""Starting at login. A change takes effect at the next login, and leaves a running Segue alone."""

import os
import re
import sys
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.errors import SegueError
from converters.support import files

from . import COMMAND, NAME, SUMMARY, desktop_entry, environment, window_managers, wsl

Kind = Literal["xdg", "systemd", "launchd", "registry", "window-manager"]

LAUNCHD_LABEL = "app.segue.tray"
_SWITCHED_OFF = "It is switched off in the system's settings. `segue autostart on` switches it on again."
_ANOTHER_COPY = "It starts another copy of Segue, or one that has moved. `segue autostart on` mends that."


class Status(Struct, frozen=True):
    """`kind` and `location` are those of the entry that exists. `problem` says how to mend it."""

    enabled: bool = False
    kind: Kind | None = None
    location: str | None = None
    problem: str | None = None


def enable(systemd: bool = False) -> Status:
    """With `systemd`, a user unit runs `segue watch` instead, for machines with no desktop."""
    if systemd and sys.platform != "linux":
        raise SegueError("This system has no systemd.", "Leave out --systemd.")
    if sys.platform == "win32":
        from . import registry

        registry.set_run_command(environment.own_command(windowless=True))
        return status()
    if sys.platform == "darwin":
        files.rewrite(_launch_agent(), lambda _: _plist().decode())
    elif wsl.is_inside() and not systemd:
        from . import registry_wsl

        registry_wsl.start_at_login()
    elif systemd:
        files.rewrite(_unit(), lambda _: _unit_text())
        with files.private_folder(_unit_link().parent), files.writing_to(_unit_link()):
            _unit_link().unlink(missing_ok=True)
            _unit_link().symlink_to(_unit())  # all that `systemctl enable` does, and it needs no bus
        files.delete(_entry())
        _leave_windows()
    else:
        files.rewrite(_entry(), lambda _: desktop_entry.text())
        files.delete(_unit_link())
        files.delete(_unit())
    environment.remember_path()
    return status()


def disable() -> Status:
    if sys.platform == "win32":
        from . import registry

        registry.remove_all()
        return status()
    _leave_windows()
    for path in [_launch_agent()] if sys.platform == "darwin" else [_entry(), _unit_link(), _unit()]:
        files.delete(path)
    environment.forget_path()
    left = status()
    if left.kind == "window-manager":
        return replace(left, problem=f"Your own line in {left.location} starts {NAME}. Take it out there.")
    return left


def _leave_windows() -> None:
    if wsl.is_inside():
        from . import registry_wsl

        registry_wsl.remove_all()


def status() -> Status:
    if sys.platform == "win32":
        from . import registry

        if (line := registry.run_line()) is None:
            return Status()
        ours = line == registry.command_line(environment.own_command(windowless=True))
        return _judged("registry", registry.LOCATION, on=registry.is_approved(), ours=ours)
    if sys.platform == "darwin":
        if (plist := files.read_small(_launch_agent())) is None:
            return Status()
        return _judged("launchd", _launch_agent(), on=True, ours=plist == _plist())
    if wsl.is_inside():
        from . import registry_wsl

        if entry := registry_wsl.login_entry():
            return _judged("registry", registry_wsl.location(), on=entry[0], ours=entry[1])
    if configuration := window_managers.file_that_starts_segue():
        return Status(True, "window-manager", str(configuration))
    if not wsl.is_inside() and (lines := _lines(_entry())):  # WSL reads no autostart folder
        if advice := window_managers.why_autostart_is_unread():
            return Status(False, "xdg", str(_entry()), advice)
        off = {"Hidden=true", "X-GNOME-Autostart-enabled=false"}
        return _judged("xdg", _entry(), on=off.isdisjoint(lines), ours=desktop_entry.exec_line() in lines)
    if lines := _lines(_unit()):
        return _judged("systemd", _unit(), on=_unit_link().exists(), ours=_exec_start_line() in lines)
    return Status()


def _judged(kind: Kind, location: Path | str, *, on: bool, ours: bool) -> Status:
    return Status(on, kind, str(location), _SWITCHED_OFF if not on else None if ours else _ANOTHER_COPY)


def _lines(path: Path) -> list[str]:
    return os.fsdecode(files.read_small(path) or b"").splitlines()


def _config_home() -> Path:
    from platformdirs import user_config_path

    return user_config_path()


def _entry() -> Path:
    return _config_home() / "autostart" / f"{COMMAND}.desktop"


def _unit() -> Path:
    return _config_home() / "systemd" / "user" / f"{COMMAND}.service"


def _unit_link() -> Path:
    return _unit().parent / "default.target.wants" / _unit().name


def _launch_agent() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{LAUNCHD_LABEL}.plist"


def _exec_start_line() -> str:
    def quoted(word: str) -> str:
        escaped = re.sub(r'([\\"])', r"\\\1", word)
        return '"' + escaped.replace("%", "%%").replace("$", "$$").replace("\n", "\\n") + '"'

    return "ExecStart=" + " ".join(map(quoted, [*desktop_entry.command_without("\\\"'$\n"), "watch"]))


def _unit_text() -> str:
    return f"""\
[Unit]
Description={NAME}: {SUMMARY}

[Service]
{_exec_start_line()}
Restart=on-failure
RestartSec=10
# Terminals that Segue opened stay open when it stops.
KillMode=process

[Install]
WantedBy=default.target
"""


def _plist() -> bytes:
    import plistlib

    return plistlib.dumps(
        {
            "Label": LAUNCHD_LABEL,
            "ProgramArguments": environment.own_command(),
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            "KeepAlive": {"SuccessfulExit": False},  # a plain `true` would undo Quit
        }
    )
