"""Reading a session, and its edits."""

from typing import TypeVar, cast

from msgspec.structs import replace

from converters import pipeline
from converters.edits import disk
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.ir import Session
from converters.losses import with_losses
from converters.support.files import reading
from watcher.handoff.context import Context
from watcher.handoff.history import task_masker, whole_history
from watcher.sessions.state import Status

T = TypeVar("T")


def read(context: Context, status: Status, *, whole: bool = False) -> Session:
    """Unmasked. With `whole`, joined to the sessions that it was handed on from."""
    if whole:
        return whole_history(status.ref, context.catalog, context.lineage, None)
    return pipeline.read(status.ref, context.catalog.agent(status.label))


def masked(context: Context, status: Status, value: T, wish: bool | None = None) -> T:
    """Any text or records from a session, ready to leave it. With no wish, the settings say whether to mask."""
    if not context.masks(wish):
        return value
    masker = task_masker(status.ref, context.catalog, context.lineage)
    with reading(status.ref.path):
        found = masker(value)
    return cast(T, with_losses(found, {"secret": masker.count})) if isinstance(found, Session) else found


def observed(context: Context, key: str) -> disk.Observed:
    """What the watcher saw of the edits in a session and in those before it."""
    keys = [key, *(handoff.source.key for handoff in context.lineage.ancestry(key))]
    try:
        hashes = context.records.observed(keys)
    except SegueError as error:
        context.warn(str(error))
        return disk.unobserved
    return lambda call_id, path: hashes.get((call_id, path))


def edits(context: Context, status: Status) -> list[disk.Checked]:
    """Unmasked, since the text is compared with the files."""
    session = read(context, status)
    return disk.check(
        ledger(replace(session, cwd=session.cwd or status.glance.cwd)), observed(context, status.key)
    )
