"""`run`."""

from typing import Any, get_args

import click

from converters.agents.records import Wanted
from tray.cli import options
from tray.cli.run_start import MisuseError, start
from watcher.run.first import Asked


def _labels(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(text.replace(",", " ").split())


@click.command()
@click.argument("agent", shell_complete=options.complete_agent)
@click.argument("arguments", nargs=-1, metavar="[-- ARGUMENTS]")
@click.option(
    "--then", metavar="A,B", callback=_labels, help="Where to go on, in order. By default, auto.to."
)
@click.option("--prompt", metavar="TEXT", help="The first prompt.")
@click.option("--headless", is_flag=True, help="For scripts: no interface, and the answer on stdout.")
@click.option("--allow", type=click.Choice(get_args(Wanted)), help="What every agent may do unasked.")
@click.option("--json", "as_json", is_flag=True, help="With --headless, print events as lines of JSON.")
def run(*, as_json: bool, **given: Any) -> None:
    """Start an agent here, and at a limit go on in the next.

    ARGUMENTS go to AGENT as they are, so this can stand behind an alias:

    \b
      alias claude='segue run claude --'
    """
    asked = Asked(**given)
    if asked.headless and not (asked.prompt or "").strip():
        raise click.UsageError("--headless needs --prompt.")
    if as_json and not asked.headless:
        raise click.UsageError("--json needs --headless, since the agent would otherwise have stdout.")
    try:
        start(asked, as_json=as_json)
    except MisuseError as error:
        raise click.UsageError(str(error)) from error
