"""The tray menu. An entry's key names its session and ending, so a stale click can only miss."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from tray import words
from tray.desktop.menu import SEPARATOR, MenuItem
from tray.ui import autopilot, notifications
from tray.ui.offers import Offer, Offers
from tray.ui.tonight import Row
from tray.words import figures
from watcher.handoff.targets import has_room
from watcher.handoff.together import stopped_by_limits
from watcher.home import wishes
from watcher.hooks import connections
from watcher.sessions.accounts import Account
from watcher.sessions.quota import limits
from watcher.sessions.state import Status
from watcher.settings import mutes

_LISTED = 10  # sessions in a submenu
_WAY_BACK = 86400  # seconds after a reset for which the way back stays at the top


def entries(
    offers: Offers, *, at_login: bool | None, leave: Callable[[], None], tonight: Sequence[Row] = ()
) -> list[MenuItem]:
    """With `at_login` None, starting at login is not offered."""
    newest = (offers.urgent or [status for status in offers.statuses if status.stalled])[:1]
    rest = [
        status for status in offers.view.lineage.one_for_each_task(offers.statuses) if status not in newest
    ]
    stopped = [status for status in rest if status.state == "interrupted" or status.stalled]
    recent = [status for status in rest if status not in stopped]
    held_up = list(_held_up(offers))
    lists = [
        MenuItem(key, label, children=tuple(_session(offers, status) for status in listed[:_LISTED]))
        for key, label, listed in (("stopped", "Interrupted", stopped), ("recent", "Recent", recent))
        if listed
    ]
    groups = [
        list(_trouble(offers)),
        list(_newest(offers, newest[0])) if newest else [],
        held_up if newest or held_up else [_note("calm", "Nothing needs you")],
        [*_wishes(offers), *_ways_back(offers)],
        list(_accounts(offers)),
        [
            *lists,
            MenuItem("night", "Last night…", offers.clicks.action("page", offers.clicks.last_night)),
            MenuItem("find", "Find a session…", offers.clicks.action("find", offers.clicks.find_session)),
        ],
        [
            _undo(offers),
            autopilot.menu_entry(offers, tonight),
            *_preferences(offers, at_login),
            MenuItem("quit", "Quit", leave),
        ],
    ]
    return [entry for group in groups if group for entry in (SEPARATOR, *group)][1:]


def _note(key: str, label: str) -> MenuItem:
    return MenuItem(key, label, enabled=False)


def _trouble(offers: Offers) -> Iterator[MenuItem]:
    if offers.view.trouble:
        yield _note("trouble", "Segue is in trouble: run `segue doctor`")


def _held_up(offers: Offers) -> Iterator[MenuItem]:
    for status in offers.waiting[:_LISTED]:
        yield _note(f"waiting/{status.key}", f"{offers.summary(status)} for you")
    for one in offers.unstarted[:_LISTED]:
        why = notifications.why_not_started(offers, one)
        lines = [_note(f"why{number}/{one.mark}", line) for number, line in enumerate(textwrap.wrap(why, 56))]
        dismiss = MenuItem(f"dismiss/{one.mark}", *offers.dismiss(one))
        yield MenuItem(f"unstarted/{one.mark}", offers.not_started(one), children=(*lines, dismiss))
    for status in offers.doubtful[:_LISTED]:
        steps = _entry(status, "open", offers.open(status)), _entry(status, "dismiss", offers.dismiss(status))
        yield MenuItem(f"doubt/{status.mark}", offers.doubt(status), children=steps)


def _wishes(offers: Offers) -> Iterator[MenuItem]:
    standing, clicks = wishes.standing(offers.view.remembered), offers.clicks
    for status in offers.view.statuses:
        if wish := standing.get(status.key):
            label = f"Cancel the handoff to {offers.name(wish.to)} ({words.project(status)})"
            cancel = clicks.action(f"cancel:{status.key}", clicks.cancel_wish, status.key)
            yield MenuItem(f"cancel/{wish.to}/{status.key}", label, cancel)


def _entry(status: Status, name: str, offer: Offer) -> MenuItem:
    return MenuItem(f"{name}/{status.mark}", *offer)


def _newest(offers: Offers, status: Status) -> Iterator[MenuItem]:
    """At the top level: Plasma draws a submenu off the screen the first time."""
    yield _note("summary", f"{offers.summary(status)} · {words.age(offers.view.now - status.updated_at)}")
    yield _note("title", words.title(status))
    yield from _ways_on(offers, status)
    view = offers.view
    for group in stopped_by_limits(view.statuses, view.lineage, offers.mutes, view.now):
        if len(group) > 1 and status in group and (offer := offers.resume_all(group)):
            yield MenuItem(f"all/{offer[0]}/{'/'.join(one.mark for one in group)}", *offer)
    yield MenuItem(f"more/{status.mark}", "More", children=tuple(_more(offers, status)))


def _session(offers: Offers, status: Status) -> MenuItem:
    lineage, age = offers.view.lineage, words.age(offers.view.now - status.updated_at)
    notes = [f"{offers.name(status.label)}: {words.title(status)}", words.reset(status, offers.view.now)]
    notes += [
        f"Continues a session in {offers.name(h.source.label)}" for h in lineage.ancestry(status.key)[:1]
    ]
    notes += [f"Handed to {offers.name(handoff.target.label)}" for handoff in lineage.out_of(status.key)[-3:]]
    notes += offers.closing(status)
    children = [_note(f"note{number}/{status.key}", note) for number, note in enumerate(notes) if note]
    children += [*_ways_on(offers, status), SEPARATOR, *_more(offers, status)]
    label = f"{words.project(status)} · {words.title(status, 24)} · {words.cause(status)} · {age}"
    return MenuItem(f"session/{status.key}", label, children=tuple(children))


def _ways_on(offers: Offers, status: Status) -> list[MenuItem]:
    if status.active:
        return (
            list(_stop_and_resume(offers, status))
            if status.stalled
            else list(_hand_off_later(offers, status))
        )
    found = [_entry(status, f"resume/{t.label}", offers.resume(status, t)) for t in offers.targets(status)]
    return found or [_note(f"nobody/{status.key}", "No agent is installed to resume in")]


def _hand_off_later(offers: Offers, status: Status) -> Iterator[MenuItem]:
    for target in offers.targets(status):
        if target.label != status.label and has_room(target) and not status.glance.headless:
            label = f"After this turn, hand off to {offers.described(status, target)}"
            yield MenuItem(
                f"hand-off-later/{target.label}/{status.key}",
                label,
                offers.hand_off_later([(status, target)]),
            )


def _stop_and_resume(offers: Offers, status: Status) -> Iterator[MenuItem]:
    """Each opens on its confirmation."""
    clicks, name = offers.clicks, offers.name(status.label)
    for target in offers.targets(status):
        if status.owner and status.stoppable:
            action = clicks.action(status.key, clicks.resume, status, target.label, stop_source=True)
            step = _entry(
                status, f"confirm/{target.label}", (f"Yes, stop {name} (pid {status.owner.pid})", action)
            )
        else:
            step = _note(f"close/{target.label}/{status.key}", f"Close that {name} yourself first")
        label = f"Stop and resume in {offers.described(status, target)}"
        yield MenuItem(f"stop/{target.label}/{status.mark}", label, children=(step,))


def _more(offers: Offers, status: Status) -> Iterator[MenuItem]:
    clicks = offers.clicks
    for target in offers.targets(status)[:1]:
        action = clicks.action("preview", clicks.preview, status, target.label)
        yield _entry(
            status, f"preview/{target.label}", (f"Preview the handoff to {offers.name(target.label)}", action)
        )
    yield from (_entry(status, "at-reset", offer) for offer in offers.at_reset(status))
    if status.may_wake and status.stoppable:
        yield _entry(status, "stop", offers.stop(status))
    if status in offers.urgent:
        yield _entry(status, "snooze", offers.snooze(status))
        yield _entry(status, "dismiss", offers.dismiss(status))
    if cwd := status.glance.cwd:
        ignore = clicks.action("ignore", mutes.ignore_project, cwd)
        yield _entry(status, "ignore-project", (f"Ignore {words.project(status)}", ignore))
    ignore = clicks.action("ignore", mutes.ignore_agent, status.label)
    yield _entry(status, "ignore-agent", (f"Ignore {offers.name(status.label)}", ignore))


def _accounts(offers: Offers) -> Iterator[MenuItem]:
    now, unknown = offers.view.now, []
    for account in offers.accounts:
        name, key = offers.name(account.label), f"account/{account.label}"
        if account.windows:
            brief = ", ".join(
                f"{figures.used(w.used_percent)} of {figures.window_name(w)}" for w in account.windows
            )
            label = f"{name}: {figures.summary(account, now) if account.limit else f'used {brief}'}"
            yield MenuItem(key, label, children=tuple(_windows(account, now)))
        elif account.limit:
            yield _note(key, f"{name}: {figures.summary(account, now)}")
        elif account.standing != "not installed":
            unknown.append(_note(key, name))
    if unknown:
        yield MenuItem(
            "no-figure", f"No usage figure: {words.counted(len(unknown), 'agent')}", children=unknown
        )


def _windows(account: Account, now: float) -> Iterator[MenuItem]:
    for window in account.windows:
        used = f"{figures.bar(window.used_percent, '■□')}  {figures.used(window.used_percent)}"
        resets = f", resets {words.clock(window.resets_at, now)}" if window.resets_at else ""
        yield _note(f"window/{window.name}", f"{used} of {figures.window_name(window)}{resets}")
    yield _note("age", f"As of {words.age(now - (account.observed_at or now))}")


def _ways_back(offers: Offers) -> Iterator[MenuItem]:
    view = offers.view
    limited = limits(view.statuses, view.now)
    for status in offers.statuses:
        tip = view.lineage.tip(status.key)
        lately = offers.has_reset(status) and view.now - (status.resets_at or 0) < _WAY_BACK
        if lately and tip and tip.label != status.label and status.label not in limited:
            label, action = offers.bring_back(status)
            yield _entry(status, "back-top", (f"{label}: {words.project(status)}", action))


def _undo(offers: Offers) -> MenuItem:
    if not (handoffs := offers.view.lineage.handoffs):
        return _note("undo", "Undo")
    last = handoffs[-1]
    label = f"Undo the handoff to {offers.name(last.target.label)} ({words.folder_name(last.cwd)})"
    return MenuItem(f"undo/{last.id}", label, offers.clicks.action("undo", offers.clicks.undo, last.id))


def _preferences(offers: Offers, at_login: bool | None) -> Iterator[MenuItem]:
    clicks, chosen = offers.clicks, offers.view.catalog.settings.ignore
    paused = offers.mutes.paused(offers.view.now)
    toggle = clicks.action("pause", mutes.unpause if paused else mutes.pause)
    yield MenuItem("pause", "Pause notifications", toggle, checked=paused)
    ignored = [
        MenuItem(f"heed/{name}", name, clicks.action("ignore", undo, name, ignored=False))
        for names, undo in (
            (chosen.agents, mutes.ignore_agent),
            (chosen.projects, mutes.ignore_project),
        )
        for name in names
    ]
    if ignored:
        yield MenuItem("ignored", "Stop ignoring", children=tuple(ignored))
    if hooks := tuple(_hook(offers, found) for found in connections.available(offers.view.catalog)):
        yield MenuItem("hooks", "Connect agents", children=hooks)
    if at_login is not None:
        toggle = clicks.action("login", clicks.start_at_login, wanted=not at_login)
        yield MenuItem("login", "Start at login", toggle, checked=at_login)
    yield MenuItem("settings", "Settings…", clicks.action("settings", clicks.open_settings))


def _hook(offers: Offers, found: connections.Connection) -> MenuItem:
    """Each opens on what the person must know, and then the step."""
    clicks, label, name = offers.clicks, found.label, offers.name(found.label)
    if found.state == "disconnected":
        told, standing = found.notice, "not connected"
        step = MenuItem(f"connect/{label}", f"Connect {name}", clicks.action("hook", clicks.connect, label))
    else:
        told, standing = found.todo, "one step is left" if found.todo else "connected"
        step = MenuItem(
            f"disconnect/{label}", f"Disconnect {name}", clicks.action("hook", clicks.disconnect, label)
        )
    lines = [_note(f"hook{number}/{label}", line) for number, line in enumerate(textwrap.wrap(told, 56))]
    return MenuItem(f"hook/{label}", f"{name}: {standing}", children=(*lines, step))
