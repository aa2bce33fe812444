"""The tray application: it draws what the watcher sees, and forwards clicks."""

import logging
import math
import sys
import threading
import time
from collections.abc import Mapping

from msgspec.structs import replace

from converters.errors import SegueError
from tray import listeners, words
from tray.desktop import autostart, desktop_entry, threads
from tray.desktop.notices import Button, Notice
from tray.desktop.notifier import Notifier
from tray.desktop.tray import make_tray
from tray.desktop.upgrade import Upgrade
from tray.ui import autopilot, menu, notifications
from tray.ui.clicks import Clicks
from tray.ui.icon import Mood
from tray.ui.offers import Offers
from tray.ui.tonight import Tonight
from tray.words import figures, turn_ends
from tray.words.failures import explain
from watcher.daemon.alerts import Alerts
from watcher.daemon.listener import Listener, View
from watcher.daemon.service import Service
from watcher.daemon.trust_answers import TrustAnswers
from watcher.home import launches, wakeup
from watcher.home.records import Remembered
from watcher.hooks import connections
from watcher.sessions import quota
from watcher.sessions.accounts import in_use
from watcher.settings.catalog import Catalog
from watcher.settings.parsing import SettingsWarning
from watcher.tasks.engine import Told

log = logging.getLogger("segue")

WELCOMED = "welcomed"
OFFERED_HOOKS = "offered-hooks"
_PANEL_PATIENCE = 20  # seconds; at login the panel may start after Segue
_ENDING_PATIENCE = 60  # seconds for a handoff that is under way
_LOOK_EVERY = 5  # seconds between looks for new figures, and for work that is held up
_ROUTINE_EVERY, _ROUTINE_BURST = 20, 2  # seconds between routine redraws, once so many came together
# Seconds between redraws when only the time has changed. An age is shown in minutes for its first hour.
_REDRAW_EVERY, _REDRAW_WHEN_OLD, _OLD = 60, 300, 3660


class App(Listener):
    on_desktop = True

    def __init__(self, env: Mapping[str, str], *, demo: bool = False, upgrade: Upgrade | None = None) -> None:
        """A demo leaves starting at login alone: on Windows, that lies outside its throwaway home."""
        self._tray = make_tray()
        self._notifier = Notifier(self._tray.balloon, lambda: self._tray.hosted)
        self._clicks = Clicks(env, self._notifier.show, self._redraw)
        self._alerts = Alerts()
        self._to_tell_once: list[Notice] = []
        self._tonight = Tonight(env, self._notifier.show, self._redraw)
        self._trust = TrustAnswers(self._redraw)
        self._autopilot_notices = autopilot.Notices(self._notifier, self._clicks, self._offers)
        others = listeners.standard(
            env, self._autopilot_notices.happened, self._tell_of_turn_end, self._warn_of_export
        )
        self._service = Service(env, self, *others)
        self._demo, self._upgrade = demo, upgrade
        self._view: View | None = None
        self._drawing = threading.Lock()
        self._looked: object = None
        self._content: object = None
        self._drawn: object = None
        self._routine = self._routine_drawn = 0
        self._routine_due = -math.inf
        self._failure: Exception | None = None

    def run(self) -> None:
        try:
            desktop_entry.install()
        except SegueError as error:
            log.warning("The desktop entry was not installed: %s", error.problem)
        watcher = threading.Thread(target=self._watch, name="watcher", daemon=True)
        no_panel = threading.Timer(_PANEL_PATIENCE, self._check_panel)
        no_panel.daemon = True
        watcher.start()
        no_panel.start()
        try:
            self._tray.run()
        finally:
            self._service.stop()
            watcher.join(None if self._is_outdated() else _ENDING_PATIENCE)
            if self._is_outdated():
                threads.wait_for_actions()
            self._notifier.close()
        if self._failure:
            raise self._failure

    def quit(self) -> None:
        if self._upgrade:
            self._upgrade.call_off()
        self._tray.stop()

    def _is_outdated(self) -> bool:
        return self._upgrade is not None and self._upgrade.has_begun()

    def finish(self) -> None:
        if self._is_outdated():  # the menu goes first, so that no click begins anything
            self._tray.stop()

    def _watch(self) -> None:
        try:
            self._service.run(until=self._is_outdated)
        except Exception as error:  # an icon with no watcher behind it would be a false comfort
            self._failure = error
            self._notifier.show(Notice("failure", "Segue has stopped", explain(error), trouble=True)).result()
            self.quit()

    def _check_panel(self) -> None:
        if not self._tray.hosted:
            told = "No panel shows its icon. Notifications and the `segue` command still work; see `segue doctor`."
            sys.stderr.write(f"Segue is running. {told}\n")
            self._to_tell_once.append(Notice("no-panel", "Segue is running", told))
            wakeup.poke()

    def ready(self) -> None:
        if not self._demo and not autostart.status().enabled:
            yes = Button(
                "Start at login", self._clicks.action("login", self._clicks.start_at_login, wanted=True)
            )
            body = "It tells you when a coding agent is cut off. Should it start when you log in?"
            buttons = [yes, Button("Not now", lambda: None)]
            self._to_tell_once.append(Notice(WELCOMED, "Segue is watching", body, buttons))

    def problem(self, error: SegueError | None) -> None:
        if error:
            mend = Button("Open the settings", self._clicks.action("settings", self._clicks.open_settings))
            doubt = isinstance(error, SettingsWarning)
            title = "A setting may do nothing" if doubt else "There is a mistake in Segue's settings"
            self._notifier.show(Notice("settings", title, str(error), [mend], trouble=True))
        elif self._view:
            self._notifier.withdraw("settings")

    def review(self, view: View) -> float | None:
        before, self._view = self._view, view
        self._clicks.watched = view.statuses
        raised = not self._clicks.busy and self._alert(view)  # or it would offer what a click is just doing
        self._autopilot_notices.review(view)
        if view.leads:
            self._tell_of_itself(view, before)
        if before and before.version[1] != view.version[1]:
            for session in before.remembered.wishes.keys() - view.remembered.wishes.keys():
                self._notifier.withdraw(f"wish:{session}")
        if (moment := (view.version, view.now // _LOOK_EVERY)) != self._looked:
            self._looked = moment
            self._content, self._routine = self._what_shows(view)
        resets = sum(1 for status in view.statuses if status.resets_at and status.resets_at <= view.now)
        is_old = all(view.now - status.updated_at > _OLD for status in view.statuses)
        period = view.now // (_REDRAW_WHEN_OLD if is_old else _REDRAW_EVERY)
        drawn, self._drawn = self._drawn, (self._content, period, resets, bool(view.trouble))
        if raised or drawn != self._drawn or (self._routine != self._routine_drawn and self._may_draw()):
            self._routine_drawn = self._routine
            self._redraw()
        to_check = self._tonight.review(view)
        return 0.25 if self._alerts.gathering or self._clicks.busy else to_check

    def _alert(self, view: View) -> bool:
        raised, withdrawn = self._alerts.review(view)
        for key in withdrawn:
            self._notifier.withdraw(key)
        for alert in raised:
            offers, told = self._offers(view), alert
            if alert.kind in ("interrupted", "reset"):
                told = replace(
                    alert, statuses=tuple(s for s in alert.statuses if not offers.is_for_the_autopilot(s))
                )
            if told.statuses or told.unstarted:
                log.info("Notified: %s", alert.key)
                self._notifier.show(notifications.notice(offers, told))
            else:
                self._notifier.withdraw(alert.key)
        return bool(raised)

    def _offers(self, view: View) -> Offers:
        return Offers(view, self._clicks, self._trust)

    def _may_draw(self) -> bool:
        """A few routine changes are drawn at once. Many agents at work make them without end."""
        now = time.monotonic()
        if now < self._routine_due:
            return False
        self._routine_due = max(self._routine_due, now - _ROUTINE_BURST * _ROUTINE_EVERY) + _ROUTINE_EVERY
        return True

    def _what_shows(self, view: View) -> tuple[int, int]:
        """What may need the person, and then what is routine: turns that begin and end, titles and figures."""
        offers = self._offers(view)
        shown = [(s.key, s.signature, s.glance.title, s.may_wake) for s in view.statuses]
        stores = {status.label: status.ref.store for status in view.statuses}.values()
        windows = quota.windows(view.catalog, stores, view.statuses, view.now)
        used = [(label, window.name, window.used_percent) for label in windows for window in windows[label]]
        held_up: list[object] = [(need.summary, need.unstarted) for need in offers.needs]
        held_up += [launches.is_open(handoff.id) for handoff in view.lineage.handoffs[-1:]]  # for its Undo
        pressing = [
            (s.key, s.signature, s.may_wake)
            for s in view.statuses
            if s.stalled or s.state not in ("working", "finished")
        ]
        return hash((view.version[1], *pressing, *held_up)), hash((*shown, *used))

    def _warn_of_export(self, problem: str) -> None:
        self._notifier.show(Notice("export", "The export has stopped", problem, trouble=True))

    def _tell_of_turn_end(self, outcome: Told, catalog: Catalog) -> None:
        title, body = turn_ends.told(outcome, catalog)
        failed = outcome.entry.kind != "launched"
        self._notifier.show(Notice(f"handed:{outcome.source.key}", title, body, trouble=failed))

    def _tell_of_itself(self, view: View, before: View | None) -> None:
        troubled = before is not None and before.leads and before.trouble is not None
        if view.trouble and not troubled:
            body = f"{view.trouble} Until then it goes on from memory, and a handoff may fail."
            self._notifier.show(Notice("trouble", "Segue is in trouble", body, trouble=True))
        elif troubled and not view.trouble:
            self._notifier.withdraw("trouble")
        if before is None or before.version[1] != view.version[1]:
            for path in view.remembered.set_aside:
                body = f"It started new ones, with all that it could recover. The old file is {path}"
                self._to_tell_once.append(Notice(f"damaged:{path}", "Segue's records were damaged", body))
        if before is None and not self._demo and OFFERED_HOOKS not in view.remembered.shown:
            self._offer_hooks(view)
        while self._to_tell_once:
            notice = self._to_tell_once.pop(0)
            if notice.key not in view.remembered.shown:
                view.remember(Remembered(shown={notice.key: view.now}))
                self._notifier.show(notice)

    def _offer_hooks(self, view: View) -> None:
        if {found.state for found in connections.available(view.catalog)} == {"disconnected"}:
            yes = Button("Connect…", self._clicks.action("hook", self._clicks.connect_in_terminal))
            buttons, title = [yes, Button("Not now", lambda: None)], "Connect Segue to your agents?"
            instead = "Run `segue connect` to choose."
            self._to_tell_once.append(
                Notice(OFFERED_HOOKS, title, words.WHY_CONNECT, buttons, without_buttons=instead)
            )

    def _redraw(self) -> None:
        with self._drawing:
            if self._view is None:
                return
            offers = self._offers(self._view)
            account = in_use(offers.accounts)
            used = account.used_percent if account else None
            mood: Mood = "calm"
            tooltip = "Segue"
            if offers.needs:
                mood, tooltip = "attention", f"Segue: {offers.needs[0].summary}"
            elif self._view.trouble:
                mood, tooltip = "attention", f"Segue: {self._view.trouble.problem}"
            elif account and used is not None:
                tooltip = f"Segue: {offers.name(account.label)} · {figures.summary(account, self._view.now)}"
            if self._clicks.busy:
                mood = "busy"
            at_login = None if self._demo else autostart.status().enabled
            self._tray.show(
                mood,
                tooltip,
                menu.entries(offers, at_login=at_login, leave=self.quit, tonight=self._tonight.rows),
                used,
            )
