"""`edits`."""

import sys

import click

from converters.edits.disk import Checked
from converters.errors import SegueError
from converters.secrets import Masker
from converters.support.paths import inside
from tray import words
from tray.cli import options
from tray.cli.output import print_json, progress, say, table
from tray.cli.working import find, working
from watcher.core import Core
from watcher.handoff import conversations
from watcher.handoff.history import task_masker
from watcher.sessions import json_fields
from watcher.sessions.state import Status


@click.command()
@options.session
@click.option("--otlp", is_flag=True, help="Print the edits as OTLP/JSON logs, with secrets masked.")
@click.option("--endpoint", metavar="URL", help="With --otlp, post them to this collector instead.")
@options.as_json
def edits(session: str, *, otlp: bool, endpoint: str | None, as_json: bool) -> None:
    """List a session's edits, and whether each is still on disk."""
    if endpoint is not None and not otlp:
        raise click.UsageError("--endpoint goes with --otlp.")
    with working(read_only=True) as core:
        status = find(core, session)
        with progress("Reading the session"):
            found = conversations.edits(core, status)
        if endpoint is not None:
            _post(core, status, found, endpoint, as_json=as_json)
        elif otlp:
            _print_otlp(core, status, found)
        elif as_json:
            rows = [json_fields.edit(checked) for checked in found]
            print_json(conversations.masked(core, status, rows))
        elif found:
            table(
                ["OUTCOME", "ON DISK", "OUTSIDE LINES", "FILE"], [_row(c, status.glance.cwd) for c in found]
            )
        else:
            say("That session edited no files.")


def _print_otlp(core: Core, status: Status, found: list[Checked]) -> None:
    from watcher.export import payload

    records = payload.records(status.ref, payload.events(status.ref, found), _masker(core, status))
    sys.stdout.buffer.writelines(payload.document(records))
    click.echo(b"")


def _masker(core: Core, status: Status) -> Masker:
    """An export is masked whatever the settings say."""
    return task_masker(status.ref, core.catalog, core.lineage)


def _post(core: Core, status: Status, found: list[Checked], endpoint: str, *, as_json: bool) -> None:
    from watcher.export import payload, posting
    from watcher.settings.export_endpoint import logs_url

    url, events = logs_url(endpoint), list(payload.events(status.ref, found))
    sent = batches = dropped = discarded = 0
    with progress("Posting"):
        for batch in payload.batches(payload.records(status.ref, events, _masker(core, status))):
            try:
                discarded += posting.post(url, b"".join(payload.document(batch)), core.catalog.env)
            except SegueError as error:
                told = f"{error.problem} {sent} of {len(events)} records were sent."
                raise SegueError(told, error.advice) from error
            sent, batches = sent + len(batch), batches + 1
            dropped += sum(record.dropped for record in batch)
    if discarded:
        raise SegueError(
            f"The collector discarded {discarded} of the {sent} records.", "Check the collector's log."
        )
    if as_json:
        print_json({"url": url, "records": sent, "batches": batches, "dropped_texts": dropped})
    else:
        say(f"Posted {words.counted(sent, 'record')} to the collector.")
        if dropped:
            say(f"Texts dropped, as too large, binary or secret: {dropped}.")


def _row(checked: Checked, cwd: str | None) -> list[str]:
    entry, outside = checked.entry, checked.outside
    outcome = entry.outcome + (", then redone" if entry.retry else "")
    lines = f"+{outside.added} -{outside.removed}" if outside else "unknown"
    return [outcome, checked.on_disk, lines, inside(entry.path, cwd) or entry.path]
