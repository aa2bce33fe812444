"""What a task's work came to: by the disk and the exit codes, beside what its agent said."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters import testruns, walk
from converters.edits.ledger import LedgerRow, ledger
from converters.errors import SegueError
from converters.ir import Session, Shell
from converters.questions import ends_on_question
from converters.secrets import MASK
from converters.support.paths import inside
from watcher.checkpoints import losses
from watcher.checkpoints.compare import Change
from watcher.checkpoints.stored import Checkpoint
from watcher.handoff import checkpointing, conversations
from watcher.handoff.context import Context
from watcher.handoff.review import Review
from watcher.home import journal
from watcher.sessions.state import Status

Doubt = Literal["lost-work", "placeholder", "tests-failed", "goal-unmet", "question"]


class Outcome(Struct, frozen=True, kw_only=True):
    files: tuple[Change, ...] = ()
    first: int | None = None  # the checkpoint from which they changed; None if the edit ledger gave them
    lost: dict[int, list[str]] = {}  # by the checkpoint that still holds them
    placeholders: tuple[str, ...] = ()
    last_answer: str | None = None
    tests: testruns.LastRun | None = None
    goal: str | None = None  # one that is not known to be met

    def doubts(self, status: Status) -> list[Doubt]:
        """The gravest first."""
        ended = status.state == "finished"
        found: dict[Doubt, object] = {
            "lost-work": self.lost,
            "placeholder": self.placeholders,
            "tests-failed": ended and self.tests and self.tests.outcome == "failed",
            "goal-unmet": ended and self.goal,
            "question": ended and ends_on_question(self.last_answer or ""),
        }
        return [doubt for doubt, holds in found.items() if holds]


def of(context: Context, status: Status, since: float, *, mask: bool | None = None) -> Outcome:
    """What cannot be read becomes a warning."""
    try:
        session = checkpointing.history(context, status)
    except SegueError as error:
        context.warn(str(error))
        return Outcome()
    edits = [edit for edit in ledger(session) if edit.outcome == "applied"]
    found = _by_ledger([edit for edit in edits if (edit.at or since) >= since], session)
    try:
        review = Review(context, status, session)
        if first := _first_since(review.checkpoints, status, since):
            found = _by_checkpoints(review, first, session, edits)
    except SegueError as error:
        context.warn(str(error))
    replies = (message.text for message in reversed(session.messages) if message.role == "assistant")
    goal = session.pending.goal
    said = (
        next(filter(None, replies), None),
        testruns.last_test_run(session),
        goal.objective if goal and goal.state != "ended" else None,
    )
    answer, tests, unmet = conversations.masked(context, status, said, mask) if any(said) else said
    return replace(found, last_answer=answer, tests=tests, goal=unmet)


def _first_since(checkpoints: list[Checkpoint], status: Status, since: float) -> Checkpoint | None:
    ends = [*(one.tree.at for one in checkpoints[1:]), max(status.updated_at, since)]
    return next(
        (c for c, end in zip(checkpoints, ends, strict=False) if c.starts_work and end >= since), None
    )


def _by_ledger(edits: list[LedgerRow], session: Session) -> Outcome:
    changes: dict[str, Change] = {}
    spoilt: dict[str, bool] = {}
    for edit in edits:
        path = inside(edit.path, session.cwd) or edit.path
        changes[path] = Change(path, "deleted" if edit.change.operation == "delete" else "modified")
        spoilt[path] = any(MASK in text for text in edit.texts) or (
            spoilt.get(path, False) and not any(MASK in hunk.old for hunk in edit.change.hunks)
        )
    return Outcome(files=tuple(changes.values()), placeholders=tuple(p for p in spoilt if spoilt[p]))


def _by_checkpoints(review: Review, first: Checkpoint, session: Session, edits: list[LedgerRow]) -> Outcome:
    comparer, end = review.comparer, review.end
    lost: dict[int, list[str]] = {}
    for start in (one for one in review.checkpoints if one.starts_work and one.number >= first.number):
        then = start.tree
        rewritten = [hunk.old for edit in edits if (edit.at or 0) > then.at for hunk in edit.change.hunks]
        explained = {*_tidied(session, edits, start), *(path for paths in lost.values() for path in paths)}
        gone = [path for path in losses.lost(comparer, then, end, rewritten) if path not in explained]
        if gone and end is not review.live:  # the person may have brought it back by hand
            gone = [path for path in losses.lost(comparer, then, review.live, rewritten) if path in gone]
        if gone:
            lost[start.number] = gone
    changes = comparer.changes(first.tree, end)
    marked = set(comparer.adding(first.tree, end, MASK))
    return Outcome(
        files=tuple(changes),
        first=first.number,
        lost=lost,
        placeholders=tuple(change.path for change in changes if change.path in marked),
    )


def _tidied(session: Session, edits: list[LedgerRow], start: Checkpoint) -> Iterator[str]:
    """Files that an agent of the task made, and that a later one removed by name or wrote afresh."""
    at, root = start.tree.at, start.tree.root
    removals = [
        words
        for message, _ in walk.steps(session.messages)
        for call in message.calls
        if (message.at or 0) > at and isinstance(call.action, Shell)
        for words in re.findall(r"\brm ([^;&|\n]*)", call.action.command)
    ]
    named = {word.strip("'\"").rpartition("/")[2] for words in removals for word in words.split()}
    redone = {edit.path for edit in edits if (edit.at or 0) > at and edit.change.operation != "update"}
    for edit in edits:
        if (edit.at or 0) <= at and edit.change.operation == "add" and (path := inside(edit.path, root)):
            if edit.path in redone or path.rpartition("/")[2] in named:
                yield path


def at_turn_end(context: Context, status: Status) -> str:
    """Takes the checkpoint that is due. Returns the gravest doubt about the work since the task last finished."""
    with suppress(SegueError):  # the live tree then stands in for it
        checkpointing.at_turn_end(context, status)
    if status.state == "finished":
        with suppress(SegueError):
            entries = journal.entries(task=context.lineage.task(status.key), kind="finished")
            ends = (entry.at for entry in entries if entry.mark != status.mark)
            return "".join(of(context, status, max(ends, default=0), mask=False).doubts(status)[:1])
    return ""
