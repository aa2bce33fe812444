"""What is uncommitted in a repository. Only plumbing is asked, which writes neither the index nor an object."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.bundles.transaction import STAGING, Transaction
from converters.edits import git
from converters.ir import Session
from converters.passes.relocate import relocate
from converters.support.paths import home, is_windows

ABSENT, SUBMODULE = "000000", "160000"
PATIENCE = 600  # seconds
_DIFF = ("diff-index", "--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules=all")


class Tracked(Struct, frozen=True):
    """A path that may differ from the head."""

    base: str
    base_mode: str
    mode: str


class Repository:
    def __init__(self, root: Path, folder: str, env: Mapping[str, str]) -> None:
        self.root, self.env = root, env
        self.folder = folder  # the session's, from the root; empty at the root
        self.git = git.Git(root, env, PATIENCE)
        # Nothing may look at a tree that an interrupted unpack left half changed.
        self.recovered = self.transaction().recover() if os.path.lexists(root / STAGING) else None
        status = self.git.status()
        self.head, self.branch = status.head, status.branch

    @cached_property
    def git_folder(self) -> Path:
        return self.root / os.fsdecode(self.git.run("rev-parse", "--git-dir").removesuffix(b"\n"))

    def transaction(self) -> Transaction:
        return Transaction(self.root, self.git_folder)

    def names(self, *args: str) -> list[str]:
        """From a command that ends each with a NUL."""
        return [os.fsdecode(name) for name in self.git.run(*args).split(b"\0")[:-1]]

    def _base(self) -> str:
        return self.head or self.git.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def tracked(self) -> dict[str, Tracked]:
        fields = self.names(*_DIFF, "--raw", "-z", "--no-abbrev", self._base(), "--")
        found = {}
        for line, path in zip(fields[::2], fields[1::2], strict=True):
            base_mode, mode, base, *_ = line.removeprefix(":").split()
            found[path] = Tracked(base, base_mode, mode)
        return found

    def untracked(self) -> list[str]:
        """Never an ignored file. A repository within this one is a folder's name, with its slash."""
        return self.names("ls-files", "-z", "--others", "--exclude-standard")

    def hunks(self) -> dict[str, bytes | None]:
        """Of each modified file; None for a binary one. A file that was only touched is not among them."""
        options = ("--patch", "--diff-filter=M", "--src-prefix=a/", "--dst-prefix=b/")
        found: dict[str, bytes | None] = {}
        for section in (b"\n" + self.git.run(*_DIFF, *options, self._base(), "--")).split(b"\ndiff --git ")[
            1:
        ]:
            names, _, body = section.partition(b"\n")
            header, marker, rest = (b"\n" + body).partition(b"\n@@ ")
            # After its numbers a hunk's header quotes some line above it, which nothing needs.
            text = re.sub(rb"(?m)^(@@ [^@]* @@).*", rb"\1", b"@@ " + rest.removesuffix(b"\n") + b"\n")
            found[path_in_header(names)] = None if b"\nBinary files " in header else text if marker else b""
        return found

    def changed_submodules(self) -> list[str]:
        entries = [entry.partition("\t") for entry in self.names("ls-files", "-z", "--stage")]
        changed = []
        for path in [path for fields, _, path in entries if fields.startswith(SUBMODULE)]:
            if git.is_root(self.root / path) and (own := git.status(str(self.root / path), self.env)):
                committed = self.git.run("--literal-pathspecs", "ls-tree", self._base(), "--", path)
                if own.dirty or str(own.head).encode() not in committed:
                    changed.append(path)
        return changed


def path_in_header(names: bytes) -> str:
    """From what follows `diff --git`, which is the same path twice."""
    name = names[: len(names) // 2]
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name[2:])


def around(folder: str, env: Mapping[str, str]) -> Repository | None:
    """A repository of the whole home, as for dotfiles, is no project's."""
    real = Path(os.path.realpath(folder))
    root = git.root_of(str(real))
    if root is None or (root != real and root == Path(os.path.realpath(home(env)))):
        return None
    return Repository(root, "/".join(real.relative_to(root).parts), env)


def moved(session: Session, folder: str, cwd: str) -> Session:
    """Relocate a session that ran in a subfolder, and with it the paths in the rest of its repository."""
    old, new = _root(session.cwd or "", folder), _root(cwd, folder)
    if old and new:
        return replace(relocate(replace(session, cwd=old), new), cwd=cwd)
    return relocate(session, cwd)


def _root(cwd: str, folder: str) -> str | None:
    spelled = cwd.replace("\\", "/") if is_windows(cwd) else cwd
    return cwd[: -len(folder) - 1] if folder and spelled.endswith(f"/{folder}") else None
