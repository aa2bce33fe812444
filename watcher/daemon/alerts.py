"""Which changes deserve a notification. Each is raised once, also across restarts, and withdrawn when stale."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from converters.support.paths import same_folder
from watcher.daemon import held_up
from watcher.daemon.held_up import Unstarted
from watcher.daemon.listener import View
from watcher.handoff.lineage import Lineage
from watcher.home import wishes
from watcher.home.records import Handoff, Remembered
from watcher.sessions import quota
from watcher.sessions.pace import Pace
from watcher.sessions.quota import Window
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes

Kind = Literal["interrupted", "usage", "reset", "bring-back", "woke", "waiting", "not-started"]

_NEWS = 3 * 86400  # seconds after which an ending is history
_GATHER = 1  # seconds to wait for others that stop at the same moment
_BURST = 60  # seconds in which further interruptions, or resets, join the notification that is up
_WINDOW = 5 * 3600  # assumed, for a limit that names no reset
_WAKE_GRACE = 300  # seconds left to an agent that resumes by itself at its reset
_NOTICE = 3600  # seconds before an account would run out at which to warn
_WORTH_A_FORECAST = 50  # per cent of a window; the pace at its start says little
_JUST_USED = 900  # seconds after its turn in which a session is still the one that the person is using
_REVIEW_EVERY = 10  # seconds, when only the time has changed


class Alert(Struct, frozen=True):
    key: str  # a second alert with this key replaces the first
    kind: Kind
    # The newest first. Several that were interrupted or reset together; for `usage`, those that use the account.
    # Empty only for a `not-started` whose sessions are both unknown.
    statuses: tuple[Status, ...]
    window: Window | None = None  # of `usage`
    runs_out_at: float | None = None  # of `usage`, where the pace says so
    unstarted: Unstarted | None = None  # of `not-started`
    amends: bool = False  # it is no news, and only takes some sessions out of the alert with that key


def _interruption(status: Status) -> str:
    return f"interrupted:{status.mark}"


def old_history(status: Status, at: float) -> Remembered:
    """An interruption from before the first run counts as told, in both ledgers."""
    return Remembered(told={_interruption(status): at}, sent={_interruption(status): at})


def calls_for_attention(status: Status, catalog: Catalog, mutes: Mutes, lineage: Lineage, now: float) -> bool:
    """An interruption that the person did not cause, and has not yet dealt with."""
    glance = status.glance
    if status.state != "interrupted" or status.reason == "cancelled":
        return False
    if status.reason == "killed" and glance.orderly_exit and not glance.tool_running:
        return False
    if glance.headless and status.reason != "usage-limit" and not catalog.settings.notifications.headless:
        return False
    return (
        now - max(status.updated_at, status.ref.modified) < _NEWS
        and not mutes.ignores(status)
        and mutes.hushed_until(status) <= now
        and not lineage.handed_on(status)
    )


def in_use(statuses: Sequence[Status], lineage: Lineage, now: float) -> list[Status]:
    """Of one account's sessions, the newest first, those that the person might want to have handed off."""
    own = [s for s in statuses if not s.glance.headless and s.state != "ready" and not lineage.handed_on(s)]
    just_used = [s for s in own[:1] if s.state == "finished" and now - s.updated_at < _JUST_USED]
    return [status for status in own if status.active] or just_used


class Alerts:
    """Give `review` each of the watcher's views. `ledger` is the table of what it has told."""

    def __init__(self, ledger: Literal["told", "sent"] = "told") -> None:
        self._ledger = ledger
        self._pace = Pace()
        self._reviewed: object = None
        self._showing: dict[str, list[str]] = {}  # each notification's causes
        self._gathering_since: float | None = None
        self._bursts: dict[str, tuple[str, float]] = {}  # the latest notification of each group, and when

    @property
    def gathering(self) -> bool:
        return self._gathering_since is not None

    def review(self, view: View) -> tuple[list[Alert], list[str]]:
        """The alerts to show, and the keys of those to withdraw."""
        if not view.leads:
            withdrawn, self._showing, self._reviewed = list(self._showing), {}, None
            return [], withdrawn
        now = view.now
        resets = sum(1 for status in view.statuses if status.resets_at and status.resets_at <= now)
        moment = view.version, now // _REVIEW_EVERY, resets
        if moment == self._reviewed and not self.gathering:
            return [], []
        self._reviewed = moment
        mutes = Mutes(view.catalog, view.remembered)
        causes = self._causes(view, mutes)
        fresh = [cause for cause in causes.values() if not self._was_told(cause.key, view)]
        if not self._gathered(any(cause.kind in ("interrupted", "usage") for cause in fresh), now):
            fresh = [cause for cause in fresh if cause.kind not in ("interrupted", "usage")]
        if fresh:
            view.remember(replace(Remembered(), **{self._ledger: {cause.key: now for cause in fresh}}))
        changed = [] if mutes.paused(now) else [self._raise(cause, now) for cause in fresh]
        standing = {key: [name for name in held if name in causes] for key, held in self._showing.items()}
        # One that speaks for several must not go on offering one that has been dealt with.
        amended = [key for key, held in standing.items() if held and held != self._showing[key]]
        if mutes.paused(now):  # some systems would show it anew
            standing, amended = standing | {key: [] for key in amended}, []
        self._showing = {key: held for key, held in standing.items() if held}
        shown = []
        for key in dict.fromkeys([*changed, *amended]):
            held = [cause for cause in causes.values() if cause.key in self._showing[key]]
            statuses = tuple(status for one in held for status in one.statuses)
            shown.append(replace(held[0], key=key, statuses=statuses, amends=key not in changed))
        return shown, [key for key, held in standing.items() if not held]

    def _causes(self, view: View, mutes: Mutes) -> dict[str, Alert]:
        """All that is true now and worth telling, each under a key that stays the same while it lasts."""
        heeded = sorted((s for s in view.statuses if not mutes.ignores(s)), key=lambda s: -s.updated_at)
        causes: dict[str, Alert] = {}
        for cause in (*_endings(heeded, view, mutes), *self._usage(heeded, view), *_held_up(view, mutes)):
            causes.setdefault(cause.key, cause)
        return causes

    def _was_told(self, cause: str, view: View) -> bool:
        return cause in getattr(view.remembered, self._ledger)

    def _usage(self, heeded: Sequence[Status], view: View) -> Iterator[Alert]:
        now, limited = view.now, quota.limits(view.statuses, view.now)
        first_run = view.remembered.first_run or 0
        news = [s for s in heeded if s.ref.modified >= first_run and s.state != "ready"]
        stores = {status.label: status.ref.store for status in news if status.label not in limited}
        for label, windows in quota.windows(view.catalog, stores.values(), view.statuses, now).items():
            own = [status for status in news if status.label == label]
            for window in windows:
                self._pace.observe(label, window)
                runs_out_at = self._pace.runs_out_at(label, window, now)
                soon = runs_out_at is not None and runs_out_at - now < _NOTICE
                # The reset that an agent reports can drift by seconds, and so across the edge of a step.
                step = window.resets_at // 600 if window.resets_at else window.observed_at // _WINDOW
                drifts = (0, -1, 1) if window.resets_at else (0,)
                keys = [f"usage:{label}#{step + drift:.0f}" for drift in drifts]
                told = [key for key in keys if self._was_told(key, view)]
                used = window.used_percent
                if used >= quota.NEARLY_SPENT or (used >= _WORTH_A_FORECAST and (soon or told)):
                    statuses = tuple(in_use(own, view.lineage, now) or own[:1])
                    yield Alert((told or keys)[0], "usage", statuses, window, runs_out_at)

    def _gathered(self, waiting: bool, now: float) -> bool:
        since = now if self._gathering_since is None else self._gathering_since
        done = not 0 <= now - since < _GATHER
        self._gathering_since = since if waiting and not done else None
        return done

    def _raise(self, cause: Alert, now: float) -> str:
        key = cause.key
        if cause.kind in ("interrupted", "reset", "bring-back"):
            group = cause.kind if cause.kind == "interrupted" else f"{cause.kind}:{cause.statuses[0].label}"
            burst, last = self._bursts.get(group, ("", 0))
            if burst in self._showing and 0 <= now - last < _BURST:
                key = burst
            self._bursts[group] = key, now
        self._showing.setdefault(key, []).append(cause.key)
        return key


def _endings(statuses: Sequence[Status], view: View, mutes: Mutes) -> Iterator[Alert]:
    catalog, lineage, now, first_run = view.catalog, view.lineage, view.now, view.remembered.first_run or 0
    limited, wished = quota.limits(statuses, now), wishes.standing(view.remembered)
    coming = [(s.label, s.resets_at) for s in statuses if s.resets_at and now < s.resets_at < now + _BURST]
    for status in statuses:
        reset, snooze = status.resets_at, mutes.hushed_until(status)
        way_back = []
        if reset and max(first_run, now - _NEWS) < reset <= now and status.label not in limited:
            # Each session works out the same reset a little differently, so the last of them is waited for.
            if not any(label == status.label and later - reset < _BURST for label, later in coming):
                way_back = list(_after_reset(status, mutes, lineage, now - reset))
        yield from way_back  # it takes the place of the limit's own notification
        is_news = (snooze or not way_back) and status.key not in wished
        if is_news and calls_for_attention(status, catalog, mutes, lineage, now):
            cause = _interruption(status)
            if status.glance.headless and not catalog.settings.notifications.headless:
                window = (status.resets_at or 0) // 600 or status.updated_at // _WINDOW
                if status.ref.modified < first_run:
                    continue
                cause = f"limit:{status.label}#{window:.0f}"
            yield Alert(cause + (f"+{snooze:.0f}" if snooze else ""), "interrupted", (status,))
        if handoff := woke_beside(status, lineage):
            yield Alert(f"woke:{status.key}#{handoff.id}", "woke", (status,))


def woke_beside(status: Status, lineage: Lineage) -> Handoff | None:
    """The handoff after which the session has gone to work again, in the same folder."""
    for handoff in lineage.out_of(status.key)[-1:] if status.active else ():
        shared = not handoff.forked and same_folder(handoff.cwd, status.cwd or handoff.cwd)
        if shared and not handoff.source_mark.startswith(status.mark):
            return handoff
    return None


def _after_reset(status: Status, mutes: Mutes, lineage: Lineage, since: float) -> Iterator[Alert]:
    tip = lineage.tip(status.key)
    if lineage.handed_on(status):
        if tip and tip.label != status.label:
            yield Alert(f"reset:{status.mark}", "bring-back", (status,))
    elif not status.glance.headless and mutes.hushed_until(status) <= (status.resets_at or 0) + since:
        if not status.may_wake or since > _WAKE_GRACE:
            yield Alert(f"reset:{status.mark}", "reset", (status,))


def _held_up(view: View, mutes: Mutes) -> Iterator[Alert]:
    for status in held_up.waiting(view, mutes):
        yield Alert(f"waiting:{status.key}#{held_up.waiting_since(status):.3f}", "waiting", (status,))
    for one in held_up.unstarted(view, mutes):
        known = {status.key: status for status in view.statuses}
        session = known.get(one.handoff.target.key) or known.get(one.handoff.source.key)
        yield Alert(f"not-started:{one.mark}", "not-started", (session,) if session else (), unstarted=one)
