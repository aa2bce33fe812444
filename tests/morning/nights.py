"""A task that meets its limit in one account of Claude Code, and goes on in another."""

import json
import os
import stat
from pathlib import Path

from tests.bundles.machines import commit, git, write
from tests.lab.drivers.common import write as write_file
from tests.transcripts import Transcript
from watcher.core import Core
from watcher.handoff import checkpointing
from watcher.home import paths

APP = "".join(f"line {number}\n" for number in range(1, 31))
MINE = {"app.py": APP.replace("line 3\n", "my own edit\n"), "notes.txt": "my own notes\n"}


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    commit(folder, {"app.py": APP, "lib/util.py": "util\n", ".gitignore": ".env\nbuild/\n"})
    return folder


def state(folder):
    """Every file's bytes and permissions, and every link's target."""
    found = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {
        str(path.relative_to(folder)): os.readlink(path)  # noqa: PTH115
        if path.is_symlink()
        else (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for path in found
        if path.is_symlink() or path.is_file()
    }


def settle(more=""):
    write_file(paths.settings_file(), f'{more}\n[stores."claude@b"]\npath = "~/b"\n')


class Night:
    def __init__(self, folder, segue):
        self.folder, self.segue = folder, segue
        self.first = Transcript(folder).prompt("Mend the totals.")
        self.key = self.first.key
        write(folder, MINE)
        settle()

    def hand_off(self):
        """Returns the second agent's transcript, with its turn begun."""
        self.first.limit(armed=False)
        self.placed = self.segue.place(self.key, "claude@b")
        second = Transcript(self.folder, root=Path.home() / "b", session_id=self.placed["id"])
        records = map(json.loads, second.path.read_bytes().splitlines())
        second.last = [record["uuid"] for record in records if "uuid" in record][-1]
        second.key = f"claude@b:{second.id}"
        self.second = second.reply("Going on.", "tool_use")
        return second

    def end(self, words="Done.", *, watched=True):
        self.second.reply(words)
        if watched:
            with Core(dict(os.environ)) as core:
                checkpointing.at_turn_end(core, core.find(self.second.key))

    def changes(self, *args):
        stretches = self.segue.json("diff", self.key, *args)["stretches"]
        return {file["path"]: file["change"] for stretch in stretches for file in stretch["files"]}

    def restore(self, *args):
        return self.segue.json("restore", self.key, "--yes", *args)

    def report(self):
        return next(task for task in self.segue.json("report") if task["task"] == self.key)

    def needs(self):
        return [need["kind"] for need in self.report()["needs"]]

    def wipe(self):
        git(self.folder, "checkout", ".")
        git(self.folder, "clean", "-fd")
