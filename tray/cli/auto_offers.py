"""The questions of `auto on`, which bring a machine from nothing to a night that will work."""

import os
import time
from pathlib import Path

import click

from converters.agents.records import Wanted
from converters.errors import SegueError
from converters.support import programs
from tray import launchers, words
from tray.cli import check
from tray.cli.connect import connect
from tray.cli.output import say, tell, warn
from tray.desktop import background
from tray.words import events
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.handoff import commands, permissions, refusals, targets
from watcher.hooks import connections
from watcher.sessions import projects
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.tasks import forecast
from watcher.tasks.foresight import QuestionError

_LEVELS: tuple[Wanted, ...] = ("least", "read", "edit", "all")


def proposal(core: Core) -> tuple[str, ...]:
    """The agents that the person uses. With fewer than two of those, all that are installed."""
    ranked = targets.installed(core.catalog, core.mutes(), core.recent, time.time())
    able = [target for target in ranked if not core.passed_over(target.label)]
    known = [target for target in able if target.known]
    return tuple(target.label for target in (known if len(known) > 1 else able))


def ask_for_agents(proposed: tuple[str, ...]) -> str:
    tell("When an agent stops, Segue hands its task to the first of the others that can take it.")
    answer: str = click.prompt("Which agents, in order?", default=",".join(proposed))
    return answer


def ask_for_level() -> Wanted:
    say("\nWith nobody there, the next agent:")
    for number, level in enumerate(_LEVELS, 1):
        tell(events.ALLOWED[level], lead=f"  {number}. ")
    chosen: int = click.prompt("Which?", default=1, type=click.IntRange(1, len(_LEVELS)))
    say()
    return _LEVELS[chosen - 1]


def left_out(core: Core) -> list[Status]:
    """The tasks that the order would act on, had they not stopped before it was given."""
    order = core.settings.auto
    since = standing_order.since(order, core.records.remembered()) or time.time()
    return [
        status
        for status in forecast.tasks(core)
        if status.reason in order.reasons
        and status.updated_at < since
        and standing_order.covers(core.catalog, status.cwd)
        and not core.lineage.handed_on(status)
        and not standing_order.taken_up(core.records.remembered(), status.key, status.updated_at)
    ]


def offer_the_rest(*, stopped: bool) -> None:
    """An offer that fails costs only itself."""
    offers = [_connect, _open_targets, *([] if stopped else [_take_up]), _start_watcher]
    for offer in offers:
        try:
            with Core(dict(os.environ)) as core:
                offer(core)
        except SegueError as error:
            warn([str(error)])


def _connect(core: Core) -> None:
    used = {*core.settings.auto.to, *(status.label for status in forecast.tasks(core))}
    found = connections.available(core.catalog)
    if labels := tuple(one.label for one in found if one.state == "disconnected" and one.label in used):
        say()
        click.get_current_context().invoke(connect, agents=labels)


def _open_targets(core: Core) -> None:
    """The person answers, never Segue."""
    asking = [
        (found.label, row.forecast.status.cwd or "")
        for row in check.rows(core, as_if_taken_up=True)
        for found in row.forecast.findings
        if isinstance(found.cause, refusals.NotTrusted | QuestionError)
    ]
    if projects.work_tree(here := str(Path.cwd())):
        installed = (
            s for s in core.catalog.stores() if s.label in core.settings.auto.to and programs.installed(s)
        )
        asking += [(s.label, here) for s in installed if permissions.would_ask_trust(core.catalog, s, here)]
    for label, folder in dict.fromkeys(asking):
        name = core.catalog.name(label)
        say()
        tell(
            f"{name} would open on a question, and so be passed over. Answer it, and quit to come back here."
        )
        if click.confirm(f"Open it in {words.folder_name(folder)} now?", default=True):
            launchers.ThisTerminal().start(commands.plain(core.catalog, label, folder))


def _take_up(core: Core) -> None:
    if stopped := left_out(core):
        say("\nThese have stopped already:")
        for status in stopped:
            say(f"  {words.project(status)} · {words.title(status, 36)} · {words.last_change(status)}")
        if click.confirm("Take them up too?", default=True):
            standing_order.take_up(stopped)


def _start_watcher(_core: Core) -> None:
    if heartbeat.of_live_watcher() is None:
        say()
        if click.confirm("Start a watcher, which goes on after you log out?", default=True):
            tell(background.start_watcher(lambda: heartbeat.of_live_watcher() is not None))
