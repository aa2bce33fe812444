"""Whether an agent would stop to ask about trusting a folder. Finding out may read the project, so it is done aside."""

import logging
import threading
import time
from collections.abc import Callable

from watcher.handoff.permissions import would_ask_trust
from watcher.home import logs
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")

_KEPT = 120  # seconds before an answer is looked up again
_UNWANTED = 3600  # and before one that nobody asks for is dropped


class TrustAnswers:
    def __init__(self, changed: Callable[[], None]) -> None:
        """`changed` is called on another thread, when an answer that was given has proved wrong."""
        self._changed = changed
        self._lock = threading.Lock()
        self._answers: dict[tuple[str, str], tuple[float, bool]] = {}  # by label and folder
        self._queued: dict[
            str, list[str]
        ] = {}  # by folder; each has a thread, so a dead mount holds up no other

    def would_ask(self, catalog: Catalog, label: str, cwd: str) -> bool:
        """Never waits. It gives the last answer, or False until there is one."""
        with self._lock:
            at, answer = self._answers.get((label, cwd), (None, False))
            if (at is None or time.monotonic() - at > _KEPT) and label not in self._queued.get(cwd, ()):
                if cwd not in self._queued:
                    threading.Thread(
                        target=self._look, args=(catalog, cwd), name="trust", daemon=True
                    ).start()
                self._queued.setdefault(cwd, []).append(label)
            return answer

    def _look(self, catalog: Catalog, cwd: str) -> None:
        news = False
        while True:
            with self._lock:
                now = time.monotonic()
                if not self._queued[cwd]:
                    del self._queued[cwd]
                    self._answers = {k: a for k, a in self._answers.items() if now - a[0] < _UNWANTED}
                    break
                label = self._queued[cwd][0]
            try:
                answer = would_ask_trust(catalog, catalog.store(label), cwd)
            except Exception as error:  # it only adds to a label
                log.warning("Cannot tell whether %s trusts a folder: %s", label, logs.where(error))
                answer = False
            with self._lock:
                news |= answer != self._answers.get((label, cwd), (0, False))[1]
                self._answers[label, cwd] = now, answer
                self._queued[cwd].pop(0)
        if news:
            self._changed()
