"""What the menu and the notifications offer at one moment."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from converters.errors import SegueError
from tray import words
from tray.ui.clicks import Clicks
from tray.words import events, figures
from watcher.daemon import held_up
from watcher.daemon.alerts import calls_for_attention, woke_beside
from watcher.daemon.held_up import Unstarted
from watcher.daemon.listener import View
from watcher.daemon.trust_answers import TrustAnswers
from watcher.handoff import targets
from watcher.handoff.targets import Target
from watcher.home import journal
from watcher.sessions.accounts import Account, accounts
from watcher.sessions.state import Status
from watcher.settings import mutes, standing_order
from watcher.settings.mutes import Mutes
from watcher.tasks import policy

Offer = tuple[str, Callable[[], None]]  # a label, and what a click on it does

SNOOZE = 3600


class Need(Struct, frozen=True):
    summary: str
    status: Status | None  # None for a launch whose sessions are both unknown
    unstarted: Unstarted | None = None


class Offers:
    def __init__(self, view: View, clicks: Clicks, trust: TrustAnswers) -> None:
        self._trust = trust
        self.view, self.clicks, self.name = view, clicks, view.catalog.name
        self.mutes = Mutes(view.catalog, view.remembered)
        self.statuses = sorted(
            (s for s in view.statuses if not self.mutes.ignores(s)), key=lambda s: -s.updated_at
        )
        self.urgent = [
            s
            for s in self.statuses
            if calls_for_attention(s, view.catalog, self.mutes, view.lineage, view.now)
        ]

    @cached_property
    def ranked(self) -> list[Target]:
        view = self.view
        return targets.installed(view.catalog, self.mutes, view.statuses, view.now, view.lineage.handoffs)

    @cached_property
    def accounts(self) -> list[Account]:
        found = accounts(self.view.catalog, self.mutes, self.view.statuses, self.view.now)
        return [account for account in found if not self.mutes.ignores_agent(account.label)]

    @cached_property
    def waiting(self) -> list[Status]:
        return held_up.waiting(self.view, self.mutes)

    @cached_property
    def unstarted(self) -> list[Unstarted]:
        return held_up.unstarted(self.view, self.mutes)

    @cached_property
    def woken(self) -> list[Status]:
        return [status for status in self.statuses if woke_beside(status, self.view.lineage)]

    @cached_property
    def needs(self) -> list[Need]:
        """Each task that needs the person, once, the most pressing first. The menu and the icon both follow it."""
        view, known = self.view, {status.key: status for status in self.statuses}
        suspect = [s for s in self.statuses if s.stalled or s.mark in view.doubts]
        heeded = [s for s in suspect if self.mutes.hushed_until(s) <= view.now]
        doubtful = [s for s in heeded if s.mark in view.doubts and not view.lineage.handed_on(s)]
        causes = [
            *((status, "two agents are on it") for status in self.woken),
            *((status, words.cause(status)) for status in self.urgent),
            *((status, "waiting for you") for status in self.waiting),
            *((status, words.cause(status)) for status in heeded if status.stalled),
            *((status, events.DOUBTS.get(view.doubts[status.mark], "needs you")) for status in doubtful),
        ]
        found: dict[str, Need] = {}
        for status, cause in causes:
            found.setdefault(view.lineage.task(status.key), Need(self.row(status, cause), status))
        for one in self.unstarted:
            session = known.get(one.handoff.target.key) or known.get(one.handoff.source.key)
            cause = f"{self.name(one.label)} has not started"
            summary = self.row(session, cause) if session else f"{words.project_in(one.cwd)} · {cause}"
            found.setdefault(view.lineage.task(one.handoff.source.key), Need(summary, session, one))
        return list(found.values())

    def is_for_the_autopilot(self, status: Status) -> bool:
        """Then its own notices tell of the ending."""
        catalog = self.view.catalog
        chosen = policy.of_watcher(catalog.settings.auto, self.view.remembered, status)
        if (
            not chosen
            or catalog.settings.suspended
            or status.glance.headless
            or self.mutes.hushed_until(status)
            or (status.glance.attended and not chosen.was_asked_for(status))
        ):
            return False
        with suppress(SegueError):  # the tray goes on without its records
            since = max(status.updated_at, chosen.asked_at)
            later = journal.entries(task=self.view.lineage.task(status.key), since=since)
            if any(entry.kind in ("gave-up", "undone") and entry.mark == status.mark for entry in later):
                return False
        covered = not chosen.heeds_projects or standing_order.covers(catalog, status.cwd)
        return covered and status.reason in chosen.rules.reasons and status.updated_at >= chosen.since

    def row(self, status: Status, cause: str) -> str:
        return f"{words.project(status)} · {words.title(status, 28)} · {cause}"

    def open(self, status: Status) -> Offer:
        return f"Open in {self.name(status.label)}", self.clicks.action(
            status.key, self.clicks.open_task, status
        )

    def targets(self, status: Status) -> list[Target]:
        return targets.for_source(self.ranked, status)

    def summary(self, status: Status) -> str:
        return f"{words.project(status)} · {self.name(status.label)} · {words.cause(status)}"

    def asks_trust(self, label: str, cwd: str | None) -> bool:
        return cwd is not None and self._trust.would_ask(self.view.catalog, label, cwd)

    def described(self, status: Status, target: Target, *, briefly: bool = False) -> str:
        """A target's name, with what is left there. A button has room only for the figure."""
        notes = []
        if target.limit:
            notes.append(words.limited(target.limit, self.view.now))
        elif target.left is not None:
            notes.append(figures.left(target.left))
        if not briefly and not target.limit and self.asks_trust(target.label, status.cwd):
            notes.append("will ask for trust")
        return f"{self.name(target.label)} ({', '.join(notes)})" if notes else self.name(target.label)

    def resume(self, status: Status, target: Target, *, briefly: bool = False) -> Offer:
        label = f"Resume in {self.described(status, target, briefly=briefly)}"
        in_place = target.label == status.label and not target.limit and self.has_reset(status)
        if in_place and not self.view.lineage.handed_on(status):
            return label, self.reopen(status)[1]
        return label, self.clicks.action(status.key, self.clicks.resume, status, target.label)

    def closing(self, status: Status) -> list[str]:
        """What a click on `resume` does besides."""
        closes = status.may_wake and status.stoppable
        return (
            [f"Resuming closes that {self.name(status.label)}, so that it does not wake."] if closes else []
        )

    def resume_all(self, statuses: Sequence[Status]) -> Offer | None:
        """Each in its own agent if that has quota again, and otherwise in the best other. None if any has nowhere."""
        free = {target.label for target in self.ranked if not target.limit}
        spread = {status.key: target.label for status, target in self.spread(statuses)}
        chosen = []
        for status in statuses:
            best = next((target.label for target in self.targets(status) if not target.limit), None)
            to = (
                status.label
                if self.has_reset(status) and status.label in free
                else spread.get(status.key, best)
            )
            if to is None:
                return None
            chosen.append((status, to))
        names = words.listed([self.name(label) for label in dict.fromkeys(to for _, to in chosen)])
        return f"Resume all {len(chosen)} in {names}", self.clicks.action(
            "all", self.clicks.resume_all, chosen
        )

    def spread(self, statuses: Sequence[Status]) -> list[tuple[Status, Target]]:
        return targets.spread(self.ranked, statuses)

    def hand_off_later(self, chosen: Sequence[tuple[Status, Target]]) -> Callable[[], None]:
        wanted = [(status, target.label) for status, target in chosen]
        return self.clicks.action("hand-off-later", self.clicks.hand_off_later, wanted, self.view.catalog)

    def has_reset(self, status: Status) -> bool:
        return status.resets_at is not None and status.resets_at <= self.view.now

    def reopen(self, status: Status) -> Offer:
        return f"Resume in {self.name(status.label)}", self.clicks.action(
            status.key, self.clicks.reopen, status
        )

    def at_reset(self, status: Status) -> list[Offer]:
        """Unless that has been asked for."""
        asked = standing_order.taken_up(self.view.remembered, status.key, status.updated_at)
        if (status.resets_at or 0) <= self.view.now or asked or self.view.lineage.handed_on(status):
            return []
        return [
            (
                "Resume at the reset",
                self.clicks.action(status.key, standing_order.take_up, [status], "at-reset"),
            )
        ]

    def bring_back(self, status: Status) -> Offer:
        action = self.clicks.action(status.key, self.clicks.resume, status, status.label)
        return f"Bring back to {self.name(status.label)}", action

    def stop(self, status: Status) -> Offer:
        return f"Stop {self.name(status.label)}", self.clicks.action(status.key, self.clicks.stop, status)

    def dismiss(self, *statuses: Status | Unstarted) -> Offer:
        def hush_all() -> None:
            for status in statuses:
                mutes.hush(status)

        return "Dismiss" if len(statuses) == 1 else "Dismiss all", self.clicks.action("dismiss", hush_all)

    def snooze(self, status: Status) -> Offer:
        return "Snooze for an hour", self.clicks.action("snooze", mutes.hush, status, SNOOZE)
