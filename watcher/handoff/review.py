"""A task's checkpoints as stretches of work, to look at or to take back."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from converters.errors import SegueError
from converters.ir import Message, Read, Session, ToolCall, ToolResult
from converters.secrets import Masker
from converters.secrets.files import has_secret_name
from converters.support import files
from converters.support.paths import inside, same_folder
from converters.text import one_line
from watcher.checkpoints import restore, stored
from watcher.checkpoints.compare import Change, Comparer
from watcher.checkpoints.restore import Restoration
from watcher.checkpoints.stored import Checkpoint, Tree, is_under
from watcher.handoff import chain, checkpointing
from watcher.handoff.context import Context
from watcher.handoff.history import task_masker
from watcher.sessions import projects
from watcher.sessions.state import Status


class Stretch(Struct, frozen=True):
    start: Checkpoint
    end: Tree
    end_number: int | None  # None for the live tree
    changes: list[Change]
    commits: list[str]


class Review:
    def __init__(self, context: Context, status: Status, session: Session | None = None) -> None:
        """`status` is the task's newest session."""
        self._context, self.status, self._session = context, status, session
        self.task = context.lineage.task(status.key)
        found = stored.checkpoints(self.task)
        self.checkpoints = [one for one in found if one.tree.root == found[-1].tree.root]

    @property
    def root(self) -> Path:
        return Path(self.checkpoints[-1].tree.root)

    @cached_property
    def live(self) -> Tree:
        session = self._session or checkpointing.history(self._context, self.status)
        return checkpointing.live(self._context, self.task, self.root, session)

    @cached_property
    def end(self) -> Tree:
        """What the person has done by hand since the last turn ended is no part of the task."""
        last = self.checkpoints[-1]
        return last.tree if last.why == "turn-end" and self.status.updated_at <= last.tree.at else self.live

    @cached_property
    def comparer(self) -> Comparer:
        trees = [*(one.tree for one in self.checkpoints), self.end]
        return Comparer(self.task, trees, self._context.catalog.env)

    @cached_property
    def masker(self) -> Masker:
        """It also knows the project's secret files, from which a command may have copied a value unseen."""
        masker = task_masker(self.status.ref, self._context.catalog, self._context.lineage)
        for path in filter(has_secret_name, {*self.end.files, *self.end.ignored}):
            text = (files.read_small(self.root / path, 1 << 20) or b"").decode(errors="replace")
            masker.hear(Message("assistant", (ToolCall(path, "", "", Read(path)), ToolResult(path, text))))
        return masker

    def numbered(self, number: int) -> Checkpoint:
        if found := [one for one in self.checkpoints if one.number == number]:
            return found[0]
        raise SegueError(
            f"That task has no checkpoint {number}.", f"`segue diff {self.status.key} --stat` lists them."
        )

    def within(self, given: Sequence[str]) -> frozenset[str]:
        """As git takes paths, from the present folder. From outside the project, they start at its root."""
        start = Path.cwd() if Path.cwd().is_relative_to(self.root) else self.root
        found = set()
        for name in given:
            whole = Path(os.path.normpath(start / name))
            if not (real := whole.parent.resolve() / whole.name).is_relative_to(self.root):
                raise SegueError(
                    f"{one_line(name, 200)} is not in {self.root}.", "Name a path in the project."
                )
            found.add(real.relative_to(self.root).as_posix())
        return frozenset(found)

    def stretches(self, first: Checkpoint, wanted: frozenset[str] = frozenset()) -> Iterator[Stretch]:
        """One that no agent began is left out if nothing changed in it."""
        points: list[Checkpoint | None] = [one for one in self.checkpoints if one.number >= first.number]
        points += [None] * (self.end is not self.checkpoints[-1].tree)
        for start, later in pairwise(points):
            assert start
            end = later.tree if later else self.end
            changes = self.comparer.changes(start.tree, end)
            changes = [change for change in changes if not wanted or is_under(change.path, wanted)]
            commits = self.comparer.commits(start.tree, end)
            if changes or commits or start.starts_work:
                yield Stretch(start, end, later.number if later else None, changes, commits)

    def patches(
        self, stretch: Stretch, changes: Sequence[Change], *, mask: bool
    ) -> Iterator[tuple[Change, str | None]]:
        """None for a secret file."""
        for change, patch in self.comparer.patches(stretch.start.tree, stretch.end, changes):
            # A key's lines have a sign before each, and are then not known for what they are.
            if has_secret_name(change.path) or (mask and "PRIVATE KEY-----" in patch):
                yield change, None
            else:
                yield change, self.masker(patch) if mask else patch

    def _is_here(self, other: Status) -> bool:
        root = str(self.root)
        in_plain_folder = "" not in self.checkpoints[-1].tree.repositories and inside(other.cwd or "", root)
        return bool(same_folder(root, other.cwd) or in_plain_folder or projects.share_files(root, other.cwd))

    def neighbours(self, since: float) -> list[Status]:
        """The other tasks that have worked in the same folder."""
        lineage = self._context.lineage
        return [
            other
            for other in lineage.one_for_each_task(self._context.recent)
            if other.updated_at > since
            and other.state != "ready"
            and lineage.task(other.key) != self.task
            and self._is_here(other)
        ]

    def latest_handoff(self) -> Checkpoint:
        """Where there was none, the latest time that Segue told the agent to go on."""
        return max(self.checkpoints, key=lambda one: (one.why == "handoff", one.starts_work, one.number))

    def restoration(self, to: Checkpoint, wanted: frozenset[str]) -> Restoration:
        comparer = Comparer(self.task, [to.tree, self.live], self._context.catalog.env)
        return restore.plan(comparer, self.live, to.tree, wanted, Path(self.status.cwd or self.root))

    def check_that_nobody_works(self) -> None:
        self._context.__dict__.pop("recent", None)  # the person may have taken long to answer
        for other in self._context.recent:
            if other.active and self._is_here(other):
                raise SegueError(
                    f"{self._context.catalog.name(other.label)} is {other.state} in that folder.",
                    f"Let it finish, or stop it, then try again. `segue open {other.key}` takes you there.",
                )

    def restore(self, planned: Restoration) -> Checkpoint:
        """Returns the checkpoint by which this can be taken back."""
        self.check_that_nobody_works()
        comparer = Comparer(self.task, [planned.then, planned.now], self._context.catalog.env)
        with checkpointing.exclusively(self.task):
            saved = checkpointing.add(self.task, "restore", "", planned.now)
            restore.carry_out(comparer, planned)
        return saved


def of_task(context: Context, named: Status) -> Review:
    """Of any session in it. Raises if there is nothing to review."""
    review = Review(context, chain.latest(context, named))
    if not review.checkpoints:
        raise SegueError(
            "That task has no checkpoint. Segue takes one when it hands a task on or tells an agent to go on, "
            f"and keeps it for {stored.KEPT_DAYS} days.",
            f"`segue edits {named.key}` lists the edits that its conversation shows.",
        )
    return review
