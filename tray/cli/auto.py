"""`auto`."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import to_builtins

from converters.agents.records import Wanted
from converters.errors import SegueError
from converters.support.times import stamp
from tray.cli import auto_offers, check, options
from tray.cli.output import can_ask, print_json, say, tell, warn
from tray.cli.working import working
from tray.words import events
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.settings import standing_order


def _parse_end(_context: click.Context, _option: click.Parameter, text: str | None) -> dict[str, Any]:
    """As a change to the order."""
    if text in (None, "never"):
        return {"until": None} if text else {}
    now, end = datetime.now().astimezone().replace(microsecond=0), None
    with suppress(ValueError, OverflowError):
        if seconds := options.duration(text):
            end = now + timedelta(seconds=round(seconds))
        elif re.fullmatch(r"\d?\d:\d\d", text):
            today = datetime.combine(now.date(), datetime.strptime(text, "%H:%M").time())  # noqa: DTZ007
            end = (today + timedelta(days=today.astimezone() <= now)).astimezone()
        else:
            end = datetime.fromisoformat(text).astimezone()
    if end is None or end <= now:
        raise click.BadParameter("give a time to come, such as 08:00 or 9h, or `never`.")
    return {"until": end}


@click.command()
@click.argument("wish", type=click.Choice(["on", "off", "status", "check"]), default="status")
@click.option("--to", metavar="A,B", help="With on: the agents to continue in, in order.")
@click.option("--at-reset/--no-at-reset", default=None, help="With on: with nowhere to go, wait for a reset.")
@click.option(
    "--allow", type=click.Choice(get_args(Wanted)), help="With on: what the next agent may do unasked."
)
@click.option(
    "--until", metavar="TIME", callback=_parse_end, help="With on: end the order then, as 08:00 or 9h."
)
@click.option("--stopped", is_flag=True, help="With on: also take up the tasks that have stopped already.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and install and start nothing.")
@options.as_json
def auto(wish: str, until: dict[str, Any], *, stopped: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Have Segue continue stopped tasks by itself.

    `on` gives the standing order, and sets up all that it needs. `check` says whether tonight will work.
    """
    changes = {name: value for name, value in given.items() if value is not None} | until
    if wish != "on" and (changes or stopped):
        raise click.UsageError("--to, --at-reset, --allow, --until and --stopped go with `segue auto on`.")
    if wish == "check":
        sys.exit(0 if _check(as_json=as_json) else 1)
    asking = can_ask() and not (yes or as_json)
    with working() as core:
        if wish == "on":
            _switch_on(core, changes, proposing=asking or yes, quiet=as_json, asking=asking)
        elif wish == "off":
            _switch_off(core)
    with working() as core:
        core.warnings.clear()  # they have just been told
        _tell_how_it_stands(
            core,
            wish,
            as_json=as_json,
            stopped=stopped,
            warn_of_watcher=wish != "on" or not sys.stdout.isatty(),
        )
    if wish == "on" and not as_json:
        try:  # the order is on, whatever comes of the rest
            if asking:
                auto_offers.offer_the_rest(stopped=stopped)
            say()
            _check(as_json=False)
        except SegueError as error:
            warn([str(error)])
        except (click.Abort, KeyboardInterrupt):
            say("\nAutopilot is on. `segue auto check` says whether tonight will work.")


def _tell_how_it_stands(
    core: Core, wish: str, *, as_json: bool, stopped: bool, warn_of_watcher: bool
) -> None:
    order, watching = core.settings.auto, heartbeat.of_live_watcher() is not None
    on = standing_order.is_on(order)
    if stopped:
        standing_order.take_up(auto_offers.left_out(core))
    if as_json:
        since = standing_order.since(order, core.records.remembered()) if on else None
        print_json(to_builtins(order) | {"enabled": on, "since": since and stamp(since), "watcher": watching})
        return
    if wish == "status" and on:
        _describe(core)
    say(f"Autopilot is {'on' if on else 'off'}.")
    if on and not watching and warn_of_watcher:
        core.warn("No watcher is running to carry it out. Start `segue`, or `segue watch`.")
    elif wish == "status" and not on:
        say("`segue auto on` says what it would do.")


def _check(*, as_json: bool) -> bool:
    with working(read_only=True) as core:
        rows = check.rows(core)
        if as_json:
            print_json([row.as_json() for row in rows])
        else:
            check.show(core, rows)
        return all(row.goes_on for row in rows)


def _switch_on(core: Core, changes: dict[str, Any], *, proposing: bool, quiet: bool, asking: bool) -> None:
    is_first = not standing_order.is_given(core.settings.auto) and not changes.keys() & {"to", "at_reset"}
    if is_first and proposing and (proposed := auto_offers.proposal(core)):
        changes |= {
            "to": auto_offers.ask_for_agents(proposed) if asking else ",".join(proposed),
            "at_reset": True,
        }
        if asking and "allow" not in changes:
            changes["allow"] = auto_offers.ask_for_level()
    if "to" in changes:
        changes["to"] = tuple(
            core.catalog.store(w.strip()).label for w in changes["to"].split(",") if w.strip()
        )
    core.propose_order(**changes)
    if not standing_order.is_given(core.settings.auto):
        raise SegueError(
            "There is no standing order yet.", "Say where tasks should go, as in `segue auto on --to codex`."
        )
    if not quiet:
        _describe(core)
    if asking and not click.confirm("Switch it on?"):
        sys.exit("Nothing was changed.")
    standing_order.switch_on(**changes)


def _switch_off(core: Core) -> None:
    from watcher.handoff.report import put_off

    was_on = standing_order.is_kept(core.settings.auto)
    with suppress(SegueError):
        was_on |= any(core.records.remembered().orders.values())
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
        yield (
            f"After {name(source)}, {name(label)} {outcome} held to {permissions.listed(unkept)}."
            + " `--allow same` accepts that." * (wanted == "least")
        )
