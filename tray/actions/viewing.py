"""Listing sessions, and reading one."""

import time
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline
from converters.edits import disk
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.ir import Session
from converters.losses import with_losses
from converters.secrets import Masker
from converters.support.paths import inside, same_folder
from converters.text import one_line
from tray.actions.context import Context
from watcher.lineage import whole_history
from watcher.looking import survey
from watcher.state import Status

RECENT_DAYS = 7
RECENT_COUNT = 20


def list_sessions(
    context: Context,
    *,
    everything: bool = False,
    agent: str | None = None,
    cwd: str | None = None,
    since: float | None = None,
    limit: int | None = None,
) -> list[Status]:
    """Interrupted ones first, then the newest. `cwd` includes the folders below it."""
    catalog = context.catalog
    if agent is None:
        stores = catalog.stores()
    else:
        stores = [catalog.store(agent)] if "@" in agent else catalog.stores_of(agent)
    changed_since = 0 if everything or since is not None else time.time() - RECENT_DAYS * 86400
    statuses, unreadable = survey(catalog, context.index, stores, changed_since)
    context.warnings += [f"Cannot list {label}: {problem}" for label, problem in catalog.failures.items()]
    if unreadable:
        ref, error = unreadable[0]
        why = error if isinstance(error, SegueError | OSError) else type(error).__name__
        context.warnings.append(f"{len(unreadable)} unreadable, such as {one_line(ref.key)}: {why}")
    statuses = [
        status
        for status in statuses
        if status.updated_at >= (since or 0)
        if cwd is None or same_folder(status.glance.cwd, cwd) or inside(status.glance.cwd or "", cwd)
    ]
    statuses.sort(key=lambda status: (status.state != "interrupted", -status.updated_at))
    return statuses[: limit if limit is not None or everything else RECENT_COUNT]


def read(context: Context, status: Status, *, whole: bool = False) -> Session:
    """Unmasked. With `whole`, joined to the sessions that it was handed on from."""
    if whole:
        return whole_history(status.ref, context.catalog, context.lineage, None)
    return pipeline.read(status.ref, context.catalog.agent(status.label))


def masked(context: Context, session: Session, wish: bool | None = None) -> Session:
    """With no wish, as the settings say."""
    if not (context.settings.mask_secrets if wish is None else wish):
        return session
    masker = Masker()
    with pipeline.reading(Path(session.id)):
        return with_losses(masker(session), {"secret": masker.count})


def observed(context: Context, key: str) -> disk.Observed:
    """What the watcher saw of the edits in a session and in those before it."""
    hashes = context.records.observed(
        [key, *(handoff.source.key for handoff in context.lineage.ancestry(key))]
    )
    return lambda call_id, path: hashes.get((call_id, path))


def edits(context: Context, status: Status) -> list[disk.Checked]:
    """Unmasked, since the text is compared with the files."""
    session = read(context, status)
    return disk.check(
        ledger(replace(session, cwd=session.cwd or status.glance.cwd)), observed(context, status.key)
    )
