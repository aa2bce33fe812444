"""What every running Segue does besides showing things, with or without a desktop."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from tray.desktop.awake import Hold
from tray.words import events
from watcher.daemon.answering import Answering
from watcher.daemon.autopilot import Autopilot
from watcher.daemon.environments import Environments
from watcher.daemon.events import Events, Subscriber
from watcher.daemon.listener import Listener, View
from watcher.daemon.notify import Notify
from watcher.daemon.turn_ends import TurnEnds
from watcher.export.listener import Exporter
from watcher.home.journal import Entry
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from watcher.core import Core
    from watcher.handoff.steps import Host
    from watcher.sessions.state import Status
    from watcher.tasks.engine import Told


class _Awake(Listener):
    def __init__(self, autopilot: Autopilot) -> None:
        self._autopilot, self._hold = autopilot, Hold()

    def review(self, view: View) -> None:
        self._hold.set(wanted=view.catalog.settings.auto.keep_awake and self._autopilot.has_work(view))

    def finish(self) -> None:
        self._hold.set(wanted=False)


def standard(
    env: Mapping[str, str],
    show: Subscriber,
    tell_of_turn_end: "Callable[[Told, Catalog], None]",
    warn_of_export: Callable[[str], None],
) -> list[Listener]:
    """`show` is given each new entry of the journal."""
    autopilot = Autopilot(env, _unattended)
    return [
        Events(show, _count_down_in_tmux, Notify(events.sentence)),
        Environments(),
        autopilot,
        _Awake(autopilot),
        TurnEnds(env, _terminal, tell_of_turn_end),
        Exporter(warn_of_export),
        Answering(_answer),
    ]


def _answer(core: "Core", question: list[str]) -> bytes:
    from tray.cli.answers import answer

    return answer(core, question)


def _count_down_in_tmux(entries: Sequence[Entry], view: View) -> None:
    for entry in entries:
        if view.leads and entry.kind == "countdown" and (left := (entry.until or 0) - view.now) > 0:
            from watcher.sessions import evidence, terminal

            for status in (one for one in view.statuses if one.key == entry.session):
                if owner := evidence.owner_of(status, view.catalog):
                    text = f"Segue: {events.countdown(view.catalog.name(status.label), left)}"
                    terminal.show(terminal.of(owner.pid), view.catalog.env, text, left)


def _terminal(core: "Core", source: "Status", _task: str) -> "Host":
    from tray.next_terminal import NextTerminal

    return NextTerminal(core, source)


def _unattended(core: "Core", source: "Status", task: str) -> "Host":
    from tray.next_terminal import for_autopilot

    return for_autopilot(core, source, task)
