"""`pack` and `unpack`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from converters.errors import SegueError
from converters.support import files
from tray import words
from tray.cli import options
from tray.cli.output import can_ask, print_json, progress, say
from tray.cli.working import find, working

if TYPE_CHECKING:
    from converters.bundles.records import Bundle

_PIPE = "-"


@click.command()
@options.session
@click.option(
    "-o", "--output", required=True, type=click.Path(allow_dash=True), help="The file; - for a pipe."
)
@click.option("--no-work", is_flag=True, help="Pack the session alone, without the uncommitted work.")
@click.option("--force", is_flag=True, help="Replace an earlier bundle of that name.")
@options.mask
@options.as_json
def pack(session: str, output: str, *, no_work: bool, force: bool, mask: bool | None, as_json: bool) -> None:
    """Put a session and its uncommitted work in one file."""
    from converters.bundles import file_format
    from converters.support.spool import spooling
    from watcher.handoff import packing

    if output == _PIPE and (as_json or sys.stdout.isatty()):
        raise click.UsageError("-o - writes the bundle itself to stdout, so pipe it, and leave out --json.")
    if output != _PIPE and Path(output).exists():
        if not (force and _is_bundle(Path(output))):
            raise SegueError(
                f"{output} already exists.", "Name another file. --force replaces only a bundle."
            )
    path = Path(output).absolute()
    with working(read_only=True) as core:
        status = find(core, session)
        with progress("Packing"), spooling() as spool:
            bundle = packing.pack(core, status, mask=mask, work=not no_work)
            pieces = file_format.encode(bundle, spool)
            if output == _PIPE:
                sys.stdout.buffer.writelines(pieces)
                sys.stdout.buffer.flush()
                return
            files.publish(path, pieces, overwrite=force)
    size = path.stat().st_size
    changed = [change.path for change in bundle.work.changes] if bundle.work else []
    if as_json:
        left_out = bundle.work.left_out if bundle.work else ()
        summary = {"path": str(path), "format": file_format.FORMAT, "bytes": size, "files": changed}
        print_json(summary | {"left_out": [{"path": one.path, "why": one.why} for one in left_out]})
    else:
        count = words.counted(len(changed), "changed file")
        say(f"Packed the session and {count} into {output} ({size:,} bytes).")


def _is_bundle(path: Path) -> bool:
    from converters.bundles.file_format import MAGIC

    with files.open_regular(path) as file:
        return file.read(len(MAGIC)) == MAGIC


def _opened(file: str) -> "Bundle":
    from converters.bundles import file_format
    from converters.support.files import reading

    if file == _PIPE:
        if sys.stdin.isatty():
            raise click.UsageError("- reads a bundle from a pipe, and there is none.")
        return file_format.read(sys.stdin.buffer)
    if not Path(file).is_file():
        raise SegueError(f"There is no file {file}.", "Name a bundle, or - for a pipe.")
    with reading(Path(file)), files.open_regular(file) as stream:
        return file_format.read(stream)


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@options.to
@click.option("--cwd", type=click.Path(), help="The project. By default its old path, or else this folder.")
@click.option("--apply", is_flag=True, help="Apply the uncommitted work too, if all of it applies cleanly.")
@options.fidelity
@options.budget
@options.no_launch
@options.yes
@options.mask
@options.as_json
def unpack(file: str, *, apply: bool, no_launch: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Place a packed session in an agent here. It opens, and waits for you.

    FILE is what `pack` wrote, or - for a pipe.
    """
    from tray.cli import outcomes
    from tray.cli.unpacked import Unpacked
    from tray.next_terminal import NextTerminal
    from tray.words import verdicts
    from watcher.handoff.unpacking import Unpacking, plan_unpacking

    bundle, asking = _opened(file), can_ask() and not (yes or as_json)
    with working() as core:
        with progress("Unpacking"):
            unpacking = plan_unpacking(core, bundle, options.terms(given, launch=not no_launch), apply=apply)
        if not isinstance(unpacking, Unpacking):
            raise verdicts.as_error(unpacking, core.catalog)
        terminal = None if can_ask() and not as_json else NextTerminal(core, None, from_shell=True)
        outcomes.carry_out(
            core, unpacking.plan, terminal, Unpacked(core, unpacking, asking=asking, as_json=as_json)
        )
