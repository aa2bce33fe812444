"""Putting files back as a checkpoint has them: all of them, or none. No branch moves, nor does the index."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from converters.bundles import replacing
from converters.bundles.transaction import stamp
from converters.edits.git import Git, is_root
from converters.errors import SegueError
from converters.support import files
from converters.text import one_line
from watcher.checkpoints import capture
from watcher.checkpoints.compare import Change, Comparer
from watcher.checkpoints.stored import Tree, is_under
from watcher.checkpoints.vault import PATIENCE, index_lines

_UNCHANGED = "Nothing was changed."


class Restoration(Struct, frozen=True):
    now: Tree
    then: Tree
    changes: list[Change]  # from now to then
    skipped: dict[str, str]  # why each cannot be put back: a `LeftOut`, `ignored` or `filter`
    gone: list[str]  # what git ignored and is no more, and repositories that have lost their commits
    stamps: dict[str, str | None]  # of all that will be replaced


def plan(comparer: Comparer, now: Tree, then: Tree, wanted: frozenset[str], keep: Path) -> Restoration:
    """For the `wanted` files and folders, or else all. The folder `keep` stays, even if it is left empty."""
    root = Path(now.root)

    def is_wanted(path: str) -> bool:
        return not wanted or is_under(path, wanted)

    changes = [c for c in comparer.changes(now, then) if is_wanted(c.path) and c.kind != "unheld"]
    skipped = {c.path: "ignored" for c in comparer.changes(then, now) if c.kind == "unheld"}
    skipped |= {path: why for path, why in (then.left_out | now.left_out).items() if why != "store"}
    skipped |= dict.fromkeys(_filtered(comparer, then, changes), "filter")
    changes = [change for change in changes if change.path not in skipped]
    written = {root / change.path for change in changes if change.kind != "deleted"}
    deleted = {root / change.path for change in changes if change.kind == "deleted"}
    with files.reading(root):
        if blocker := replacing.in_the_way(written, deleted):
            raise SegueError(
                f"{one_line(str(blocker), 300)} is in the way, and no checkpoint holds it.",
                f"{_UNCHANGED} Move it, then try again.",
            )
        stamps = {path: stamp(root / path) for path in replacing.outermost(root, written, deleted, keep)}
    gone = [path for path in then.ignored - then.files.keys() if not os.path.lexists(root / path)]
    gone += [prefix.rstrip("/") or "." for prefix in comparer.lacks_commits(then)]
    skipped = {path: why for path, why in skipped.items() if is_wanted(path)}
    return Restoration(now, then, changes, skipped, sorted(filter(is_wanted, gone)), stamps)


def _by_repository(then: Tree, changes: Sequence[Change]) -> dict[str | None, list[Change]]:
    """A committed file comes from its repository, which knows its line ends. None stands for the vault."""
    present = [path for path in sorted(then.repositories, reverse=True) if is_root(Path(then.root, path))]
    found: dict[str | None, list[Change]] = {}
    for change in (change for change in changes if change.kind != "deleted"):
        holders = () if change.path in then.files else filter(change.path.startswith, present)
        found.setdefault(next(iter(holders), None), []).append(change)
    return found


def _filtered(comparer: Comparer, then: Tree, changes: Sequence[Change]) -> list[str]:
    """Git holds only what a filter made of these, as with LFS, and Segue runs no filter."""
    found = []
    for prefix, own in _by_repository(then, changes).items():
        if prefix is not None:
            names = b"".join(os.fsencode(change.path.removeprefix(prefix)) + b"\0" for change in own)
            git = Git(Path(then.root, prefix), comparer.vault.env, PATIENCE)
            answers = git.run("check-attr", "-z", "--stdin", "filter", stdin=names).split(b"\0")[2::3]
            found += [
                c.path for c, name in zip(own, answers, strict=True) if os.fsdecode(name) in git.filters
            ]
    return found


def carry_out(comparer: Comparer, planned: Restoration) -> None:
    root = Path(planned.now.root)
    transaction = capture.transaction(root)
    with transaction.opened():
        try:
            _stage(comparer, planned, transaction.new)
        except (OSError, SegueError) as error:
            why = error.strerror if isinstance(error, OSError) else one_line(error.problem, 200)
            raise SegueError(
                f"Cannot write the files in {root}: {why}.",
                f"{_UNCHANGED} Check the free space and the permissions there, then try again.",
            ) from error
        transaction.replace(planned.stamps)


def _stage(comparer: Comparer, planned: Restoration, staging: Path) -> None:
    root, vault = Path(planned.now.root), comparer.vault
    for prefix, changes in _by_repository(planned.then, planned.changes).items():
        run = vault.run if prefix is None else Git(root / prefix, vault.env, PATIENCE).run
        entries = ((*change.new, change.path.removeprefix(prefix or "")) for change in changes)
        with vault.scratch() as scratch:
            env = comparer.lending | {"GIT_INDEX_FILE": str(scratch / "index")}
            env |= {"GIT_WORK_TREE": str(staging)} if prefix is None else {}
            run("update-index", "--no-split-index", "-z", "--index-info", stdin=index_lines(entries), env=env)
            run("checkout-index", "--all", f"--prefix={(staging / (prefix or '')).as_posix()}/", env=env)
        for change in changes:
            if not (new := staging / change.path).is_symlink():
                with new.open("rb+") as file:
                    os.fsync(file.fileno())  # some file systems report a full disk only now
                if held := planned.then.files.get(change.path):
                    new.chmod(stat.S_IMODE(held.mode))
                elif change.old[0] == change.new[0]:  # git would make a private file public
                    new.chmod(stat.S_IMODE((root / change.path).stat().st_mode))
