"""Putting a bundle's changes into a work tree: all of them, or none."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from converters.bundles import patches
from converters.bundles.records import Change, Work
from converters.bundles.repository import ABSENT, Repository
from converters.errors import SegueError
from converters.support import files
from converters.text import one_line

_APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")


def refuse_escapes(repository: Repository, work: Work) -> None:
    """What a path's spelling cannot show: a link on the way to it, or git's own folder under another name."""
    answer = repository.git.run("rev-parse", "--git-dir", "--git-common-dir")
    own = [(repository.root / os.fsdecode(line)).resolve() for line in answer.splitlines()]
    for change in work.changes:
        path = repository.root / change.path
        real = Path(os.path.realpath(path))
        if real != path or any(map(real.is_relative_to, own)):
            raise SegueError(
                f"The bundle's path {one_line(change.path, 200)!r} leads through a link here, or into .git.",
                "Nothing was changed. Remove the link, or unpack into another checkout.",
            )


def outstanding(repository: Repository, work: Work) -> list[Change]:
    """Those that the work tree does not hold already."""
    tracked, hunks = repository.tracked(), repository.hunks()

    def held(change: Change) -> bool:
        path, known = repository.root / change.path, tracked.get(change.path)
        if not change.mode:
            return not path.is_file()
        if change.content is not None:
            same_mode = not change.base or (known.mode if known else change.base_mode) in (
                change.mode,
                ABSENT,
            )
            return same_mode and files.read_small(path, len(change.content)) == change.content
        return bool(known and known.mode == change.mode) and hunks.get(change.path) == change.hunks

    return [change for change in work.changes if not held(change)]


def obstacle(repository: Repository, changes: Sequence[Change]) -> str | None:
    """Why the changes do not apply cleanly."""
    deleted = {repository.root / change.path for change in changes if not change.mode}
    # `git apply --check` overlooks a file where a folder must go, and the reverse.
    for path in {repository.root / change.path for change in changes} - deleted:
        blockers = [parent for parent in path.parents if parent.exists() and not parent.is_dir()]
        if path.is_dir():
            blockers += [inner for inner in path.rglob("*") if not inner.is_dir()]
        elif path.exists() and not path.is_file():
            blockers.append(path)
        if blocker := next((found for found in blockers if found not in deleted), None):
            return f"{one_line(str(blocker), 300)} is in the way"
    try:
        repository.git.run(*_APPLY, "--check", stdin=patches.render(changes, repository.head))
    except SegueError as error:
        return one_line(error.problem.removeprefix("git apply failed: ").replace("error: ", ""), 600)
    return None


@contextmanager
def applied(repository: Repository, changes: Sequence[Change]) -> Iterator[None]:
    """Any failure, git's or the caller's, puts every file back. The index is left alone."""
    paths = [repository.root / change.path for change in changes]
    before = {path: (path.read_bytes(), path.stat()) for path in paths if path.is_file()}
    new_folders = {folder for path in paths for folder in path.parents if not folder.is_dir()}
    try:
        repository.git.run(*_APPLY, stdin=patches.render(changes, repository.head))
        yield
    except BaseException:
        for path in paths:
            if path not in before and path.is_file():
                files.delete(path)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        for path, (content, status) in before.items():
            _put_back(path, content, status)
        raise


def _put_back(path: Path, content: bytes, status: os.stat_result) -> None:
    with files.writing_to(path):
        if files.read_small(path, len(content)) != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.publish(path, [content], overwrite=True)
        if path.stat().st_mode != status.st_mode:
            path.chmod(stat.S_IMODE(status.st_mode))
        if path.stat().st_mtime_ns != status.st_mtime_ns:
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
