"""`doctor --try`: a person tries the notifications, the tray and a terminal, and gets a report to send.

The report holds versions, names of the desktop's parts and fixed words. It never holds a path or an error's text.
"""

import os
import platform
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import click

from converters.errors import SegueError
from tray.cli.output import can_ask, print_json, say, wrapped
from tray.desktop import autostart, desktop_entry, environment, terminals
from tray.desktop.menu import MenuItem
from tray.desktop.notices import Button, Notice
from tray.desktop.notifier import Notifier
from tray.desktop.tray import make_tray
from tray.launchers import preferred_terminal
from watcher.home import logs
from watcher.settings import settings_file

_WORKED = "worked"
_PATIENCE = 90  # seconds for each click
_PROGRAM_PATIENCE = 20  # seconds for the program in a terminal that has opened
_CLICKED, _STOPPED = object(), object()


def run(*, as_json: bool) -> None:
    from tray.cli.watch import stop_on_signals

    if not environment.has_desktop():
        raise SegueError("There is no desktop here to try.", "Run this in a terminal on your desktop.")
    with suppress(SegueError):
        desktop_entry.install()
    trial = _Trial(asks=can_ask() and not as_json)
    stop_on_signals(trial.stop)
    report = _machine() | trial.run()
    if as_json:
        print_json(report)
        return
    say("\nThis report holds no path, name or session text. Paste it into a bug report:\n")
    for name, value in report.items():
        say(f"{name.replace('_', ' '):<15}{value}")


def answer_from_terminal(file: str) -> None:
    """What the trial's terminal runs."""
    say("Segue opened this window as a test. It closes by itself.")
    draft = Path(f"{file}.draft")
    draft.write_text(_WORKED if can_ask() else "ran the program, but gave it no terminal", encoding="utf-8")
    draft.replace(file)
    time.sleep(3)


def _machine() -> dict[str, str]:
    login = autostart.status()
    system = platform.platform()
    with suppress(OSError):
        system = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {platform.machine()}"
    desktop = [*environment.desktop_names(), os.environ.get("XDG_SESSION_TYPE", "")]
    return {
        "segue": version("segue") + (", standalone" if getattr(sys, "frozen", False) else ""),
        "python": platform.python_version(),
        "system": system,
        "desktop": ", ".join(filter(None, desktop)) or "the system's own",
        "autostart": f"{login.kind}, with a problem" if login.problem else login.kind or "off",
    }


def _instruct(text: str) -> None:
    click.echo(wrapped(text), err=True)


class _Trial:
    def __init__(self, *, asks: bool) -> None:
        self._asks, self._stopped = asks, False
        self._tray = make_tray()
        self._notifier = Notifier(self._tray.balloon)
        self._heard: queue.Queue[object] = queue.Queue()  # a line that was typed, a click, or the stop
        self._step = ""
        self._results: dict[str, str] = {}

    def run(self) -> dict[str, str]:
        """The tray's loop takes the main thread, as in the application: macOS delivers clicks only through it."""
        if self._asks:
            threading.Thread(target=self._read_lines, daemon=True).start()
        try:
            self._tray.run(self._walk_through)
        finally:
            self._notifier.close()
        return self._results

    def stop(self) -> None:
        self._stopped = True
        self._heard.put(_STOPPED)

    def _read_lines(self) -> None:
        # Not through sys.stdin, whose lock would hold up the interpreter's exit.
        while line := os.read(0, 1024):
            self._heard.put(line.decode(errors="replace").strip().lower())

    def _walk_through(self) -> None:
        steps = {
            "notifier": self._notifier_in_use,
            "banner_click": self._banner,
            "late_click": self._late_click,
            "tray_click": self._menu,
            "terminal": self._terminal,
        }
        try:
            if self._asks:
                _instruct("There are four steps. If one does not work, press Enter to go on.")
            for self._step, step in steps.items():
                self._results[self._step] = "not tried" if self._stopped else self._result_of(step)
        finally:
            self._tray.stop()

    def _result_of(self, step: Callable[[], str]) -> str:
        try:
            return step()
        except Exception as error:
            return f"failed: {logs.where(error)}"

    def _notifier_in_use(self) -> str:
        support = self._notifier.support()
        if not support.present:
            return "none"
        return f"{support.server}, {'with' if support.buttons else 'without'} buttons"

    def _banner(self) -> str:
        notice = Notice("trial", "Segue's test, step 1", "", [Button("Go on", self._click())], trouble=True)
        return self._notification(
            notice, "1. A notification appears. Click its button, or else the notification."
        )

    def _late_click(self) -> str:
        notice = Notice("trial", "Segue's test, step 2", "", [Button("Go on", self._click())])
        return self._notification(
            notice,
            "2. Another appears. Leave it for ten seconds, then open your desktop's list of notifications "
            "and click it there. If there is no such list, click it where it is.",
        )

    def _notification(self, notice: Notice, instruction: str) -> str:
        if not self._notifier.show(notice).result():
            _instruct(f"{instruction[:2]} Nothing here shows notifications.")
            return "could not be shown"
        _instruct(instruction)
        result = self._wait_for_click("Did you see the notification?")
        self._notifier.withdraw(notice.key).result()
        return result

    def _menu(self) -> str:
        if not self._tray.hosted:
            _instruct("3. No panel here takes tray icons.")
            return "no panel takes icons"
        submenu = MenuItem("test", "Test", children=[MenuItem("go", "Go on", self._click())])
        self._tray.show("attention", "Segue's test", [submenu])
        _instruct("3. Open the menu of the orange icon in the tray, and choose Test, then Go on.")
        return self._wait_for_click("Did you see the icon?")

    def _terminal(self) -> str:
        _instruct("4. A terminal opens, and closes by itself.")
        preferred = preferred_terminal(settings_file.load(remember=False)[0])
        with tempfile.TemporaryDirectory() as folder:
            answer = Path(folder, "answer")
            argv = [*environment.own_command(), "doctor", "--answer-trial", str(answer)]
            try:
                terminal = terminals.open_terminal(argv, Path.home(), preferred=preferred)
            except terminals.NoTerminalError:
                return "none would start" if terminals.find_terminal(preferred) else "none was found"
            deadline = time.monotonic() + _PROGRAM_PATIENCE
            while not answer.exists() and not self._stopped and time.monotonic() < deadline:
                time.sleep(0.05)
            result = answer.read_text(encoding="utf-8") if answer.exists() else "opened, and ran nothing"
        return f"{result} ({terminals.public_name(terminal)})"

    def _click(self) -> Callable[[], None]:
        """It counts only during the step that made it."""
        step = self._step

        def clicked() -> None:
            if step == self._step:
                self._heard.put(_CLICKED)

        return clicked

    def _next(self) -> object:
        try:
            return self._heard.get(timeout=_PATIENCE)
        except queue.Empty:
            return None

    def _wait_for_click(self, question: str) -> str:
        heard = self._next()
        if isinstance(heard, str):
            click.echo(f"{question} [y/n] ", err=True, nl=False)
            heard = self._next()
        if heard is _CLICKED:
            return _WORKED
        if isinstance(heard, str) and heard.startswith("y"):
            return "seen, but no click arrived"
        if isinstance(heard, str) and heard.startswith("n"):
            return "sent, but not seen"
        return "stopped" if heard is _STOPPED else "no click arrived"
