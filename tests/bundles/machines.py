"""Real repositories, and the command line run in one scratch home or another."""

import json
import os
import subprocess
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from tests.lab import needs
from tray.cli.root import cli

TOKEN = "ghp_" + "a1B2" * 9
LINES = "".join(f"line {number}\n" for number in range(1, 41))


def segue(*args, cwd=None, status=0, stdin=None):
    with chdir(cwd or os.environ["HOME"]):
        done = CliRunner().invoke(cli, [str(arg) for arg in args], input=stdin, catch_exceptions=False)
    assert done.exit_code == status, done.output
    assert "fault of its own" not in done.stderr
    return done


def unpack(bundle, *args, to="pi", **options):
    """The JSON of a success, or the message of a failure."""
    done = segue("unpack", bundle, "--to", to, "--no-launch", "--json", *args, **options)
    return done.stderr if done.exit_code else json.loads(done.stdout)


def git(folder, *args):
    needs.programs("git")
    person = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "init.defaultBranch=main"]
    return subprocess.run(
        ["git", *person, *args], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Work")


def repository(folder, files, *options):
    folder.mkdir(parents=True)
    git(folder, "init", "--template=", *options)
    commit(folder, files)
    return folder


def clone(source, folder):
    git(source, "clone", "--template=", ".", folder)
    return folder


def contents(folder, *, skip=(".git",)):
    """Every folder and link, and every file with whether it can be run."""

    def described(path):
        if path.is_symlink():
            return path.readlink()
        return path.is_file() and (path.read_bytes(), bool(path.stat().st_mode & 0o100))

    found = {path.relative_to(folder): path for path in Path(folder).rglob("*")}
    return {str(name): described(path) for name, path in found.items() if name.parts[0] not in skip}


def sessions():
    return json.loads(segue("list", "--all", "--json").stdout)


def dirty(folder):
    """One of each kind of uncommitted change, over `COMMITTED`."""
    git(folder, "mv", "old name.txt", "renamed.txt")
    git(folder, "rm", "--cached", "untracked-again.txt")
    for name in ("gone.txt", "gone.bin", "was-file", "was-folder/inner.txt"):
        (folder / name).unlink()
    (folder / "was-folder").rmdir()
    changes = {
        "app.py": LINES.replace("line 5\n", "line five\n"),
        'café "q".txt': "one\r\ndiff --git a/x b/x\r\nno newline",
        "logo.bin": bytes(range(256)) * 9,
        "emptied.txt": "",
        "untracked-again.txt": "changed\n",
        "new/deep/notes x.md": "latin \xe9\n\nend".encode("latin-1"),
        "new/blob.bin": b"\0\xff" * 500,
        "new/empty": "",
        "new/tool.sh": "#!/bin/sh\n",
        "was-file/inner.txt": "now a folder\n",
        "was-folder": "now a file\n",
        "staged.txt": "staged\n",
        "build/out.o": "ignored",
    }
    write(folder, changes)
    git(folder, "add", "staged.txt")
    for name in ("run.sh", "new/tool.sh"):
        (folder / name).chmod(0o755)
    os.utime(folder / "touched.txt", (1, 1))


COMMITTED = {
    ".gitignore": "build/\n",
    "app.py": LINES,
    'café "q".txt': "one\r\n",
    "logo.bin": b"\0\1\2",
    "gone.bin": b"\0\3",
    **{
        name: f"{name}\n"
        for name in [
            *["old name.txt", "gone.txt", "run.sh", "touched.txt", "emptied.txt", "untracked-again.txt"],
            *["was-file", "was-folder/inner.txt", "lib/util.py"],
        ]
    },
}
