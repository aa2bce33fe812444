"""Which folders make one project. This reads the disk, so little of it is for the watching thread."""

import os
from pathlib import Path

from converters.edits import git
from converters.support import files
from converters.support.paths import inside, same_folder

_PATIENCE = 0.1  # seconds
_repositories: dict[str, str | None] = {}


def exists(folder: str | None) -> bool:
    return bool(folder) and os.path.isabs(str(folder)) and os.path.isdir(str(folder))  # noqa: PTH112, PTH117 (they forgive any odd name)


def work_tree(folder: str | None) -> Path | None:
    """The checkout around a folder. A home that is kept in git does not make all below it one project."""
    if not folder or "\0" in folder or not Path(folder).is_absolute():
        return None
    root = git.root_of(folder)
    if root and Path.home().resolve().is_relative_to(root) and not same_folder(folder, str(root)):
        return None
    return root


def git_folder(root: Path) -> Path:
    return root / (_line(root / ".git").removeprefix("gitdir:").strip() or ".git")


def shared_git_folder(root: Path) -> Path:
    """The `.git` that all of a repository's worktrees have in common."""
    own = git_folder(root)
    return Path(os.path.realpath(own / _line(own / "commondir")))


def _line(path: Path) -> str:
    return os.fsdecode(files.read_small(path, 1 << 16) or b"").strip().replace("\0", "")


def repository_of_worktree(folder: str | None) -> str | None:
    """The main checkout's path, if the folder lies in a linked worktree."""
    root = work_tree(folder)
    if root is None:
        return None
    shared = shared_git_folder(root)
    if root.resolve() not in _linked_worktrees(shared):
        return None
    return str(shared.parent if shared.name.startswith(".") else shared).removesuffix(".git")


def repository_without_waiting(folder: str | None) -> str | None:
    """The same, for any thread. A folder that is slow to answer counts as no worktree until it has."""
    if folder and folder not in _repositories:
        import threading

        _repositories[folder] = None
        look = threading.Thread(
            target=lambda: _repositories.update({folder: repository_of_worktree(folder)}), daemon=True
        )
        look.start()
        look.join(_PATIENCE)
    return _repositories.get(folder or "")


def _linked_worktrees(shared: Path) -> list[Path]:
    pointers = [(Path(entry), _line(Path(entry, "gitdir"))) for entry in files.entries(shared / "worktrees")]
    return [Path(os.path.realpath(folder / pointer)).parent for folder, pointer in pointers if pointer]


class Project:
    """The repository around a folder, with all of its worktrees; outside one, the folder alone."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._roots: list[Path] = []
        if root := work_tree(folder):
            shared = shared_git_folder(root)
            self._roots = [root, *_linked_worktrees(shared)]
            if shared.name == ".git":
                self._roots.append(shared.parent)

    @property
    def in_git(self) -> bool:
        return bool(self._roots)

    def holds(self, cwd: str | None) -> bool:
        if same_folder(cwd, self.folder):
            return True
        # By name first, so that no other project's folder is ever opened.
        if not cwd or not any(same_folder(cwd, str(root)) or inside(cwd, str(root)) for root in self._roots):
            return False
        around = work_tree(cwd)  # a repository inside this one is another project
        return around in self._roots or (around is None and not exists(cwd))


def share_files(one: str | None, other: str | None) -> bool:
    """Whether agents in these two folders could edit each other's work."""
    if same_folder(one, other):
        return True
    root = work_tree(one)
    if not (root and other and (same_folder(other, str(root)) or inside(other, str(root)))):
        return False
    return work_tree(other) == root
