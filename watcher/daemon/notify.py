"""Sending events to the person's own program, phone or chat. Nothing is sent unless the settings name one."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from converters.errors import SegueError
from converters.support import programs
from watcher.daemon.listener import View
from watcher.home import logs
from watcher.home.journal import Entry
from watcher.settings.catalog import Catalog
from watcher.settings.mutes import Mutes
from watcher.settings.text import words

log = logging.getLogger("segue")

_SENT = ("interrupted", "handoff", "resumed", "reset", "waiting", "finished", "gave-up")
_PATIENCE = 30  # seconds for the person's program
_MOST_WAITING = 200

Event = dict[str, Any]


class Notify:
    """Each way of sending has a thread of its own, so a slow one delays nothing."""

    def __init__(self, describe: Callable[[Entry, Catalog], str]) -> None:
        self._describe = describe
        self._queues: dict[str, queue.Queue[Callable[[], None]]] = {}

    def __call__(self, entries: Sequence[Entry], view: View) -> None:
        catalog, wanted = view.catalog, view.catalog.settings.notify
        mutes = Mutes(catalog, view.remembered)
        if not view.leads or mutes.paused(view.now):
            return
        events = [
            entry.as_json(self._describe(entry, catalog), with_title=wanted.titles)
            for entry in entries
            if entry.kind in _SENT and not mutes.ignores(entry)
        ]
        for event in events if wanted.command else ():
            self._later("command", partial(run_command, catalog, event))
        for number, url in enumerate(wanted.urls if events else (), 1):
            self._later(f"URL {number}", partial(send_to_url, url, events))

    def _later(self, way: str, send: Callable[[], None]) -> None:
        if way not in self._queues:
            self._queues[way] = queue.Queue(_MOST_WAITING)
            threading.Thread(target=self._work, args=(way,), name="notify", daemon=True).start()
        try:
            self._queues[way].put_nowait(send)
        except queue.Full:
            log.warning("Notifying by %s: too many are waiting, so one was dropped.", way)

    def _work(self, way: str) -> None:
        while True:
            send = self._queues[way].get()
            try:
                send()
            except Exception as error:  # the next may get through
                log.warning(
                    "Notifying by %s: %s", way, error if isinstance(error, SegueError) else logs.where(error)
                )


def tests(catalog: Catalog) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each way of sending, and a function that sends it a test."""
    blank = Entry(kind="finished", at=time.time(), task="", session="", mark="")
    event = blank.as_json("This is a test from Segue.", with_title=False) | {"event": "test"}
    if catalog.settings.notify.command:
        yield "the command", partial(run_command, catalog, event)
    for number, url in enumerate(catalog.settings.notify.urls, 1):
        yield f"URL {number}", partial(send_to_url, url, [event])


def run_command(catalog: Catalog, event: Event) -> None:
    """No error repeats any word of it: even the first could hold a token."""
    import subprocess

    program, *arguments = words(catalog.settings.notify.command)
    found = programs.which(catalog.expanded(program), catalog.env)
    if found is None:
        raise SegueError("Its program is not on the PATH.", "Check notify.command in the settings.")
    try:
        status = subprocess.run(
            [found, *arguments],
            input=msgspec.json.encode(event) + b"\n",
            env=dict(catalog.env),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_PATIENCE,
            check=False,
            **programs.DETACHED,
        ).returncode
    except subprocess.TimeoutExpired:
        raise SegueError(f"It did not end within {_PATIENCE} seconds.", "Check it by hand.") from None
    except OSError as error:
        raise SegueError(f"Cannot start it: {error.strerror}.", "Check it by hand.") from error
    if status:
        raise SegueError(f"It ended with status {status}.", "Check it by hand.")


def send_to_url(url: str, events: Sequence[Event]) -> None:
    """Events that come together make one message. No error repeats the URL, which holds a token."""
    try:
        import apprise
    except ImportError:
        raise SegueError(
            "notify.urls needs Apprise.", 'Install Segue with its extra: pipx install ".[notify]"'
        ) from None
    logging.getLogger("apprise").disabled = True
    sender = apprise.Apprise()
    if not sender.add(url):
        raise SegueError("Apprise does not know this kind of URL.", "Check notify.urls in the settings.")
    lines = [
        f"{event['message']} “{event['title']}”" if event["title"] else event["message"] for event in events
    ]
    if not sender.notify(title="Segue", body="\n".join(lines), body_format=apprise.NotifyFormat.TEXT):
        raise SegueError("The service did not take the message.", "Check its URL and the network.")
