"""When a task's work tree is saved: as it changes hands, and when the turn that Segue began has ended."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline, walk
from converters.edits.ledger import changes_of
from converters.errors import SegueError
from converters.ir import Read, Session, Shell
from converters.support.paths import absolute, inside
from watcher.checkpoints import capture, stored
from watcher.checkpoints.stored import Checkpoint, Tree, Why
from watcher.handoff.context import Context
from watcher.handoff.history import whole_history
from watcher.home import locks, paths
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_READ_BACK = 120_000  # tokens of a conversation in which to look for the files that it has read
_ON_FILES = r"(?:^|[;&|(\n])[^\S\n]*(?:cat|head|tail|nl|sed|awk|grep|rg|source|\.|tee|cp) ([^;&|\n]{1,500})"


def history(context: Context, status: Status) -> Session:
    return whole_history(status.ref, context.catalog, context.lineage, pipeline.keep_for(_READ_BACK))


def live(context: Context, task: str, root: Path, session: Session | None) -> Tree:
    """The work tree as it is now, which is no checkpoint until it is saved."""
    named = (inside(absolute(path, session.cwd), str(root)) for path in _touched(session)) if session else ()
    return capture.take(
        task,
        root,
        context.catalog.env,
        earlier=[one.tree for one in stored.checkpoints(task) if one.tree.root == str(root)],
        touched=filter(None, named),
        spared=[*paths.own_folders(), *(store.root for store in context.catalog.used_stores())],
    )


def _touched(session: Session) -> Iterator[str]:
    for call, _ in walk.exchanges(session.earlier + session.messages):
        yield from (change.moved_to or change.path for change in changes_of(call, session.cwd))
        if isinstance(call.action, Read):
            yield call.action.path
        elif isinstance(call.action, Shell):
            words = " ".join(re.findall(_ON_FILES, call.action.command))
            folder = absolute(call.action.workdir, session.cwd)
            yield from (absolute(word, folder) for word in re.findall(r"[\w./@+-]+", words))


def exclusively(task: str) -> AbstractContextManager[object]:
    return locks.exclusively(f"checkpoints-{stored.folder_of(task).name[0]}")


def add(task: str, why: Why, agent: str, tree: Tree) -> Checkpoint:
    """Under the lock."""
    number = max((one.number for one in stored.checkpoints(task)), default=0) + 1
    checkpoint = Checkpoint(version=stored.FORMAT, number=number, why=why, agent=agent, tree=tree)
    stored.save(task, checkpoint)
    return checkpoint


class Saved:
    """The checkpoint of a change of hands. It is taken before the source is stopped, so it may yet change."""

    def __init__(self, context: Context, task: str, cwd: str, session: Session, why: Why, agent: str) -> None:
        self._task = task
        self._look = partial(live, context, task, capture.root_of(cwd, context.catalog.env), session)
        stored.expire()
        with exclusively(task):
            self.checkpoint = add(task, why, agent, self._look())

    def renew(self) -> None:
        """An agent may write as it stops."""
        with suppress(SegueError), exclusively(self._task):
            stored.save(self._task, replace(self.checkpoint, tree=self._look()))

    def withdraw(self) -> None:
        with suppress(SegueError):
            stored.remove(self._task, self.checkpoint)


def obstacle(catalog: Catalog, cwd: str) -> SegueError | None:
    """Why no checkpoint could be taken there, if the person wants them. It changes nothing."""
    try:
        if catalog.settings.checkpoints:
            capture.foresee(capture.root_of(cwd, catalog.env), catalog.env)
    except SegueError as error:
        return error
    return None


def at_turn_end(context: Context, status: Status) -> None:
    """If the turn was the one that the task's latest checkpoint began."""
    task = context.lineage.task(status.key)
    if not (context.settings.checkpoints and stored.folder_of(task).exists()):
        return
    with exclusively(task):
        for last in stored.checkpoints(task)[-1:]:
            began = last.starts_work and last.agent == status.label and last.tree.at < status.updated_at
            if began and not context.lineage.handed_on(status):
                tree = live(context, task, Path(last.tree.root), history(context, status))
                add(task, "turn-end", status.label, tree)
