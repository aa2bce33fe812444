"""The threads behind the tray and the notifications."""

import asyncio
import logging
import threading
from collections.abc import Callable
from functools import cache

from watcher.home import logs

Action = Callable[[], object]

_log = logging.getLogger("segue")
_starting = threading.Lock()


def shared_loop() -> asyncio.AbstractEventLoop:
    """The process's one event loop. It sets no timers, so it sleeps until it is spoken to."""
    with _starting:
        return _start_loop()


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="desktop", daemon=True).start()
    return loop


def start_action(action: Action) -> None:
    """Run an action on a thread of its own, which the process waits for before it exits."""

    def guarded() -> None:
        try:
            action()
        except Exception as error:
            _log.error("An action failed: %s", logs.where(error))

    threading.Thread(target=guarded, name="action", daemon=False).start()


def wait_for_actions() -> None:
    """For a process that is replaced, and so never exits."""
    for thread in threading.enumerate():
        if thread.name == "action":
            thread.join()
