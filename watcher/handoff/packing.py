"""Packing a session for another machine."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from converters.bundles import collect_changes, conversation, records
from converters.bundles.records import Bundle, Work
from converters.bundles.repository import around
from converters.edits import disk
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.ir import Session
from converters.losses import with_losses
from converters.support import files
from converters.support.files import reading
from converters.text import one_line
from watcher.handoff import conversations
from watcher.handoff.context import Context
from watcher.handoff.history import task_masker
from watcher.sessions.state import Status

_LAG = 5  # seconds by which a file's time may trail the record of its edit


def pack(context: Context, status: Status, *, mask: bool | None, work: bool) -> Bundle:
    mask = context.masks(mask)
    session = conversations.read(context, status, whole=True)
    session = replace(session, cwd=session.cwd or status.glance.cwd)
    if not session.messages:
        raise SegueError("That session holds no conversation.", "`segue list` shows those that do.")
    if status.active:
        context.warnings.append(
            f"{context.catalog.name(status.label)} is still {status.state} in that session."
        )
    edits = tuple(_ledger(session, conversations.observed(context, status.key)))
    with reading(status.ref.path):
        if mask:
            masker = task_masker(status.ref, context.catalog, context.lineage)
            session, edits = with_losses(masker(session), {"secret": masker.count}), masker(edits)
        packed = conversation.packed(session)
    found = _work(context, status.glance.cwd or session.cwd, mask=mask) if work else None
    return Bundle(packed, status.reason or status.state, edits, found)


def _ledger(session: Session, observed: disk.Observed) -> Iterator[records.Edit]:
    stopped = max(message.at or 0 for message in session.messages)
    for checked in disk.check(ledger(session, inherited=True), observed):
        entry, stamp = checked.entry, files.fingerprint(checked.entry.path)
        untouched = bool(stamp and stamp[1] <= stopped + _LAG) and checked.outside in (
            None,
            disk.Outside(0, 0),
        )
        yield records.Edit(entry.path, entry.call_id, entry.outcome, checked.on_disk, untouched)


def _work(context: Context, cwd: str | None, *, mask: bool) -> Work | None:
    try:
        repository = around(str(cwd), context.catalog.env) if is_here(cwd) else None
        work = collect_changes.capture(repository, mask=mask) if repository else None
    except SegueError as error:
        raise SegueError(
            error.problem, f"{error.advice} --no-work packs the session alone.".strip()
        ) from error
    if repository and repository.recovered:
        context.warnings.append(repository.recovered)
    context.warnings += (
        omissions(work) if work else ["The project is in no git repository, so no file is packed."]
    )
    return work


def omissions(work: Work) -> Iterator[str]:
    for one in work.left_out:
        yield f"Left out {one_line(one.path, 200)}: {collect_changes.REASONS.get(one.why, 'it could not be packed')}."


def is_here(folder: str | None) -> bool:
    """Never a network share, which merely asking about would reach."""
    if not folder or folder[:2].replace("\\", "/") == "//":
        return False
    return Path(folder).is_absolute() and os.path.isdir(folder)  # noqa: PTH112 (it forgives any odd name)
