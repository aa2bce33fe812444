"""`edits`."""

import click

from converters.edits.disk import Checked
from converters.secrets import Masker
from converters.support.paths import inside
from tray import shapes
from tray.actions import viewing
from tray.cli import options
from tray.cli.output import print_json, progress, say, table


@click.command()
@options.session
@options.as_json
def edits(session: str, *, as_json: bool) -> None:
    """List a session's edits, and whether each is still on disk."""
    with options.working(read_only=True) as context:
        with progress("Reading the session"):
            status = context.find(session)
            found = viewing.edits(context, status)
        if as_json:
            rows = [shapes.edit(checked) for checked in found]
            print_json(Masker()(rows) if context.settings.mask_secrets else rows)
        elif found:
            table(
                ["OUTCOME", "ON DISK", "OUTSIDE LINES", "FILE"], [_row(c, status.glance.cwd) for c in found]
            )
        else:
            say("That session edited no files.")


def _row(checked: Checked, cwd: str | None) -> list[str]:
    entry, outside = checked.entry, checked.outside
    outcome = entry.outcome + (", then redone" if entry.retry else "")
    lines = f"+{outside.added} -{outside.removed}" if outside else "unknown"
    return [outcome, checked.on_disk, lines, inside(entry.path, cwd) or entry.path]
