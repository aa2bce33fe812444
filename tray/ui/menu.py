"""The tray menu. An entry's key names its session and ending, so a stale click can only miss."""

from collections.abc import Callable, Iterator, Sequence

from tray import words
from tray.desktop.menu import SEPARATOR, MenuItem
from tray.ui import autopilot, set_up, task_rows
from tray.ui.items import note
from tray.ui.offers import Offers
from tray.ui.tonight import Row
from tray.words import figures
from watcher.handoff.together import stopped_by_limits
from watcher.home import wishes
from watcher.sessions.accounts import Account, in_use

_ROOM = 6  # rows for the tasks that need the person, so that the whole menu has twelve
_MOST, _RECENT = 10, 15  # tasks at the top, and in the submenu
_ACCOUNTS_NAMED = 2


def entries(
    offers: Offers, *, at_login: bool | None, leave: Callable[[], None], tonight: Sequence[Row] = ()
) -> list[MenuItem]:
    """With `at_login` None, starting at login is not offered."""
    clicks = offers.clicks
    groups = [
        [note("trouble", "Segue is in trouble: run `segue doctor`")] if offers.view.trouble else [],
        _needing(offers) or [note("calm", "Nothing needs you")],
        [
            *_accounts(offers),
            autopilot.menu_entry(offers, tonight),
            MenuItem("night", "Last night…", clicks.action("page", clicks.last_night)),
            _recent(offers),
        ],
        [set_up.menu_entry(offers, at_login), MenuItem("quit", "Quit", leave)],
    ]
    return [entry for group in groups if group for entry in (SEPARATOR, *group)][1:]


def _needing(offers: Offers) -> list[MenuItem]:
    """An entry cannot both act and open. So a task's best action is a row of its own, while there is room."""
    tasks = [task_rows.of_need(offers, need) for need in offers.needs[:_MOST]]
    others = [*_resume_all(offers), *_wishes(offers)]
    spare, rows = max(_ROOM - len(tasks) - len(others), 1), []
    for task, best in tasks:
        rows += [task, best, SEPARATOR] if best and spare else [task]
        spare -= bool(best and spare)
    rows += [SEPARATOR] * bool(others and rows and rows[-1] is not SEPARATOR) + others
    return rows[:-1] if rows and rows[-1] is SEPARATOR else rows


def _resume_all(offers: Offers) -> Iterator[MenuItem]:
    view = offers.view
    for group in stopped_by_limits(offers.urgent, view.lineage, offers.mutes, view.now):
        if len(group) > 1 and (offer := offers.resume_all(group)):
            yield MenuItem(f"all/{offer[0]}/{'/'.join(one.mark for one in group)}", *offer)


def _wishes(offers: Offers) -> Iterator[MenuItem]:
    standing, clicks = wishes.standing(offers.view.remembered), offers.clicks
    for status in offers.view.statuses:
        if wish := standing.get(status.key):
            label = f"Cancel the handoff to {offers.name(wish.to)} ({words.project(status)})"
            cancel = clicks.action(f"cancel:{status.key}", clicks.cancel_wish, status.key)
            yield MenuItem(f"cancel/{wish.to}/{status.key}", label, cancel)


def _recent(offers: Offers) -> MenuItem:
    shown = {need.status.key for need in offers.needs[:_MOST] if need.status}
    rest = [s for s in offers.view.lineage.one_for_each_task(offers.statuses) if s.key not in shown]
    rest.sort(key=lambda status: status not in offers.urgent)
    find = MenuItem("find", "Find a session…", offers.clicks.action("find", offers.clicks.find_session))
    rows = [task_rows.of_recent(offers, status) for status in rest[:_RECENT]]
    return MenuItem("recent", "Recent", children=(*rows, *[SEPARATOR] * bool(rows), find))


def _accounts(offers: Offers) -> Iterator[MenuItem]:
    """The one in use comes first, and then the fullest."""
    now, first = offers.view.now, in_use(offers.accounts)
    present = [
        one for one in offers.accounts if one.standing != "not installed" or one.used_percent is not None
    ]
    present.sort(key=lambda one: (one.used_percent is None, one is not first, -(one.used_percent or 0)))
    known = [one for one in present if one.used_percent is not None][:_ACCOUNTS_NAMED]
    label = " · ".join(f"{offers.name(one.label)}: {figures.summary(one, now)}" for one in known)
    rows = [row for one in present for row in (SEPARATOR, *_account(one, offers.name(one.label), now))]
    if rows:
        yield MenuItem("accounts", label or "Accounts", children=rows[1:])


def _account(account: Account, name: str, now: float) -> Iterator[MenuItem]:
    windows = figures.current(account)
    as_of = f", as of {words.age(now - (account.observed_at or now))}" if windows else ""
    yield note(account.label, f"{name}: {figures.summary(account, now)}{as_of}")
    for window in windows:
        used = f"{figures.bar(window.used_percent, '■□')}  {figures.used(window.used_percent)}"
        resets = f", resets {words.clock(window.resets_at, now)}" if window.resets_at else ""
        yield note(f"{account.label}/{window.name}", f"{used} of {figures.window_name(window)}{resets}")
