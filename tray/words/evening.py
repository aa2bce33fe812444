"""The words of the evening's check: what would go wrong, and the cure."""

import time

from msgspec import Struct

from converters.errors import SegueError
from converters.text import one_line
from tray import launchers, words
from tray.words import events, verdicts
from watcher.handoff import commands, refusals
from watcher.settings.catalog import Catalog
from watcher.tasks.forecast import Finding, Forecast
from watcher.tasks.foresight import QuestionError


class Problem(Struct, frozen=True):
    kind: str
    message: str
    advice: str


NO_WATCHER = Problem(
    "watcher", "No watcher is running to carry the order out.", "Start `segue`, or `segue watch`."
)
_CURES = {
    "nowhere": "Name more agents with `segue auto on --to`, or add `--at-reset`.",
    "cannot-stop": "Run `segue connect`, and restart it. In an editor, move the task to a terminal.",
    "maybe-scripted": "Run `segue connect`, and restart it in a terminal.",
    "too-many": "Type in the task, or raise `auto.max_handoffs`.",
}


def _level(level: str, label: str, catalog: Catalog) -> str:
    """An agent's own setting outranks the order's."""
    own = catalog.settings.agents.get(agent := label.partition("@")[0])
    if own and own.allow:
        return f'`agents.{agent}.allow = "{level}"` in the settings'
    return f"`segue auto on --allow {level}`"


def problem(found: Finding, forecast: Forecast, catalog: Catalog) -> Problem:
    key, cause = forecast.status.key, found.cause
    name, until = (
        found.label and catalog.name(found.label),
        found.until and words.at(found.until, time.time()),
    )
    if not isinstance(cause, str):
        return _refused(found, forecast, catalog)
    by_hand, kind = f"Go on yourself: `segue resume {key}`.", found.kind
    told = {
        "settings": ("The autopilot waits until the settings are mended.", "Run `segue settings`."),
        "order-off": ("The autopilot is off.", "Run `segue auto on`."),
        "order-ends": (f"The order ends {until}, before any agent has quota.", "Give a later `--until`."),
        "not-covered": ("The order leaves this project out.", "Add it to `auto.projects` in the settings."),
        "before-order": ("It stopped before the order was given.", "Run `segue auto on --stopped`."),
        "other-reason": (
            f"{name} {words.event(forecast.status.reason)}, which the order does not cover.",
            by_hand,
        ),
        "left-to-you": ("You have dealt with it since it stopped, or Segue has given up.", by_hand),
        "gave-up": (f"Segue would give up: {events.why(cause)}", _CURES.get(cause, by_hand)),
        "unusable": (
            f"{name} would be passed over: {events.why(cause)}",
            "Mend that, or take it out of the order.",
        ),
        "quota": (
            f"{name} has no quota, and is next tried {until}." if until else f"{name} is nearly spent.",
            "Name another agent too, with `segue auto on --to`.",
        ),
        "wakes-itself": (
            f"Nobody would take over. {name} may go on by itself at its reset.",
            _CURES["nowhere"],
        ),
        "stays-open": (
            f"Segue cannot close this {name}, so the task would go on in another window.",
            f"Run `segue connect`, and restart it; or start it with `segue run {found.label}`.",
        ),
        "approval": (
            f"{name} could only read."
            if cause == "read"
            else f"{name} would stall at the first call that it must ask about.",
            f"Allow more with {_level('all' if cause == 'edit' else 'edit', found.label, catalog)}.",
        ),
        "not-held": (
            f"{name} would not be held to {cause}.",
            f"Insist on that with {_level('least', found.label, catalog)}.",
        ),
        "no-goals": (
            f"{name} has no goals, so it would stop after one turn.",
            "Put an agent that has them first.",
        ),
    }
    return Problem("owner" if kind == "stays-open" or cause == "cannot-stop" else kind, *told[kind])


def _refused(found: Finding, forecast: Forecast, catalog: Catalog) -> Problem:
    cause, name = found.cause, catalog.name(found.label)
    assert not isinstance(cause, str)
    if isinstance(cause, QuestionError | refusals.NotTrusted):
        line = launchers.command_line(commands.plain(catalog, found.label, forecast.status.cwd or "."))
        answer = f"Answer it once: `{one_line(line, 900)}`."
        if isinstance(cause, refusals.NotTrusted):
            return Problem("trust", verdicts.problem(cause, catalog), answer)
        return Problem(
            "question", f"{name} would be passed over. {cause.problem.partition(' Start it')[0]}", answer
        )
    if isinstance(cause, SegueError):
        return Problem(
            "error", f"{name} would be passed over. {cause.problem}", cause.advice or "Run `segue doctor`."
        )
    message, advice = verdicts.problem(cause, catalog), verdicts.advice(cause)
    if isinstance(cause, refusals.Unguarded):
        level = _level("same", found.label, catalog)
        return Problem("guard", message, f"Choose another agent, or accept that with {level}.")
    if isinstance(cause, refusals.CannotStop | refusals.OwnerUnknown):
        return Problem("owner", message, _CURES["cannot-stop"])
    return Problem("checkpoint" if isinstance(cause, refusals.NoCheckpoint) else "refused", message, advice)


def outcome(forecast: Forecast, where: str, catalog: Catalog) -> str:
    if forecast.to is None:
        return "would not go on"
    when = (
        ""
        if forecast.at is None
        else f" {words.at(forecast.at, time.time())}"
        if forecast.at
        else " at its reset"
    )
    level = "on its own settings" if forecast.allow == "own" else f"at the level {forecast.allow}"
    return f"would go on in {catalog.name(forecast.to)}{when}, {level}, {where}"
