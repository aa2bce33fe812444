"""`dismiss`, `snooze`, `pause` and `ignore`."""

import os
import time

import click

from tray import words
from tray.cli import options
from tray.cli.output import say
from tray.cli.working import find, working
from watcher.settings import mutes, settings_file, standing_order


@click.command()
@options.session
def dismiss(session: str) -> None:
    """Stop calling attention to a session's interruption."""
    with working() as core:
        mutes.hush(status := find(core, session))
        autopilot = standing_order.is_on(core.settings.auto)
    say(f"Dismissed “{words.title(status, 36)}” ({words.project(status)}).")
    if autopilot:
        say("The autopilot leaves this interruption to you.")
    say("Segue will tell you if it is interrupted again.")


@click.command()
@options.session
@click.option(
    "--for",
    "seconds",
    default="1h",
    metavar="TIME",
    callback=options.parse_duration,
    help="As 30m; 1h by default.",
)
def snooze(session: str, seconds: float) -> None:
    """Put off a session's notification."""
    with working() as core:
        mutes.hush(status := find(core, session), seconds)
        autopilot = standing_order.is_on(core.settings.auto)
    until = words.clock(time.time() + seconds, time.time())
    say(f"Snoozed “{words.title(status, 30)}” ({words.project(status)}) until {until}.")
    if autopilot:
        say("The autopilot leaves this interruption to you, even after that.")


@click.command()
@click.option(
    "--for", "seconds", metavar="TIME", callback=options.parse_duration, help="As 2h; by default until --off."
)
@click.option("--off", is_flag=True, help="Notify again.")
def pause(seconds: float | None, *, off: bool) -> None:
    """Pause all notifications. The menu still shows what happens."""
    if off:
        mutes.unpause()
        say("Notifications are on.")
        return
    mutes.pause(seconds)
    until = f" until {words.clock(time.time() + seconds, time.time())}" if seconds else ""
    say(f"Notifications are paused{until}. `segue pause --off` brings them back.")


@click.command()
@click.option("--project", type=click.Path(), help="A folder, with those below it.")
@click.option(
    "--agent", metavar="AGENT", shell_complete=options.complete_agent, help="An agent, or one store."
)
@click.option("--off", is_flag=True, help="Stop ignoring it.")
def ignore(project: str | None, agent: str | None, *, off: bool) -> None:
    """Ignore a project or an agent, or list those ignored."""
    with working() as core:
        if project:
            mutes.ignore_project(os.path.realpath(project), ignored=not off)
        if agent:
            mutes.ignore_agent(agent if off else core.catalog.store(agent).label, ignored=not off)
        chosen = settings_file.load()[0].ignore
        ignored = chosen.agents + chosen.projects
        say("\n  ".join(["Ignored:", *ignored]) if ignored else "Nothing is ignored.")
