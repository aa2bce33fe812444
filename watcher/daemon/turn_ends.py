"""Carrying out a wish to hand a session off when its turn ends: once, and never in the middle of a turn."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.daemon import memory
from watcher.daemon.driver import Hosts, Watching
from watcher.daemon.listener import Listener, View
from watcher.home import journal, locks, logs, wishes
from watcher.home.records import Records
from watcher.home.wishes import Wish
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from watcher.tasks.engine import Told

log = logging.getLogger("segue")

_SETTLE = 2  # seconds after a turn's end in which a queued message, or a hook, may begin the next
_UNSEEN = 86400  # seconds after which a wish for a session that is gone is forgotten


class TurnEnds(Listener):
    def __init__(self, env: Mapping[str, str], hosts: Hosts, tell: "Callable[[Told, Catalog], None]") -> None:
        """`tell` gets each handoff that was started or has failed, on a thread of its own."""
        self._env, self._hosts, self._tell = env, hosts, tell
        self._threads: dict[tuple[Wish, str], threading.Thread] = {}  # by the ending that each was for
        self._again: dict[tuple[Wish, str], float] = {}  # when to try once more

    def review(self, view: View) -> float | None:
        standing = wishes.standing(view.remembered)
        self._threads = {k: t for k, t in self._threads.items() if t.is_alive() or k[0] in standing.values()}
        for key in [key for key, due in list(self._again.items()) if due <= view.now]:
            del self._again[key]
            self._threads.pop(key, None)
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
            # Not a daemon, whatever starts it: the process must outlive the handoff.
            thread = threading.Thread(target=work, args=args, name="turn-end", daemon=False)
            self._threads[wish, mark] = thread
            thread.start()

    def _forget(self, wish: Wish) -> None:
        with suppress(SegueError):
            wishes.cancel(wish.session)

    def _is_standing(self, wish: Wish) -> bool:
        return wishes.standing(Records().remembered()).get(wish.session) == wish

    def _carry_out(self, wish: Wish, status: Status, view: View) -> None:
        """The wish outlasts the launch, so a crash before that loses nothing."""
        from watcher.tasks import engine, policy

        told: list[Told] = []
        driver = Watching(self._env, view, self._hosts, lambda _: self._is_standing(wish), told.append)
        try:
            with locks.exclusively("turn-end"):
                wait = engine.step(status, policy.of_wish(wish), driver) if self._is_standing(wish) else 0
                if wait is None:
                    wishes.cancel(wish.session)
                else:
                    self._again[wish, status.mark] = view.now + wait
        except Exception as error:
            log.warning("A handoff at a turn's end failed: %s", logs.where(error))
            self._forget(wish)
            entry = replace(journal.about(status, "failed", status.key, time.time()), to=wish.to)
            told.append(engine.Told(entry, status, error))
        for one in told:
            if one.entry.kind in ("launched", "failed", "gave-up"):
                self._tell(replace(one, entry=replace(one.entry, to=wish.to)), view.catalog)
        memory.give_back()
