"""Asking git, without running anything that a repository configures, and without hanging."""

import os
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from converters.errors import SegueError
from converters.support.files import read_small
from converters.support.programs import DETACHED, which

_QUICK = 3  # seconds, for what a handoff can do without
_INERT = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "protocol.allow": "never",
    "submodule.recurse": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


class Status(Struct, frozen=True):
    branch: str | None  # None when detached
    head: str | None  # None before the first commit
    dirty: tuple[str, ...]  # a code, as `git status --short` gives it, then the path


def root_of(folder: str | Path) -> Path | None:
    """The top of the work tree that holds a folder. It starts no process."""
    return next((path for path in (Path(folder), *Path(folder).parents) if is_root(path)), None)


def is_root(folder: Path) -> bool:
    """Git passes over a `.git` that is only an empty folder, such as a sandbox leaves behind."""
    marker = folder / ".git"
    # In a linked worktree or a submodule, it is a file that names the real one.
    return os.path.lexists(marker / "HEAD") or (read_small(marker, 1 << 16) or b"").startswith(b"gitdir:")


class Git:
    def __init__(self, folder: str | Path, env: Mapping[str, str], seconds: int = 120) -> None:
        self._folder, self._seconds = folder, seconds
        self._env = {name: value for name, value in env.items() if not name.startswith("GIT_")}
        self._env |= {
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_NO_LAZY_FETCH": "1",
            "LC_ALL": "C",
        }
        self._options: list[str] = []
        # Even `status` runs a clean filter, and filters can only be switched off by name.
        keys = self.run("config", "-z", "--name-only", "--list").split(b"\0")
        filters = {os.fsdecode(key).rpartition(".")[0] for key in keys if key.startswith(b"filter.")}
        self.filters = {name.removeprefix("filter.") for name in filters}
        off = {"clean": "", "smudge": "", "process": "", "required": "false"}
        settings = _INERT | {f"{name}.{key}": value for name in filters for key, value in off.items()}
        self._env["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, (key, value) in enumerate(settings.items()):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            # Git before 2.31 ignores those variables; `-c` alone cannot say a name that holds `=`.
            if "=" not in key:
                self._options += ["-c", f"{key}={value}"]

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        import subprocess

        if not (program := which("git", self._env)):
            raise SegueError("git is not on the PATH.", "Install it, then try again.")
        try:
            done = subprocess.run(
                [program, "--no-pager", *self._options, *args],
                cwd=self._folder,
                env=self._env | dict(env or {}),
                input=stdin,
                capture_output=True,
                timeout=self._seconds,
                check=False,
                **DETACHED,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SegueError(f"git did not answer in {self._folder}.", "Try `git status` there.") from error
        if done.returncode:
            raise SegueError(f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()[:1000]}")
        output: bytes = done.stdout
        return output

    def status(self) -> Status:
        options = (
            "--porcelain=v2",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--ignore-submodules=all",
        )
        header, dirty = {}, []
        for line in self.run("status", "-z", *options).decode(errors="replace").split("\0"):
            if line.startswith("# "):
                name, _, value = line[2:].partition(" ")
                header[name] = value
            elif line.startswith("? "):
                dirty.append(f"?? {line[2:]}")
            elif line:
                dirty.append(
                    f"{line[2:4].replace('.', ' ')} {line.split(' ', 8 if line[0] == '1' else 10)[-1]}"
                )
        branch, head = header.get("branch.head"), header.get("branch.oid")
        return Status(
            None if branch == "(detached)" else branch, None if head == "(initial)" else head, tuple(dirty)
        )


def status(folder: str, env: Mapping[str, str]) -> Status | None:
    """None outside a repository, or when git is missing, unwilling or slow."""
    try:
        return Git(folder, env, _QUICK).status() if root_of(folder) else None
    except SegueError:
        return None
