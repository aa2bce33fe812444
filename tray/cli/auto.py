"""`auto`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

import click
from msgspec import to_builtins

from converters.agents.records import Wanted
from converters.errors import SegueError
from converters.support.times import stamp
from tray.cli import options
from tray.cli.output import can_ask, print_json, say, tell, warn
from tray.cli.working import working
from tray.words import events
from watcher.core import Core
from watcher.settings import settings_file, standing_order


@click.command()
@click.argument("wish", type=click.Choice(["on", "off", "status"]), default="status")
@click.option("--to", metavar="A,B", help="With on: the agents to continue in, in order.")
@click.option("--at-reset/--no-at-reset", default=None, help="With on: with nowhere to go, wait for a reset.")
@click.option(
    "--allow", type=click.Choice(get_args(Wanted)), help="With on: what the next agent may do unasked."
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.as_json
def auto(
    wish: str, to: str | None, *, at_reset: bool | None, allow: Wanted | None, yes: bool, as_json: bool
) -> None:
    """Have Segue continue stopped tasks by itself.

    The standing order is the [auto] table of the settings. The tray or `segue watch` carries it out.
    """
    if wish != "on" and (to is not None or at_reset is not None or allow):
        raise click.UsageError("--to, --at-reset and --allow go with `segue auto on`.")
    with working() as core:
        if wish == "on":
            _switch_on(
                core,
                to,
                at_reset=at_reset,
                allow=allow,
                quiet=as_json,
                asking=can_ask() and not (yes or as_json),
            )
        elif wish == "off":
            _switch_off(core)
        order = settings_file.load()[0].auto
        on = standing_order.is_on(order)
        since = standing_order.since(order, core.records.remembered()) if on else None
        watching = _a_watcher_runs()
        if as_json:
            print_json(
                to_builtins(order) | {"enabled": on, "since": since and stamp(since), "watcher": watching}
            )
            return
        if wish == "status" and on:
            _describe(core)
        say(f"Autopilot is {'on' if on else 'off'}.")
        if on and not watching:
            core.warn("No watcher is running to carry it out. Start `segue`, or `segue watch`.")
        elif wish == "status" and not on:
            command = "segue auto on" if standing_order.is_given(order) else "segue auto on --to AGENT"
            say(f"`{command}` says what it would do.")


def _switch_on(
    core: Core, to: str | None, *, at_reset: bool | None, allow: Wanted | None, quiet: bool, asking: bool
) -> None:
    labels = (
        None if to is None else tuple(core.catalog.store(w.strip()).label for w in to.split(",") if w.strip())
    )
    core.propose_order(labels, at_reset=at_reset, allow=allow)
    if not standing_order.is_given(core.settings.auto):
        raise SegueError(
            "There is no standing order yet.", "Say where tasks should go, as in `segue auto on --to codex`."
        )
    if not quiet:
        _describe(core)
    if asking and not click.confirm("Switch it on?"):
        raise click.ClickException("Nothing was changed.")
    standing_order.switch_on(labels, at_reset=at_reset, allow=allow)


def _switch_off(core: Core) -> None:
    from watcher.handoff.report import put_off

    was_on = standing_order.is_on(core.settings.auto)
    standing_order.switch_off()
    with suppress(SegueError):  # it is off, whatever the records say
        for status in put_off(core) if was_on else ():
            core.warn(f"{events.left_stopped(status)} To go on with it: segue resume {status.key}")


def _describe(core: Core) -> None:
    tell(" ".join(events.standing_order(core.settings.auto, core.catalog)))
    say()
    mutes = core.mutes()
    for label in core.settings.auto.to:  # at once, since the person may be about to be asked
        why = "It is ignored." if mutes.ignores_agent(label) else core.passed_over(label)
        if why:
            warn([f"{core.catalog.name(label)} will be passed over. {why}"])
        else:
            warn(list(_not_held(core, label)))


def _not_held(core: Core, label: str) -> Iterator[str]:
    """By the agents' settings, and those of the project here."""
    from watcher.handoff import permissions

    name, wanted = core.catalog.name, core.settings.allowed(label)
    for source, unkept in permissions.foreseen(
        core.catalog, core.catalog.store(label), wanted, Path.cwd()
    ).items():
        outcome = "will be passed over, as it cannot be" if wanted == "least" else "will not be"
        yield f"After {name(source)}, {name(label)} {outcome} held to {permissions.listed(unkept)}."


def _a_watcher_runs() -> bool:
    from watcher.daemon import heartbeat

    return heartbeat.of_live_watcher() is not None
