"""Which paths a transaction must replace, to write some files and delete others."""

import os
from pathlib import Path


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def in_the_way(written: set[Path], deleted: set[Path]) -> Path | None:
    """A file where a folder must go, or the reverse."""
    for path in written:
        blockers = [above for above in path.parents if os.path.lexists(above) and not _is_folder(above)]
        if _is_folder(path):
            blockers += [inner for inner in path.rglob("*") if not _is_folder(inner)]
        elif path.exists() and not (path.is_file() or path.is_symlink()):
            blockers.append(path)
        if blocker := next(
            (found for found in blockers if deleted.isdisjoint((found, *found.parents))), None
        ):
            return blocker
    return None


def outermost(root: Path, written: set[Path], deleted: set[Path], keep: Path) -> list[str]:
    """The files that change, or in their place a folder that comes or goes as a whole. `keep` never goes."""
    paths = set(deleted)
    for path in written:
        paths.add(next((folder for folder in reversed(path.parents) if not _is_folder(folder)), path))
    needed = {folder for path in (*written, keep / "any", root / "any") for folder in path.parents}
    for folder in sorted({folder for path in deleted for folder in path.parents} - needed, reverse=True):
        if _is_folder(folder) and paths.issuperset(folder.iterdir()):
            paths.add(folder)
    return sorted(path.relative_to(root).as_posix() for path in paths if paths.isdisjoint(path.parents))
