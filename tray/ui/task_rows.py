"""A task in the menu: one row, which opens on all that can be done with it, the best first."""

from collections.abc import Iterator

from msgspec.structs import replace

from tray import words
from tray.desktop.menu import SEPARATOR, MenuItem
from tray.ui import notifications
from tray.ui.items import note, paragraph
from tray.ui.offers import Need, Offer, Offers
from watcher.handoff.targets import has_room
from watcher.home import launches
from watcher.sessions.state import Status
from watcher.settings import mutes

_WAY_BACK = 86400  # seconds after a reset for which the way back comes first


def of_need(offers: Offers, need: Need) -> tuple[MenuItem, MenuItem | None]:
    """Its row, and its best action as a row of its own."""
    status, one = need.status, need.unstarted
    steps = list(_steps(offers, status, need)) if status else []
    if one:
        steps += [MenuItem(f"dismiss/{one.mark}", *offers.dismiss(one)), SEPARATOR]
        steps += paragraph(notifications.why_not_started(offers, one))
    row = MenuItem(f"task/{status.key if status else one and one.mark}", need.summary, children=steps)
    best = next((step for step in steps if step.action and step.enabled), None) if status else None
    return row, best and replace(best, key=f"best/{best.key}")


def of_recent(offers: Offers, status: Status) -> MenuItem:
    label = offers.row(status, f"{words.cause(status)} · {words.age(offers.view.now - status.updated_at)}")
    return MenuItem(f"task/{status.key}", label, children=list(_steps(offers, status, None)))


def _entry(status: Status, name: str, offer: Offer) -> MenuItem:
    return MenuItem(f"{name}/{status.mark}", *offer)


def _steps(offers: Offers, status: Status, need: Need | None) -> Iterator[MenuItem]:
    opening = _entry(status, "open", offers.open(status))
    yield from _way_back(offers, status)
    if status.state == "interrupted":
        yield from _resumptions(offers, status)
        yield from (_entry(status, "at-reset", offer) for offer in offers.at_reset(status))
        yield opening
    elif status.active:
        yield from [_entry(status, "stop", offers.stop(status))] * (
            status in offers.woken and status.stoppable
        )
        yield opening
        yield from (_stop_and_resume if status.stalled else _hand_off_later)(offers, status)
    else:
        yield opening
        yield from _resumptions(offers, status)
    yield SEPARATOR
    yield from _more(offers, status, need)
    yield SEPARATOR
    yield from (note(f"note/{number}", text) for number, text in enumerate(_notes(offers, status)) if text)


def _notes(offers: Offers, status: Status) -> Iterator[str]:
    lineage = offers.view.lineage
    yield f"{offers.name(status.label)}: {words.title(status)}"
    yield from (f"Its limit {reset}" for reset in [words.reset(status, offers.view.now)] if reset)
    yield from (
        f"Continues a session in {offers.name(h.source.label)}" for h in lineage.ancestry(status.key)[:1]
    )
    yield from (f"Handed to {offers.name(h.target.label)}" for h in lineage.out_of(status.key)[-3:])
    yield from offers.closing(status)


def _resumptions(offers: Offers, status: Status) -> list[MenuItem]:
    found = [
        replace(_entry(status, f"resume/{t.label}", offers.resume(status, t)), enabled=not t.limit)
        for t in offers.targets(status)
    ]
    return found or [note("nobody", "No agent is installed to resume in")]


def _way_back(offers: Offers, status: Status) -> Iterator[MenuItem]:
    """To an earlier agent of the task, whose limit has lately reset."""
    earlier = {handoff.source.key for handoff in offers.view.lineage.ancestry(status.key)}
    free = {target.label for target in offers.ranked if not target.limit} - {status.label}
    for source in (one for one in offers.statuses if one.key in earlier and one.label in free):
        if (
            not status.active
            and offers.has_reset(source)
            and offers.view.now - (source.resets_at or 0) < _WAY_BACK
        ):
            yield _entry(source, "back", offers.bring_back(source))


def _hand_off_later(offers: Offers, status: Status) -> Iterator[MenuItem]:
    for target in offers.targets(status):
        if target.label != status.label and has_room(target) and not status.glance.headless:
            label = f"After this turn, hand off to {offers.described(status, target)}"
            yield MenuItem(f"later/{target.label}", label, offers.hand_off_later([(status, target)]))


def _stop_and_resume(offers: Offers, status: Status) -> Iterator[MenuItem]:
    """Each opens on its confirmation."""
    clicks, name = offers.clicks, offers.name(status.label)
    for target in offers.targets(status):
        if status.owner and status.stoppable:
            action = clicks.action(status.key, clicks.resume, status, target.label, stop_source=True)
            step = _entry(status, "confirm", (f"Yes, stop {name} (pid {status.owner.pid})", action))
        else:
            step = note("close", f"Close that {name} yourself first")
        label = f"Stop and resume in {offers.described(status, target)}"
        yield MenuItem(f"stop/{target.label}/{status.mark}", label, children=(step,))


def _more(offers: Offers, status: Status, need: Need | None) -> Iterator[MenuItem]:
    clicks, lineage = offers.clicks, offers.view.lineage
    unused = [lineage.into(status.key)] if status.state == "ready" else []
    for handoff in [*unused, *(one for one in lineage.out_of(status.key) if one.target.id is None)]:
        if handoff and not lineage.out_of(handoff.target.key) and not launches.is_open(handoff.id):
            label = f"Undo the handoff to {offers.name(handoff.target.label)}"
            yield MenuItem(f"undo/{handoff.id}", label, clicks.action("undo", clicks.undo, handoff.id))
    for target in [one for one in offers.targets(status) if one.label != status.label][:1]:
        label = f"Preview the handoff to {offers.name(target.label)}"
        action = clicks.action("preview", clicks.preview, status, target.label)
        yield _entry(status, f"preview/{target.label}", (label, action))
    if status.may_wake and status.stoppable:
        yield _entry(status, "stop", offers.stop(status))
    if (need and not need.unstarted and status not in offers.woken) or status in offers.urgent:
        yield _entry(status, "snooze", offers.snooze(status))
        yield _entry(status, "dismiss", offers.dismiss(status))
    if cwd := status.glance.cwd:
        ignore = clicks.action("ignore", mutes.ignore_project, cwd)
        yield _entry(status, "ignore-project", (f"Ignore {words.folder_name(cwd)}", ignore))
    ignore = clicks.action("ignore", mutes.ignore_agent, status.label)
    yield _entry(status, "ignore-agent", (f"Ignore {offers.name(status.label)}", ignore))
