"""The words and buttons of each alert."""

from collections.abc import Sequence

from tray import words
from tray.desktop.notices import Button, Notice
from tray.ui.offers import Offer, Offers
from tray.words import figures
from watcher.daemon.alerts import Alert, in_use
from watcher.daemon.held_up import Unstarted
from watcher.handoff.targets import Target
from watcher.sessions.state import Status

_NAMED = 4  # sessions in one notification
_NEEDS_THE_PERSON = ("interrupted", "woke", "waiting", "not-started")


def notice(offers: Offers, alert: Alert) -> Notice:
    if one := alert.unstarted:
        heading = f"{words.project_in(one.cwd)}: {offers.name(one.label)} has not started"
        return _made(alert, heading, [why_not_started(offers, one)], offers.dismiss(one))
    status = alert.statuses[0]
    project, name = words.project(status), offers.name(status.label)
    match alert.kind:
        case "usage":
            return _usage(offers, alert)
        case "reset" | "bring-back":
            return _reset(offers, alert)
        case "waiting":
            lines = [words.title(status), "It needs your approval or answer, in its terminal."]
            return _made(alert, f"{project}: {name} is waiting for you", lines, offers.open(status))
        case "woke":
            other = offers.name(offers.view.lineage.out_of(status.key)[-1].target.label)
            # A click on the notice itself does what the first button does, and must stop nothing.
            stop = [("Leave it running", lambda: None), offers.stop(status)] if status.stoppable else []
            body = f"This session was handed to {other}, so two agents may be editing one folder. Stop one of them."
            return _made(alert, f"{project}: {name} is working again", [body], *stop)
    return _interrupted(offers, alert)


def why_not_started(offers: Offers, one: Unstarted) -> str:
    if not one.is_open:
        return "It closed, or never opened, before it took up the work. Resume the session again."
    if offers.asks_trust(one.label, one.cwd):
        return "It is probably asking whether to trust this folder. Answer it in its terminal."
    return "Look at its terminal: it may be asking you to sign in, or waiting for a first message."


def _made(alert: Alert, heading: str, lines: Sequence[str], *chosen: Offer) -> Notice:
    buttons, body = [Button(*offer) for offer in chosen], "\n".join(filter(None, lines))
    return Notice(
        alert.key, heading, body, buttons, trouble=alert.kind in _NEEDS_THE_PERSON, amends=alert.amends
    )


def _some(lines: Sequence[str]) -> list[str]:
    return [*lines[:_NAMED], f"and {len(lines) - _NAMED} more"] if len(lines) > _NAMED else list(lines)


def _trust_lines(offers: Offers, chosen: Sequence[tuple[Status, Target]]) -> list[str]:
    asking = [target.label for status, target in chosen if offers.asks_trust(target.label, status.cwd)]
    return [
        f"{offers.name(label)} will first ask you to trust the folder." for label in dict.fromkeys(asking)
    ]


def _interrupted(offers: Offers, alert: Alert) -> Notice:
    if (count := len(alert.statuses)) > 1:
        lines = _some([offers.summary(one) for one in alert.statuses])
        return _several(offers, alert, f"{count} sessions were interrupted", lines)
    status = alert.statuses[0]
    best = [(status, target) for target in offers.targets(status) if not target.limit][:2]
    heading = f"{words.project(status)}: {offers.name(status.label)} {words.event(status.reason)}"
    lines = [words.title(status), _circumstance(status, offers.view.now), *_trust_lines(offers, best)]
    lines += offers.closing(status) if best else []
    resumes = [offers.resume(status, target, briefly=True) for _, target in best]
    later = offers.at_reset(status)  # a notice has room for three buttons
    return _made(alert, heading, lines, *resumes[: 2 - len(later)], *later, offers.dismiss(status))


def _several(offers: Offers, alert: Alert, heading: str, lines: list[str]) -> Notice:
    dismiss = offers.dismiss(*alert.statuses)
    if resume_all := offers.resume_all(alert.statuses):
        return _made(
            alert, heading, [*lines, "Resuming closes the agents that had them."], resume_all, dismiss
        )
    return _made(alert, heading, [*lines, "No other agent can take them now."], dismiss)


def _circumstance(status: Status, now: float) -> str:
    if status.resets_at:
        return (
            f"The limit {'resets' if status.resets_at > now else 'reset'} {words.at(status.resets_at, now)}."
        )
    return "It crashed, was killed, or lost its terminal." if status.reason == "killed" else ""


def _reset(offers: Offers, alert: Alert) -> Notice:
    status = alert.statuses[0]
    heading = f"{offers.name(status.label)} has quota again"
    lines = _some([f"{words.project(one)}: {words.title(one)}" for one in alert.statuses])
    if len(alert.statuses) > 1 and alert.kind == "bring-back":  # another agent may have finished them
        return _made(alert, heading, [*lines, "The menu can bring each back."])
    if len(alert.statuses) > 1:
        return _several(offers, alert, heading, lines)
    if alert.kind == "bring-back":
        task = offers.view.lineage.task
        if any(one.active and task(one.key) == task(status.key) for one in offers.statuses):
            return _made(alert, heading, [*lines, "The menu can bring it back once this turn ends."])
        return _made(alert, heading, lines, offers.bring_back(status))
    return _made(alert, heading, lines, offers.reopen(status), offers.dismiss(status))


def _usage(offers: Offers, alert: Alert) -> Notice:
    window, now, name = alert.window, offers.view.now, offers.name(alert.statuses[0].label)
    assert window
    used = figures.used(window.used_percent)
    lines = [f"It resets {words.at(window.resets_at, now)}."] if window.resets_at else []
    if alert.runs_out_at:
        heading = f"{name} will run out {words.at(alert.runs_out_at, now).replace('at ', 'at about ')}"
        lines.append(f"It has used {used} of its {figures.window_name(window)} window.")
    else:
        heading = f"{name} has used {used} of its limit"
    chosen = offers.spread(in_use(alert.statuses, offers.view.lineage, now))
    if not chosen:
        return _made(alert, heading, [" ".join(lines), "If it runs out, Segue will tell you."])
    moves = [f"{words.project(s)} can go on in {offers.described(s, t, briefly=True)}." for s, t in chosen]
    if len(chosen) > 1:
        label = "Hand off as each turn ends"
    else:
        label = "Hand off when this turn ends" if chosen[0][0].active else "Hand off"
    body = [" ".join(lines), *_some(moves), f"That closes {name} there.", *_trust_lines(offers, chosen)]
    return _made(alert, heading, body, (label, offers.hand_off_later(chosen)), ("Not now", lambda: None))
