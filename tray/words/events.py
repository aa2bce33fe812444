"""The words for each entry of the journal. They name the project and the agents, and never quote a conversation."""

import time

from tray import words
from watcher.home.journal import Entry
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog
from watcher.settings.shape import Auto

_WHY = {
    "nowhere": "no other agent can take the task",
    "no-progress": "the agents that it tried made no progress",
    "too-many": "it has been continued as often as auto.max_handoffs allows",
    "cannot-stop": "Segue cannot prove that the agent that had it has stopped",
    "may-collide": "another agent may still be at work on it",
    "source-at-work": "its agent is at work on it again",
    "successor-at-work": "another agent is at work on it",
    "maybe-scripted": "Segue cannot tell whether you or a script started it",
    "owner-unknown": "Segue cannot check whether its agent is still running",
    "agent-gone": "its agent has been closed, or has moved to another session",
    "too-late": "no watcher got to it for more than a day",
    "no-folder": "its folder is not there",
    "folder-not-text": "its folder's name is not UTF-8",
    "not-trusted": "it would ask whether to trust the folder",
    "never-started": "it did not start",
    "never-answered": "its model never answered",
    "ignored": "you have told Segue to ignore it",
    "not-installed": "it is not installed",
}
ALLOWED = {
    "least": "may do no more than the stopped one could, nor than its own settings allow",
    "same": "may do what the stopped one could, even where its own settings allow less",
    "own": "runs on its own settings",
    "read": "may only read",
    "edit": "may change and delete files without asking, in Claude Code and Codex by commands such as `rm -rf` too",
    "all": "may do anything without asking",
}
DOUBTS = {
    "lost-work": "uncommitted work is gone",
    "placeholder": "a secret's placeholder is in a file",
    "tests-failed": "its last test run failed",
    "goal-unmet": "its goal is not met",
    "question": "it asks a question",
}
WAITS = {
    "guessed-reset": "{to} does not say when its limit resets. It will be tried again {until}.",
    "retry": "The error may pass, so {to} will be tried again {until}.",
    "typing": "You are typing, so Segue waits for two quiet minutes.",
}


def countdown(agent: str, seconds: float) -> str:
    """For the agent's own terminal."""
    return f"{agent} will be closed in {words.counted(round(seconds), 'second')}. Any key puts that off."


def left_stopped(status: Status) -> str:
    return f"{words.project(status)}: “{words.title(status, 40)}” stays stopped."


def sentence(entry: Entry, catalog: Catalog) -> str:
    return f"{words.project_in(entry.cwd)}: {happening(entry, catalog)}"


def happening(entry: Entry, catalog: Catalog, *, with_doubt: bool = True) -> str:  # noqa: C901 (one case for each kind)
    agent, to = catalog.name(entry.agent), catalog.name(entry.to) if entry.to else ""
    until = words.at(entry.until, time.time()) if entry.until else ""
    unkept = f" {to} is not held to {entry.detail}." if entry.detail else ""
    match entry.kind:
        case "interrupted":
            return f"{agent} {words.event(entry.reason)}." + (f" It resets {until}." if until else "")
        case "countdown":
            seconds = round(max((entry.until or 0) - entry.at, 0))
            return f"Segue will continue it in {to} in {words.counted(seconds, 'second')}."
        case "handoff":
            who = "Segue" if entry.unattended else "You"
            return f"{who} handed it from {agent} to {to}.{unkept}"
        case "undone":
            return f"You took back the handoff to {to}."
        case "resumed":
            return f"Segue told {agent} to go on.{unkept}"
        case "failed" if to:
            return f"{to} was passed over: {_why(entry)}"
        case "failed":
            return f"The autopilot is in trouble, and will try again: {_why(entry)}"
        case "deferred" if entry.reason in WAITS:
            return WAITS[entry.reason].format(to=to, until=until)
        case "deferred":
            return f"Waiting for the limit of {to} to reset {until}."
        case "reset":
            return f"{agent} has quota again."
        case "waiting":
            return f"{agent} is waiting for you."
        case "finished" if with_doubt and entry.reason in DOUBTS:
            return f"{agent} ended its turn, and needs you: {DOUBTS[entry.reason]}."
        case "finished":
            return f"{agent} finished."
        case "gave-up":
            return f"Segue gave up: {_why(entry)}"
        case "jobs":
            return entry.detail
        case _:  # the other inner kinds are never shown
            return ""


def _why(entry: Entry) -> str:
    return entry.detail or why(entry.reason)


def why(reason: str) -> str:
    return f"{_WHY.get(reason, reason.replace('-', ' '))}."


def standing_order(order: Auto, catalog: Catalog) -> list[str]:
    """What an order does, a sentence at a time."""
    name = catalog.name
    reasons = words.listed([words.reason(reason) for reason in order.reasons], "or")
    where = f" in {words.listed(order.projects, 'or')}" if order.projects else ""
    told = []
    if order.to:
        names = [name(label) for label in order.to]
        told.append(
            f"When an agent stops{where} ({reasons}), Segue counts down {order.grace_seconds:g} seconds, "
            f"closes it, and continues the task in {', or else '.join(names)}."
        )
        providers = f"the model provider that you use with {words.listed(names, 'or')}"
        told.append(f"The whole conversation then goes to {providers}.")
        told.append(f"A limit that resets within {order.wait_minutes:g} minutes is waited for.")
    if order.at_reset:
        start = "With nowhere to go" if order.to else f"When an agent hits its limit{where}"
        told.append(
            f"{start}, Segue carries on at the earliest reset, perhaps in the agent where the task began."
        )
    told.append(f"The next agent {ALLOWED[order.allow]}.")
    own = {label: catalog.settings.allowed(label) for label in order.to}
    told += [
        f"{name(label)} {ALLOWED[one]}."
        for label, one in own.items()
        if one not in (order.allow, catalog.settings.auto.allow)
    ]
    told.append("Segue answers no approval.")
    told.append(
        f"It stops after {words.counted(order.max_handoffs, 'handoff')} of one task, until you type in it again."
    )
    if order.until:
        told.append(f"The order ends {words.at(order.until.timestamp(), time.time())}.")
    return told
