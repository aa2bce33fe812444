"""Three accounts of a stand-in for Claude Code, in the lab."""

import json
import shlex
import sys

from tests.lab import wait_until
from tests.lab.drivers.common import write, write_json
from tests.lab.guard import CHECKOUT

FOLDERS = {"a": ".claude", "b": "b", "c": "c"}
LABELS = {"a": "claude", "b": "claude@b", "c": "claude@c"}
IS_SUPERVISED = """
import os
from watcher.core import Core
from watcher.home.runs import is_supervised
from watcher.sessions.listing import Filter
with Core(os.environ) as core:
    print(*sorted(status.label for status in core.sessions(Filter()) if is_supervised(status)))
"""


class Accounts:
    """`a` is `claude`; the others are `claude@b` and `claude@c`."""

    def __init__(self, lab):
        self.lab = lab
        program = lab.bin / "claude"
        python = shlex.join([sys.executable, "-m", "tests.run.stand_in"])
        write(program, f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(CHECKOUT))} exec {python} "$@"\n')
        program.chmod(0o700)
        self.settle()
        for folder in (lab.home, lab.home / "b", lab.home / "c"):
            trusted = {"projects": {str(lab.project): {"hasTrustDialogAccepted": True}}}
            write_json(folder / ".claude.json", trusted)

    def settle(self, auto=""):
        stores = '[stores."claude@b"]\npath = "~/b"\n[stores."claude@c"]\npath = "~/c"\n'
        grace = "" if "grace_seconds" in auto else "grace_seconds = 0\n"
        write(self.lab.home / ".config/segue/settings.toml", f"{stores}[auto]\n{grace}{auto}\n")

    def script(self, **lines):
        for name, text in lines.items():
            write(self.lab.home / FOLDERS[name] / "script", text.replace("; ", "\n"))

    def launches(self, name):
        log = self.lab.home / FOLDERS[name] / "launches"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def launched(self, name, count=1):
        return wait_until(lambda: self.launches(name)[count - 1 :])[0]

    def sessions(self, name):
        return list((self.lab.home / FOLDERS[name]).glob("projects/*/*.jsonl"))

    def text(self, name):
        return "".join(file.read_text() for file in self.sessions(name))

    def supervised(self):
        """The label of each session that a live `segue run` looks after."""
        return self.lab.run([sys.executable, "-c", IS_SUPERVISED], check=True).stdout.split()

    def is_alive(self, launch):
        return self.lab.run(["grep", "-qv", ") Z", f"/proc/{launch['pid']}/stat"]).returncode == 0
