"""What differs between two states of a work tree. Each becomes a tree of git's, in Segue's own repository."""

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.bundles.repository import ABSENT, SUBMODULE, path_in_header
from converters.edits.git import Git
from converters.errors import SegueError
from converters.support import files
from watcher.checkpoints import stored
from watcher.checkpoints.stored import File, Tree, is_under
from watcher.checkpoints.vault import Vault, index_lines, quoted

_DIFF = ("--literal-pathspecs", "diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
_AT_A_TIME = 100  # paths on one command line

# `unheld` has changed, in a way that is unknown: one of the two did not hold it.
Kind = Literal["added", "modified", "deleted", "unheld"]


class Change(Struct, frozen=True):
    path: str
    kind: Kind
    added: int | None = None  # lines; None for a binary file
    removed: int | None = None
    old: tuple[str, str] = (ABSENT, "")  # a mode and an id
    new: tuple[str, str] = (ABSENT, "")


class Comparer:
    def __init__(self, task: str, trees: Sequence[Tree], env: Mapping[str, str]) -> None:
        self.vault, self._root = Vault(stored.folder_of(task), env), trees[-1].root
        folders = dict.fromkeys(one.objects for tree in trees for one in tree.repositories.values())
        lent = (os.fsdecode(quoted(folder)) for folder in folders if Path(folder).is_dir())
        self.lending = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(lent)}
        self._built: dict[tuple[float, int], tuple[str, tuple[str, ...]]] = {}

    def _run(self, *args: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
        env = self.lending | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return self.vault.run(*args, stdin=stdin, env=env)

    def _as_git_has_it(self, tree: Tree) -> tuple[str, tuple[str, ...]]:
        """Its id, and the paths of the repositories whose commits are gone."""
        if (key := (tree.at, len(tree.files))) not in self._built:
            with files.writing_to(self.vault.folder), self.vault.scratch() as scratch:
                self._built[key] = self._build(tree, scratch / "index")
        return self._built[key]

    def _build(self, tree: Tree, index: Path) -> tuple[str, tuple[str, ...]]:
        gone = []
        for prefix, repository in sorted(tree.repositories.items()):
            if prefix:
                self._set([("0", self._no_id, prefix.rstrip("/"))], index)
            if repository.commit:
                try:
                    self._run("read-tree", "-i", f"--prefix={prefix}", repository.commit, index=index)
                except SegueError:
                    if self.has(repository.commit):
                        raise
                    gone.append(prefix)
        deleted = [("0", self._no_id, path) for path, file in tree.files.items() if not file]
        self._set(
            [*deleted, *((_mode(file), file.blob, path) for path, file in tree.files.items() if file)], index
        )
        return self._run("write-tree", "--missing-ok", index=index).decode().strip(), tuple(gone)

    def _set(self, entries: Sequence[tuple[str, str, str]], index: Path) -> None:
        self._run("update-index", "-z", "--index-info", stdin=index_lines(entries), index=index)

    @cached_property
    def _no_id(self) -> str:
        return "0" * len(self._run("hash-object", "--stdin").strip())

    def has(self, commit: str) -> bool:
        return b"missing" not in self._run("cat-file", "--batch-check", stdin=commit.encode())

    def lacks_commits(self, tree: Tree) -> tuple[str, ...]:
        """The paths of the repositories that have lost theirs."""
        return self._as_git_has_it(tree)[1]

    @cached_property
    def _line_ends(self) -> tuple[str, ...]:
        """Where git converts them, a committed file and its checkout differ in every line."""
        told = files.read_small(Path(self._root, ".gitattributes")) or b""
        with suppress(SegueError):
            told += Git(self._root, self.vault.env).run("config", "--get-regexp", r"core\.(autocrlf|eol)")
        converts = re.search(rb"eol.crlf|autocrlf true", told) or os.name == "nt"
        return ("--ignore-cr-at-eol",) if converts else ()

    def _diff(self, old: Tree, new: Tree, *options: str, paths: Sequence[str] = ()) -> str:
        ids = (self._as_git_has_it(tree)[0] for tree in (old, new))
        return os.fsdecode(self._run(*_DIFF, *self._line_ends, *options, *ids, "--", *paths))

    def changes(self, old: Tree, new: Tree) -> list[Change]:
        counted = (line.split("\t", 2) for line in self._diff(old, new, "-z", "--numstat").split("\0")[:-1])
        lines = {path: [int(one) if one != "-" else None for one in counts] for *counts, path in counted}
        fields, found = self._diff(old, new, "-z", "--raw").split("\0")[:-1], []
        rows = [(path, *line[1:].split()) for line, path in zip(fields[::2], fields[1::2], strict=True)]
        # Checking a submodule out is nobody's work, and taking that back would leave it with every file deleted.
        earlier = 1 if old.at <= new.at else 2
        unopened = frozenset(row[0] for row in rows if row[earlier] == SUBMODULE)
        for path, old_mode, new_mode, old_id, new_id, _ in rows:
            kind: Kind = "added" if old_mode == ABSENT else "deleted" if new_mode == ABSENT else "modified"
            if SUBMODULE in (old_mode, new_mode) or is_under(path, unopened):
                continue
            if self._knows(old, path, old_mode) and self._knows(new, path, new_mode):
                added, removed = lines.get(path, (0, 0))
                found.append(Change(path, kind, added, removed, (old_mode, old_id), (new_mode, new_id)))
            elif ((file := new.files.get(path)) and file.changed_ns > old.at * 10**9) or (
                path in old.files and is_under(path, new.left_out)
            ):
                found.append(Change(path, "unheld"))
        return found

    def _knows(self, tree: Tree, path: str, mode: str) -> bool:
        if path in tree.files:
            return True
        unlisted = is_under(path, tree.ignored) or path.startswith(self.lacks_commits(tree))
        return not (is_under(path, tree.left_out) or (mode == ABSENT and unlisted))

    def uncommitted(self, tree: Tree) -> tuple[Tree, list[Change]]:
        """The tree without its uncommitted work, and that work."""
        clean = replace(tree, files={}, ignored=frozenset())
        return clean, self.changes(clean, tree)

    def patches(self, old: Tree, new: Tree, changes: Sequence[Change]) -> Iterator[tuple[Change, str]]:
        for start in range(0, len(changes), _AT_A_TIME):
            some = changes[start : start + _AT_A_TIME]
            held = [change.path for change in some if change.kind != "unheld"]
            text = self._diff(old, new, "--patch", paths=held) if held else ""
            by_path: dict[str, str] = {}
            for section in re.split(r"(?m)^(?=diff --git )", text)[1:]:
                path = path_in_header(os.fsencode(section.partition("\n")[0].removeprefix("diff --git ")))
                by_path[path] = by_path.get(path, "") + section  # a file that became a link has two
            yield from ((change, by_path.get(change.path, "")) for change in some)

    def adding(self, old: Tree, new: Tree, text: str) -> list[str]:
        """The files that have gained this text."""
        named = self._diff(old, new, "-z", "--name-only", f"-S{text}").split("\0")[:-1]
        return [
            change.path
            for change, patch in self.patches(old, new, [Change(path, "modified") for path in named])
            if any(line.startswith("+") and text in line for line in patch.split("\n"))
        ]

    def commits(self, old: Tree, new: Tree) -> list[str]:
        """The id and the subject of each that was made between them, oldest first."""
        before, after = (tree.commit for tree in (old, new))
        if not after or after == before or not all(map(self.has, filter(None, (before, after)))):
            return []
        options = ("--max-count=50", "--reverse", "--oneline")
        span = f"{before}..{after}" if before else after
        with suppress(SegueError):  # as at the edge of a shallow clone
            return self._run("rev-list", *options, span).decode(errors="replace").splitlines()
        return [after[:7]]


def _mode(file: File) -> str:
    return "120000" if stat.S_ISLNK(file.mode) else "100755" if file.mode & stat.S_IXUSR else "100644"
