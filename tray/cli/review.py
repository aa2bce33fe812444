"""`diff` and `restore`."""

import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from converters.errors import SegueError
from converters.support.times import stamp
from converters.text import one_line, printable
from tray import words
from tray.cli import options, paging
from tray.cli.output import can_ask, print_json, progress, say, tell, warn
from tray.cli.working import find, working
from tray.words import morning
from watcher.checkpoints.compare import Change
from watcher.checkpoints.restore import Restoration
from watcher.checkpoints.stored import Checkpoint
from watcher.core import Core
from watcher.handoff.review import Review, Stretch, of_task
from watcher.settings import mutes

_paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
_DEEDS = {"added": "bring back", "deleted": "delete", "modified": "put back"}
_LISTED = 40  # files, before a question


@click.command()
@options.session
@_paths
@click.option("--since", type=int, metavar="N", help="From this checkpoint, and not the first.")
@click.option("--stat", is_flag=True, help="Only count the lines, and number the checkpoints.")
@options.mask
@options.as_json
def diff(
    session: str, paths: tuple[str, ...], since: int | None, *, stat: bool, mask: bool | None, as_json: bool
) -> None:
    """Show what each agent has changed in a task's folder."""
    with working() as core:
        with progress("Comparing"):
            review = of_task(core, find(core, session))
            first = review.checkpoints[0] if since is None else review.numbered(since)
            stretches = list(review.stretches(first, review.within(paths)))
        if as_json:
            print_json(_diff_as_json(core, review, first, stretches, stat=stat, mask=core.masks(mask)))
        else:
            paging.show(
                as_patch(core, review, first, stretches, stat=stat, mask=core.masks(mask)), review.root
            )


def as_patch(
    core: Core, review: Review, first: Checkpoint, stretches: Sequence[Stretch], *, stat: bool, mask: bool
) -> Iterator[str]:
    """Segue's own lines start with `#`, which `git apply` passes over."""

    def note(text: str) -> str:
        return f"# {' '.join(printable(text).splitlines())}\n"

    for one in review.checkpoints if stat else ():
        when = words.clock(one.tree.at, time.time())
        yield note(f"Checkpoint {one.number}  {when}  {morning.checkpoint(one, core.catalog)}")
    if others := review.neighbours(first.tree.at):
        yield note(morning.shared(others, core.catalog))
    if review.comparer.lacks_commits(first.tree):
        yield note("Git has lost a commit that this rests on, so only uncommitted files are compared.")
    for path, why in (first.tree.left_out | review.end.left_out).items():
        yield note(f"{path} is left out: {morning.LEFT_OUT[why]}.")
    for stretch in stretches:
        yield "\n" * stat + note(morning.stretch(stretch, core.catalog))
        yield from (note(f"Commit {review.masker(commit)}") for commit in stretch.commits)
        if not stretch.changes:
            yield note("No file changed.")
        elif stat:
            yield from _counts(stretch.changes)
        else:
            for change, patch in review.patches(stretch, stretch.changes, mask=mask):
                yield patch or note(f"{change.path} {morning.hidden(change)}.")


def _counts(changes: Sequence[Change]) -> Iterator[str]:
    width = min(max(len(change.path) for change in changes), 50)
    for change in changes:
        counts = (
            "" if change.kind == "unheld" else "binary" if change.added is None else morning.lines([change])
        )
        yield f" {one_line(change.path, 200):{width}}  {change.kind:8}  {counts}\n"
    yield f" {words.counted(len(changes), 'file')}, {morning.lines(changes)} lines\n"


def _diff_as_json(
    core: Core, review: Review, first: Checkpoint, stretches: Sequence[Stretch], *, stat: bool, mask: bool
) -> dict[str, Any]:
    def files(stretch: Stretch) -> list[dict[str, Any]]:
        patches = {} if stat else dict(review.patches(stretch, stretch.changes, mask=mask))
        return [
            {"path": c.path, "change": c.kind, "added": c.added, "removed": c.removed}
            | {"patch": patches.get(c) or None}
            for c in stretch.changes
        ]

    return {
        "task": review.task,
        "root": str(review.root),
        "checkpoints": [
            {"number": one.number, "at": stamp(one.tree.at), "why": one.why, "agent": one.agent or None}
            | {"commit": one.tree.commit, "branch": one.tree.branch, "left_out": one.tree.left_out}
            for one in review.checkpoints
        ],
        "stretches": [
            {"agent": one.start.agent if one.start.starts_work else None}
            | {"from": one.start.number, "to": one.end_number}
            | {"commits": review.masker(one.commits), "files": files(one)}
            for one in stretches
        ],
        "shared_with": [other.key for other in review.neighbours(first.tree.at)],
    }


@click.command()
@options.session
@_paths
@click.option("--to", type=int, metavar="N", help="To this checkpoint, and not the latest handoff.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.as_json
def restore(
    session: str, paths: tuple[str, ...], to: int | None, *, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Put a task's files back as they were at a checkpoint.

    It first takes another, so that this too can be taken back. No branch moves.
    """
    with working() as core:
        with progress("Comparing"):
            review = of_task(core, find(core, session))
            target = review.latest_handoff() if to is None else review.numbered(to)
            if not dry_run:
                review.check_that_nobody_works()
            planned = review.restoration(target, review.within(paths))
        others = review.neighbours(target.tree.at)
        notes = [f"{path} stays as it is: {morning.LEFT_OUT[why]}." for path, why in planned.skipped.items()]
        notes += [morning.gone(planned.gone)] if planned.gone else []
        notes += [morning.shared(others, core.catalog)] if others else []
        if not as_json:
            show_plan(core, target, planned, every_file=dry_run)
            warn(notes)
        saved = None
        if planned.changes and not dry_run:
            if not yes and (as_json or not can_ask()):
                raise SegueError("Nothing was changed.", "With nobody to ask, `restore` needs --yes.")
            if not (yes or click.confirm("Restore them?")):
                sys.exit("Nothing was changed.")
            saved = review.restore(planned).number
            with suppress(SegueError):  # the person has dealt with this ending
                mutes.hush(review.status)
        commands = [] if paths else list(_git_commands(planned))
        if as_json:
            fields = {"task": review.task, "root": str(review.root), "to": target.number, "saved": saved}
            changed = [{"path": change.path, "change": change.kind} for change in planned.changes]
            print_json(fields | {"files": changed, "git": commands, "warnings": notes})
            return
        if saved:
            say(
                f"Restored. To take that back:\n  {morning.command('restore', review.status, '--to', str(saved))}"
            )
        if commands:
            say(
                "\n  ".join(
                    ["Segue moves no branch. To take the commits back too, and keep these files:", *commands]
                )
            )


def show_plan(core: Core, target: Checkpoint, planned: Restoration, *, every_file: bool) -> None:
    when = words.clock(target.tree.at, time.time())
    place = f"checkpoint {target.number} ({when}, {morning.checkpoint(target, core.catalog)})"
    if not planned.changes:
        tell(f"No file differs from {place}.")
        return
    tell(f"To go back to {place}, Segue will:")
    shown = planned.changes if every_file else planned.changes[:_LISTED]
    for change in shown:
        say(f"  {_DEEDS[change.kind]:10}  {one_line(change.path, 200)}")
    if rest := len(planned.changes) - len(shown):
        say(f"  and change {rest:,} more, which --dry-run lists.")


def _git_commands(planned: Restoration) -> Iterator[str]:
    """They move the branch and the index, and touch no file."""
    for prefix, then in planned.then.repositories.items():
        now = planned.now.repositories.get(prefix, then)
        git = shlex.join(["git", "-C", str(Path(planned.now.root, prefix))])
        if now.branch != then.branch and then.branch:
            yield f"{git} symbolic-ref HEAD {shlex.quote(f'refs/heads/{then.branch}')}"
        elif now.branch != then.branch:  # or the reset would move the branch that is now checked out
            yield f"{git} update-ref --no-deref HEAD {then.commit}"
        if (now.commit, now.branch) != (then.commit, then.branch):
            yield f"{git} reset {then.commit}" if then.commit else f"{git} update-ref -d HEAD"
