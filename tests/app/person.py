"""Someone at a desktop, who runs the real `segue` and has stand-ins for agents."""

import json
import shlex
import sys
from functools import partial
from pathlib import Path

from tests.desktop.screen import PATIENCE
from tests.lab import wait_until
from tray.ui.app import OFFERED_HOOKS, WELCOMED
from watcher.home import logs, paths
from watcher.home.records import Records, Remembered

from .sessions import Claude

AGENT = Path(__file__).with_name("agent.py")


class Person:
    def __init__(self, lab, desktop):
        self.lab, self.desktop = lab, desktop
        self._starts, self._screen = lab.scratch / "starts.jsonl", lab.scratch / "screen"
        self._starts.touch()
        self._runs = []

    def install(self, *names, folder=None):
        for name in names:
            program = (folder or self.lab.bin) / name
            program.parent.mkdir(exist_ok=True)
            command = shlex.join([sys.executable, "-IS", str(AGENT), str(self._starts), name])
            program.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
            program.chmod(0o755)

    def install_recording_terminal(self):
        """An xterm whose text `wait_for_screen` reads. Returns its name."""
        terminal = self.lab.bin / "recording-terminal"
        script = f'#!/bin/sh\nshift\nexec xterm -e script -qfc "$*" {shlex.quote(str(self._screen))}\n'
        terminal.write_text(script, encoding="utf-8")
        terminal.chmod(0o755)
        self._screen.touch()
        return terminal.name

    def wait_for_screen(self, text):
        read = partial(self._screen.read_text, encoding="utf-8", errors="replace")
        wait_until(lambda: text in read(), PATIENCE, read)
        return read()

    def was_welcomed(self):
        Records().remember(Remembered(shown={WELCOMED: 1, OFFERED_HOOKS: 1}))

    def set(self, settings):
        paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
        paths.settings_file().write_text(settings, encoding="utf-8")

    def project(self, name):
        folder = self.lab.scratch / name
        folder.mkdir(exist_ok=True)
        return folder

    def claude(self, project, *prompt, store=".claude"):
        return Claude(self.lab.home / store, self.project(project), *prompt)

    def start_segue(self, *args, **options):
        """Returns the process once its menu is up."""
        self._runs.append(self.lab.spawn(["segue", *args], cwd=self.lab.home, **options))
        self.desktop.wait_for_entry("Quit")
        return self._runs[-1]

    def quit_segue(self):
        self.desktop.click_menu("Quit")
        assert self._runs[-1].wait(PATIENCE) == 0
        wait_until(lambda: not self.desktop.mood(), PATIENCE)

    def starts(self):
        """How each stand-in agent was started: its `name`, `argv`, `cwd`, `env` and `tty`."""
        return [json.loads(line) for line in self._starts.read_text(encoding="utf-8").split("\n")[:-1]]

    def wait_for_start(self, number=1):
        return wait_until(lambda: self.starts()[number - 1 :], PATIENCE, self.describe)[0]

    def told(self):
        """The title of every notification so far."""
        return [one.title for one in self.desktop.notifications(closed=True)]

    def wait_until_gone(self, notification):
        wait_until(lambda: notification not in self.desktop.notifications(), PATIENCE, self.describe)

    def log(self):
        return logs.log_file().read_text(encoding="utf-8") if logs.log_file().exists() else ""

    def describe(self):
        return "\n".join([str(self.desktop.notifications(closed=True)), self.log()])

    def assert_no_fault(self):
        assert " ERROR " not in self.log()
        assert [run.stderr for run in self._runs if "Traceback" in run.stderr] == []
