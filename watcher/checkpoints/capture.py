"""Taking a work tree as it is. Git is only asked what differs, so nothing in the repository is written."""

import os
import re
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from converters.bundles.transaction import STAGING, Transaction
from converters.edits import git
from converters.errors import SegueError
from converters.support import files, paths
from watcher.checkpoints import stored
from watcher.checkpoints.stored import File, LeftOut, Repository, Tree, is_under
from watcher.checkpoints.vault import Vault
from watcher.sessions import projects

LARGEST_FILE, LARGEST_TREE = 512 << 20, 2 << 30  # bytes that git does not hold
MOST_FILES, MOST_OUTSIDE_GIT = 100_000, 20_000

_PATIENCE = 120  # seconds
_STATUS = (
    "status -z --porcelain=v2 --branch --no-ahead-behind --no-renames --ignore-submodules=all "
    "--untracked-files=all --ignored=matching"
).split()
_DROPPED = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=D")
# Submodules, and the files that git has been told not to look at.
_UNLISTED = rb"\0(?:. (160000)|([a-zS]) \d+) \w+ \d\t([^\0]+)"
_SETTLED = 2 * 10**9  # nanoseconds, the coarsest step of a file's times


def root_of(folder: str, env: Mapping[str, str]) -> Path:
    """A folder that the repository around it ignores is a project of its own."""
    real = Path(os.path.realpath(folder))
    if (root := projects.work_tree(str(real)) or real) != real:
        with suppress(SegueError):  # git fails where it is not ignored
            git.Git(root, env).run("check-ignore", "--quiet", str(real))
            return real
    return root


def transaction(root: Path) -> Transaction:
    """In a repository it is the one that `unpack` uses, so that either finishes what the other began."""
    own = projects.git_folder(root) if git.is_root(root) else stored.folder_of(str(root))
    return Transaction(root, own)


def take(
    task: str,
    root: Path,
    env: Mapping[str, str],
    *,
    earlier: Sequence[Tree] = (),
    touched: Iterable[str] = (),
    spared: Iterable[Path] = (),
) -> Tree:
    """An ignored file is held if it was `touched`, or held `earlier`. No `spared` folder is."""
    if os.path.lexists(root / STAGING):
        transaction(root).recover()
    settings = files.read_small(projects.shared_git_folder(root) / "config") or b""
    _check(root, env)
    vault = Vault(stored.folder_of(task), env, sha256=b"objectformat = sha256" in settings)
    wanted = {*touched, *(path for tree in earlier for path in tree.files)}
    inner = {path.relative_to(root).as_posix() for path in spared if root in path.parents}

    def attempt() -> Tree:
        with files.writing_to(vault.folder):
            survey = _Survey(root, vault)
            dropped = survey.dropped_since(earlier[-1]) if earlier else ()
            return _with_contents(survey.tree({*wanted, *dropped}, inner), vault, earlier[-1:])

    with suppress(SegueError):  # a build or a server may delete a file while it is being read
        return attempt()
    return attempt()


def foresee(root: Path, env: Mapping[str, str]) -> None:
    """Raises as `take` would, and keeps nothing."""
    _check(root, env)
    with files.writing_to(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as folder:
        _Survey(root, Vault(Path(folder), env))


def _check(root: Path, env: Mapping[str, str]) -> None:
    if not root.is_dir():
        raise SegueError(f"The project folder {root} is not there.", "Put it back, then try again.")
    if paths.home(env).resolve().is_relative_to(root):
        raise SegueError(f"{root} holds your whole home.", "Work in a project's own folder.")


class _Survey:
    """Which paths differ from what is committed, in a work tree and the repositories within it."""

    def __init__(self, root: Path, vault: Vault) -> None:
        self._root, self._vault, self._at = root, vault, time.time()
        self._repositories: dict[str, Repository] = {}
        self._differing: set[str] = set()
        self._ignored: set[str] = set()
        self._left_out: dict[str, LeftOut] = {}
        self._ask("")
        in_git = "" in self._repositories
        if len(self._differing) > (most := MOST_FILES if in_git else MOST_OUTSIDE_GIT):
            raise SegueError(
                f"{root} has over {most:,} files that git does not hold.",
                "Commit or ignore them." if in_git else "Make it a git repository.",
            )

    def _ask(self, prefix: str) -> None:
        folder = self._root / prefix
        in_git = git.is_root(folder)
        asking = git.Git(folder if in_git else self._vault.folder, self._vault.env, _PATIENCE)
        env = {} if in_git else {"GIT_DIR": str(self._vault.folder), "GIT_WORK_TREE": str(folder)}
        with ThreadPoolExecutor(1) as beside:
            unlisted = beside.submit(
                lambda: re.findall(_UNLISTED, b"\0" + asking.run("ls-files", "-z", "-v", "--stage", env=env))
            )
            lines = os.fsdecode(asking.run(*_STATUS, env=env)).split("\0")[:-1]
        header, inner = {}, []
        for line in lines:
            if line[0] == "#":
                name, _, header[name] = line[2:].partition(" ")
            elif line[0] == "!":
                self._ignored.add(prefix + line[2:].rstrip("/"))
            elif line[-1] == "/":
                inner.append(prefix + line[2:])
            else:
                self._differing.add(prefix + line.split(" ", {"?": 1, "1": 8}.get(line[0], 10))[-1])
        for is_submodule, tag, name in unlisted.result():
            path = prefix + os.fsdecode(name)
            if is_submodule:
                inner += [f"{path}/"] * git.is_root(self._root / path)
            elif tag not in b"sS" or os.path.lexists(self._root / path):  # a sparse checkout lacks it
                self._differing.add(path)
        if in_git:
            commit, branch = header["branch.oid"], header["branch.head"]
            self._repositories[prefix] = Repository(
                str(projects.shared_git_folder(folder) / "objects"),
                None if commit == "(initial)" else commit,
                None if branch == "(detached)" else branch,
            )
        for path in inner:
            if projects.repository_of_worktree(str(self._root / path)):  # it is another task's
                self._left_out[path.rstrip("/")] = "worktree"
            elif git.is_root(self._root / path):
                self._ask(path)

    def dropped_since(self, last: Tree) -> Iterator[str]:
        """Files that commits have removed. Git may now ignore them, and say nothing of what became of them."""
        for prefix, now in self._repositories.items():
            then = last.repositories.get(prefix, now)
            if then.commit and now.commit and then.commit != now.commit:
                with suppress(SegueError):  # the commit may have been pruned
                    asking = git.Git(self._root / prefix, self._vault.env, _PATIENCE)
                    names = os.fsdecode(asking.run(*_DROPPED, then.commit, now.commit))
                    yield from (prefix + name for name in names.split("\0")[:-1])

    def tree(self, wanted: set[str], spared: set[str]) -> Tree:
        """Its files lack their ids."""
        ignored, left_out = frozenset(self._ignored), dict(self._left_out)
        left_out.update((path, "store") for path in spared)
        differing = self._differing | {path for path in wanted if is_under(path, ignored)}
        is_real = cache(lambda folder: folder.resolve() == folder)
        found: dict[str, File | None] = {}
        for path in sorted(path for path in differing if not is_under(path, left_out)):
            whole = self._root / path
            try:
                status = whole.lstat()
            except (FileNotFoundError, NotADirectoryError):
                found[path] = None
                continue
            except OSError:
                left_out[path] = "unreadable"
                continue
            is_link = stat.S_ISLNK(status.st_mode)
            if not is_real(whole.parent) or not (is_link or stat.S_ISREG(status.st_mode)):
                found[path] = None
            elif is_link or os.access(whole, os.R_OK):
                found[path] = File(status.st_mode, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
            else:
                left_out[path] = "unreadable"
        room = LARGEST_TREE
        for size, path in sorted((file.size, path) for path, file in found.items() if file):
            room -= size
            if size > LARGEST_FILE or room < 0:
                del found[path]
                left_out[path] = "size"
        return Tree(
            root=str(self._root),
            at=self._at,
            repositories=self._repositories,
            files=found,
            ignored=ignored,
            left_out=left_out,
        )


def _with_contents(tree: Tree, vault: Vault, earlier: Sequence[Tree]) -> Tree:
    """A file that has not changed since the last checkpoint is not read again."""
    known = {
        (path, replace(file, blob="")): file
        for last in earlier
        for path, file in last.files.items()
        if file and file.changed_ns < last.at * 10**9 - _SETTLED
    }
    found = {path: file and known.get((path, file), file) for path, file in tree.files.items()}
    fresh = {path: file for path, file in found.items() if file and not file.blob}
    blobs = vault.store(Path(tree.root, path) for path in fresh)
    found |= {path: replace(file, blob=blob) for (path, file), blob in zip(fresh.items(), blobs, strict=True)}
    return replace(tree, files=found)
