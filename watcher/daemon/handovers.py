"""Carrying out a wish to hand a session over when its turn ends: once, and never in the middle of a turn."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from converters.errors import SegueError
from watcher.core import Core
from watcher.daemon import memory
from watcher.daemon.listener import Listener, View
from watcher.handoff import refusals
from watcher.handoff.cautions import Caution
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Order, Place, Placement
from watcher.home import locks, logs, runs, wishes
from watcher.home.wishes import Wish
from watcher.sessions.evidence import owner_of
from watcher.sessions.quota import limits
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")

_SETTLE = 2  # seconds after a turn's end in which a queued message, or a hook, may begin the next
_LATE = 600  # seconds after it from which the person no longer expects a handover
_UNSEEN = 86400  # seconds after which a wish for a session that is gone is forgotten


class HandedOver(Struct, frozen=True):
    placement: Placement
    cautions: tuple[Caution, ...]
    left_open: bool  # the source's process may live on, idle, since it could not be proven


class NotHandedOver(Struct, frozen=True):
    """The wish is gone, and the session is left as it is."""

    why: Literal["ended-by-person", "too-late", "target-limited", "supervised"] | Refusal


class Outcome(Struct, frozen=True):
    source: Status
    to: str
    result: HandedOver | NotHandedOver | Exception


class Handovers(Listener):
    def __init__(
        self,
        env: Mapping[str, str],
        place: Callable[[Core, Status], Place],
        tell: Callable[[Outcome, Catalog], None],
    ) -> None:
        """Both are called on a thread of the handover's own."""
        self._env, self._place, self._tell = env, place, tell
        self._threads: dict[tuple[Wish, str], threading.Thread] = {}  # by the ending that each was for

    def review(self, view: View) -> float | None:
        standing = wishes.standing(view.remembered)
        self._threads = {k: t for k, t in self._threads.items() if t.is_alive() or k[0] in standing.values()}
        if not standing or not view.leads:
            return None
        statuses = {status.key: status for status in view.statuses}
        for wish in standing.values():
            status = statuses.get(wish.session)
            if status is None and view.now - wish.made_at > _UNSEEN:
                self._once(wish, "", self._forget, wish)
            elif status and not status.active and abs(view.now - status.updated_at) >= _SETTLE:
                self._once(wish, status.mark, self._carry_out, wish, status, view)
        return 0.5

    def finish(self) -> None:
        """Wait for those under way, so that a source is not stopped with nothing started in its place."""
        for thread in list(self._threads.values()):
            thread.join()

    def _once(self, wish: Wish, mark: str, work: Callable[..., None], *args: object) -> None:
        if (wish, mark) not in self._threads:
            # Not a daemon, whatever starts it: the process must outlive the handover.
            thread = threading.Thread(target=work, args=args, name="handover", daemon=False)
            self._threads[wish, mark] = thread
            thread.start()

    def _forget(self, wish: Wish) -> None:
        with suppress(SegueError):
            wishes.cancel(wish.session)

    def _carry_out(self, wish: Wish, status: Status, view: View) -> None:
        result: HandedOver | NotHandedOver | Exception | None
        try:
            with locks.exclusively("handover"), Core(self._env) as core:
                result = self._attempt(core, wish, status, view)
        except Exception as error:
            log.warning("A handover failed: %s", logs.where(error))
            self._forget(wish)
            result = error
        if result is not None:
            self._tell(Outcome(status, wish.to, result), view.catalog)
        memory.give_back()

    def _attempt(
        self, core: Core, wish: Wish, status: Status, view: View
    ) -> HandedOver | NotHandedOver | None:
        """None where there is nothing to tell. The wish outlasts the handoff, so a crash before that loses nothing."""
        if wishes.standing(core.records.remembered()).get(wish.session) != wish:
            return None  # cancelled, or done by another watcher
        handed = core.reload_lineage().out_of(status.key)
        if core.lineage.handed_on(status) or any(h.created > wish.made_at and not h.forked for h in handed):
            wishes.cancel(wish.session)
            return None
        outcome = _obstacle(wish, status, view)
        if outcome is None and (owner := owner_of(status, core.catalog)) and owner.unknown:
            outcome = NotHandedOver(refusals.OwnerUnknown(status))
        if outcome is None:
            place = self._place(core, status)
            with place.held():
                made = core.hand_off(status, Order(to=wish.to, stop_idle=True, unchanged=True))
                if isinstance(made, Placement):
                    self._forget(wish)
                    log.info("Handed %s to %s", status.key, made.handoff.target.key)
                    core.start(made.command, place)
            if isinstance(made, refusals.MovedOn | refusals.SourceAtWork):
                return None  # another turn has begun, so the wish waits for the end of that
            if isinstance(made, Placement):
                cautions = *made.cautions, *core.register(made)
                return HandedOver(made, cautions, left_open=owner_of(status, core.catalog) is not None)
            outcome = NotHandedOver(made)
        wishes.cancel(wish.session)
        return outcome


def _obstacle(wish: Wish, status: Status, view: View) -> NotHandedOver | None:
    if status.reason == "cancelled" or (status.reason == "killed" and status.glance.orderly_exit):
        return NotHandedOver("ended-by-person")
    if status.reason == "usage-limit" and runs.is_supervised(status):
        return NotHandedOver("supervised")
    if view.now - max(wish.made_at, status.updated_at) > _LATE:
        return NotHandedOver("too-late")
    if wish.to in limits(view.statuses, view.now):
        return NotHandedOver("target-limited")
    if status.may_wake and not status.stoppable:
        return NotHandedOver(refusals.CannotStop(status))
    return None
