"""The autopilot in the tray: its menu, and its notifications."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tray import words
from tray.desktop.menu import MenuItem
from tray.desktop.notices import Button, Notice
from tray.desktop.notifier import Notifier
from tray.ui.clicks import Clicks
from tray.ui.items import paragraph
from tray.ui.offers import Offer, Offers
from tray.ui.tonight import Row
from tray.words import events
from watcher.daemon.listener import View
from watcher.home import journal
from watcher.settings import mutes, standing_order
from watcher.settings.mutes import Mutes

_COUNTDOWN = "countdown"
_TITLES = {
    "handoff": "Autopilot",
    "resumed": "Autopilot",
    "deferred": "Autopilot",
    "finished": "Finished",
    "gave-up": "Segue needs you",
}
_PROPOSED = 2  # agents in an order that the menu offers


def menu_entry(offers: Offers, tonight: Sequence[Row]) -> MenuItem:
    """It opens on what the order does, and then the switch."""
    view, clicks = offers.view, offers.clicks
    order, to = view.catalog.settings.auto, None
    if standing_order.is_on(order):
        step = MenuItem("auto/off", "Switch off", clicks.action("auto", clicks.switch_autopilot, on=False))
        return _submenu(
            "Autopilot: on", events.standing_order(order, view.catalog), *map(_checked, tonight), step
        )
    if not standing_order.is_given(order):
        to = tuple(target.label for target in offers.ranked if target.known)[:_PROPOSED]
        order = replace(order, to=to, at_reset=True)
    step = MenuItem(
        f"auto/on/{to}", "Switch on", clicks.action("auto", clicks.switch_autopilot, on=True, to=to)
    )
    return _submenu("Autopilot: off", events.standing_order(order, view.catalog), step)


def _submenu(label: str, sentences: Sequence[str], *steps: MenuItem) -> MenuItem:
    return MenuItem("auto", label, children=(*paragraph(" ".join(sentences)), *steps))


def _checked(row: Row) -> MenuItem:
    label = f"{words.project_in(row.cwd)} {row.outcome.partition(',')[0]}"
    return MenuItem(
        f"check/{row.session}", label, children=paragraph(" ".join([f"It {row.outcome}.", *row.sentences]))
    )


def _line(entry: journal.Entry, view: View) -> str:
    task = f"{words.project_in(entry.cwd)}, “{words.own_title(entry.title, 32)}”"
    return f"{task}: {events.happening(entry, view.catalog)}"


class Notices:
    """Several countdowns share one notification, and its Cancel stops them all."""

    def __init__(self, notifier: Notifier, clicks: Clicks, offers: Callable[[View], Offers]) -> None:
        self._notifier, self._clicks, self._offers = notifier, clicks, offers
        self._counting: dict[str, journal.Entry] = {}  # by session

    def happened(self, entries: Sequence[journal.Entry], view: View) -> None:
        muted = Mutes(view.catalog, view.remembered)
        if not view.leads or muted.paused(view.now):
            return
        counting = dict(self._counting)
        by_title: dict[str, list[journal.Entry]] = {}
        for entry in entries:
            if entry.kind == "countdown":
                counting[entry.session] = entry
            elif entry.kind in _TITLES:
                counting.pop(entry.session, None)
                if entry.unattended:
                    is_doubtful = entry.kind == "finished" and entry.reason
                    by_title.setdefault(_TITLES["gave-up" if is_doubtful else entry.kind], []).append(entry)
        self._count(counting, view)
        for title, told in by_title.items():
            body, trouble = "\n".join(_line(entry, view) for entry in told), title == _TITLES["gave-up"]
            buttons = [Button(*offer) for offer in self._steps(told, view)]
            self._notifier.show(Notice(f"auto:{told[0].task}", title, body, buttons, trouble=trouble))

    def _steps(self, told: Sequence[journal.Entry], view: View) -> list[Offer]:
        """A click on the notice itself does the first."""
        if told[0].kind not in ("finished", "gave-up"):
            return []
        offers = self._offers(view)
        steps: list[Offer] = [("Open the report", self._clicks.action("page", self._clicks.last_night))]
        for status in (s for s in view.statuses if len(told) == 1 and s.key == told[0].session):
            free = [t for t in offers.targets(status) if not t.limit and status.state == "interrupted"]
            steps.append(offers.resume(status, free[0], briefly=True) if free else offers.open(status))
        return steps

    def review(self, view: View) -> None:
        """Takes a countdown down once it is cancelled, or its session has gone on by itself."""
        if self._counting:
            muted, marks = Mutes(view.catalog, view.remembered), {status.mark for status in view.statuses}
            on = any(view.remembered.orders.values())
            still = {
                k: e
                for k, e in self._counting.items()
                if on and e.mark in marks and not muted.hushed_until(e)
            }
            self._count(still, view)

    def _count(self, counting: dict[str, journal.Entry], view: View) -> None:
        if counting == self._counting:
            return
        self._counting, entries = counting, list(counting.values())
        if not entries:
            self._notifier.withdraw(_COUNTDOWN)
            return

        def cancel() -> None:
            for entry in entries:
                mutes.hush(entry)

        title = f"Segue is about to continue {words.counted(len(entries), 'task')}"
        body = "\n".join(_line(entry, view) for entry in entries)
        buttons = [Button("Cancel", self._clicks.action("cancel", cancel))]
        instead = "To cancel, run `segue auto off`."
        self._notifier.show(Notice(_COUNTDOWN, title, body, buttons, trouble=True, without_buttons=instead))
