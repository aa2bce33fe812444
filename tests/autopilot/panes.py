"""A tmux server in the lab, as a person's own: the default one there, with a shell in each window."""

import json
import shlex
import sys

from tests.lab import needs, wait_until
from tests.transcripts import Transcript
from watcher.home import journal, paths

SETTINGS = (
    "set -g status off\nset -g escape-time 0\nset -g extended-keys on\nset -g default-command 'bash --norc'\n"
)
# Stands in for an agent: it notes how it was started, and stays until it is asked to end.
STAND_IN = """
import json, os, sys, time
if sys.argv[2:3] not in (["app-server"], ["--version"]):
    start = {"name": sys.argv[1], "argv": sys.argv[2:], "pane": os.environ.get("TMUX_PANE"), "pid": os.getpid()}
    with open(os.path.expanduser("~/starts"), "a") as starts:
        print(json.dumps(start | {"tty": os.isatty(0), "at": time.time(), "env": dict(os.environ)}), file=starts)
    if os.path.exists(os.path.expanduser("~/" + sys.argv[1] + ".fails")):
        sys.exit(1)
    time.sleep(600)
"""


class Panes:
    def __init__(self, lab):
        needs.programs("tmux")
        self.lab, self._running = lab, False
        (lab.home / ".tmux.conf").write_text(SETTINGS)
        (lab.home / "starts").touch()

    def tmux(self, *args, **options):
        return self.lab.run(["tmux", "-u", *args], check=True, **options).stdout.strip()

    def open(self, command=None, *, cwd=None, in_shell=True):
        """A new window, with the command typed into its shell or run in place of one. Returns the pane's id."""
        how = ["new-window"] if self._running else ["new-session", "-x", "140", "-y", "50"]
        self._running = True
        direct = [] if in_shell else ["--", *command]
        pane = self.tmux(*how, "-d", "-P", "-F", "#{pane_id}", "-c", cwd or self.lab.project, *direct)
        if command and in_shell:
            self.wait_for(pane, "bash-")
            self.tmux(
                "send-keys", "-t", pane, command if isinstance(command, str) else shlex.join(command), "Enter"
            )
        return pane

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", pane)

    def wait_for(self, pane, text, seconds=90):
        wait_until(
            lambda: text in self.screen(pane), seconds, lambda: f"No {text!r} in:\n{self.screen(pane)}"
        )

    def submit(self, pane, text):
        self.tmux("send-keys", "-t", pane, "-l", text)
        self.wait_for(pane, text)
        self.tmux("run-shell", "-d", "0.6", ";", "send-keys", "-t", pane, "Enter")

    def windows(self):
        return dict(
            line.split(" ", 1) for line in self.tmux("list-panes", "-a", "-F", "#{pane_id} #W").split("\n")
        )

    def install(self, *names):
        for name in names:
            command = shlex.join([sys.executable, "-IS", "-c", STAND_IN, name])
            (self.lab.bin / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (self.lab.bin / name).chmod(0o700)

    def starts(self, name):
        found = map(json.loads, (self.lab.home / "starts").read_text().splitlines())
        return [start for start in found if start["name"] == name]

    def wait_for_start(self, name, number=1):
        return wait_until(lambda: self.starts(name)[number - 1 :], 60, self.describe)[0]

    def working_claude(self, command="claude", prompt="Fix the build.", **options):
        """A stand-in for Claude Code in a pane, with a turn open. Returns its transcript and its start."""
        number = len(self.starts("claude")) + 1
        self.open(command, **options)
        start = self.wait_for_start("claude", number)
        began = self.lab.run(["cut", "-d", " ", "-f22", f"/proc/{start['pid']}/stat"]).stdout.strip()
        transcript = Transcript(options.get("cwd") or self.lab.project, root=self.lab.home / ".claude")
        return transcript.prompt(prompt).owned_by(start["pid"], start=began), start

    def alive(self, start):
        return self.lab.run(["grep", "-qv", ") Z", f"/proc/{start['pid']}/stat"]).returncode == 0

    def describe(self):
        screens = [f"--- {pane}\n{self.screen(pane)}" for pane in self.windows()] if self._running else []
        log = paths.state_folder() / "segue.log"
        return "\n".join([*screens, *map(str, journal.entries()), log.read_text() if log.exists() else ""])

    def watch(self, settings=None):
        if settings is not None:
            paths.settings_file().parent.mkdir(parents=True, exist_ok=True)
            paths.settings_file().write_text(settings)
        watcher = self.lab.spawn(["segue", "watch"], cwd=self.lab.home)
        watcher.wait_for("Watching")
        return watcher

    def wait_for_entries(self, kind, count=1, seconds=60):
        def found():
            entries = [entry for entry in journal.entries() if entry.kind == kind]
            return len(entries) >= count and entries

        return wait_until(found, seconds, self.describe)
