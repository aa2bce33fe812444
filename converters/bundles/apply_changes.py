"""Putting a bundle's changes into a work tree: all of them, or none."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from converters.bundles import patches, replacing
from converters.bundles.records import Change, Work
from converters.bundles.repository import ABSENT, PATIENCE, Repository
from converters.bundles.transaction import stamp
from converters.edits.git import Git
from converters.errors import SegueError
from converters.support import files
from converters.text import one_line

_APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")
_UNCHANGED = "Nothing was changed."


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
        if not known or known.mode != change.mode:
            return False
        if hunks.get(change.path) == change.hunks:
            return True
        # The file may hold the change beside edits of the receiver's own.
        return bool(change.hunks) and applies(change, "--reverse") and not applies(change)

    def applies(change: Change, *options: str) -> bool:
        try:
            repository.git.run(*_APPLY, "--check", *options, stdin=patches.render([change], repository.head))
        except SegueError:
            return False
        return True

    return [change for change in work.changes if not held(change)]


def obstacle(repository: Repository, changes: Sequence[Change]) -> str | None:
    """Why the changes do not apply cleanly."""
    if blocker := replacing.in_the_way(*_paths(repository, changes)):  # `git apply --check` overlooks these
        return f"{one_line(str(blocker), 300)} is in the way"
    try:
        repository.git.run(*_APPLY, "--check", stdin=patches.render(changes, repository.head))
    except SegueError as error:
        return one_line(error.problem.removeprefix("git apply failed: ").replace("error: ", ""), 600)
    return None


@contextmanager
def applied(repository: Repository, changes: Sequence[Change]) -> Iterator[None]:
    """Any failure, git's or the caller's, puts every file back. The index is left alone."""
    transaction = repository.transaction()
    with transaction.opened():
        with files.reading(repository.root):
            root = repository.root
            replaced = replacing.outermost(root, *_paths(repository, changes), keep=root / repository.folder)
            stamps = {path: stamp(root / path) for path in replaced}
        if problem := obstacle(repository, changes):  # again, now that a later edit would show in the stamps
            raise SegueError(f"The bundle's work does not apply cleanly: {problem}.", _UNCHANGED)
        try:
            _stage(repository, [change for change in changes if change.mode], transaction.new)
        except (OSError, SegueError) as error:
            why = error.strerror if isinstance(error, OSError) else error.problem.rpartition(": ")[2]
            raise SegueError(
                f"Cannot write the bundle's files in {repository.root}: {why}.",
                f"{_UNCHANGED} Check the free space and the permissions there, then try again.",
            ) from error
        transaction.replace(stamps)
        yield


def _paths(repository: Repository, changes: Sequence[Change]) -> tuple[set[Path], set[Path]]:
    """Those that are written, and those that are deleted."""
    deleted = {repository.root / change.path for change in changes if not change.mode}
    return {repository.root / change.path for change in changes} - deleted, deleted


def _stage(repository: Repository, changes: Sequence[Change], staging: Path) -> None:
    """Have git write the new files in another folder, as it would have in the work tree."""
    if not changes:
        return
    root, modified = repository.root, [Path(change.path) for change in changes if change.base]
    # These decide the line endings.
    attributes = {folder / ".gitattributes" for change in changes for folder in Path(change.path).parents}
    for name in {*modified, *(name for name in attributes if (root / name).is_file())}:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, staging / name, follow_symlinks=False)
    Git(staging, repository.env, PATIENCE).run(
        *_APPLY,
        stdin=patches.render(changes, repository.head),
        env={"GIT_DIR": str(repository.git_folder), "GIT_WORK_TREE": str(staging)},
    )
    for change in changes:
        with (staging / change.path).open("rb+") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
        if change.base and change.mode == change.base_mode:
            shutil.copymode(root / change.path, staging / change.path)  # git would make a private file public
