"""The one facade. The command line, the tray, the daemon and the Python API all act through it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff.context import Context
from watcher.sessions import evidence, listing
from watcher.sessions.listing import Filter
from watcher.sessions.state import Status

if TYPE_CHECKING:
    from converters.agents.contract import Owner
    from converters.bundles.records import Bundle
    from converters.edits.disk import Checked
    from converters.ir import Session
    from watcher.handoff.cautions import Caution
    from watcher.handoff.refusals import Refusal
    from watcher.handoff.report import TaskReport
    from watcher.handoff.steps import Command, Launcher, Order, Placement, Plan
    from watcher.handoff.unpacking import Unpacking
    from watcher.home.records import Handoff
    from watcher.hooks.connections import Connection, Removal
    from watcher.search.finding import Progress, Search
    from watcher.sessions.accounts import Account

T = TypeVar("T")


class Core(Context):
    """A context manager, for one action on one thread. Each method imports what only it needs."""

    def __enter__(self) -> Self:
        if not self.read_only and self.lineage.pending:
            self.reconcile()
        return self

    def __exit__(
        self, _kind: type | None, _error: BaseException | None, _trace: TracebackType | None
    ) -> None:
        self.index.close()

    def reconcile(self) -> None:
        """Finish or clear away what a killed Segue was placing. One that is alive is left to it."""
        from watcher.handoff import recording
        from watcher.home import locks

        try:
            with locks.exclusively("handoff", seconds=0):
                recording.reconcile(self, wait=False)
        except locks.BusyError:
            return
        except SegueError as error:
            self.warn(str(error))

    def find(
        self, given: str, *, moving_to: str | None = None, agrees: Callable[[Status], bool] | None = None
    ) -> Status:
        """The options bear only on what `last` means: see `find_last`."""
        if given != "last":
            from watcher.sessions import lookup

            return lookup.find(given, self.catalog)
        from watcher.sessions.last import find_last

        return find_last(self.catalog, self.index, moving_to, agrees)

    def again(self, status: Status) -> Status:
        return evidence.look_again(status, self.catalog)

    def owner(self, status: Status) -> "Owner | None":
        return evidence.owner_of(status, self.catalog)

    def sessions(self, wanted: Filter, *, by_task: bool = False) -> list[Status]:
        """Interrupted ones first, then the newest. With `by_task`, a chain of handoffs is its newest session."""
        statuses, problems = listing.matching(self.catalog, self.index, wanted)
        self.warnings += problems
        if self.lineage.pending:
            statuses = [status for status in statuses if not self.lineage.being_placed(status)]
        if by_task:
            statuses = self.lineage.one_for_each_task(statuses)
        return statuses[: wanted.most]

    @contextmanager
    def searching(self, progress: "Progress | None" = None) -> "Iterator[Search]":
        """Over every session as it is now."""
        from watcher.home import paths
        from watcher.search.finding import Search

        path = None if self.read_only else paths.search_file()
        tasks = {h.target.key: self.lineage.task(h.target.key) for h in self.lineage.handoffs}
        with closing(Search(self.catalog, self.index, path, tasks, self.warn)) as search:
            search.refresh(progress)
            yield search

    def accounts(self) -> "list[Account]":
        from watcher.sessions.accounts import accounts

        found = accounts(self.catalog, self.mutes(), self.recent, time.time())
        for label, problem in self.catalog.failures.items():
            self.warn(f"Cannot read the sessions of {label}: {problem}")
        return found

    def stopped_by_limits(self) -> list[list[Status]]:
        from watcher.handoff.together import stopped_by_limits

        return stopped_by_limits(self.recent, self.lineage, self.mutes(), time.time())

    def report(self, since: float) -> "list[TaskReport]":
        from watcher.handoff.report import report

        return report(
            self, self.sessions(Filter(everything=True, since=since), by_task=True), since, time.time()
        )

    def passed_over(self, label: str) -> str:
        """Why the standing order could give this agent no work in any project; empty if it could."""
        from converters.support import programs
        from watcher.handoff import permissions
        from watcher.handoff.steps import Order

        store = next((store for store in self.catalog.stores() if store.label == label), None)
        if store is None or not programs.installed(store):
            return "It is not installed."
        if self.catalog.agent(label).is_source_only(store):
            return "Segue can only read its sessions."
        order = Order(unattended=True, allow=self.settings.auto.allow)
        return permissions.obstacle_anywhere(self.catalog, permissions.opening(store, ".", order))

    def propose_order(self, to: tuple[str, ...] | None, *, at_reset: bool | None) -> None:
        """Change the standing order for this action only, to say what it would do."""
        from watcher.settings.standing_order import amended

        order = amended(self.settings.auto, to, at_reset=at_reset)
        self.settings = self.catalog.settings = replace(self.settings, auto=order)

    def as_json(self, status: Status) -> dict[str, Any]:
        return status.as_json(self.lineage.handed_to(status.key), self.lineage.handed_from(status.key))

    def read(self, status: Status, *, whole: bool = False) -> "Session":
        """Unmasked. With `whole`, joined to the sessions that it was handed on from."""
        from watcher.handoff import conversations

        return conversations.read(self, status, whole=whole)

    def masked(self, status: Status, value: T, wish: bool | None = None) -> T:
        from watcher.handoff import conversations

        return conversations.masked(self, status, value, wish)

    def edits(self, status: Status) -> "list[Checked]":
        from watcher.handoff import conversations

        return conversations.edits(self, status)

    def latest(self, status: Status) -> Status:
        from watcher.handoff import tasks

        return tasks.latest(self, status)

    def plan(self, source: Status, order: "Order") -> "Plan | Refusal":
        from watcher.handoff import tasks
        from watcher.handoff.plan import plan

        tasks.follow_moves(self)
        return plan(self, tasks.continued(self, source), order)

    def apply(self, plan: "Plan") -> "Placement | Refusal":
        from watcher.handoff.apply import apply

        return apply(self, plan)

    def hand_off(self, source: Status, order: "Order") -> "Placement | Refusal":
        """Both steps, for a caller with nobody to ask between them."""
        from watcher.handoff.steps import Plan

        planned = self.plan(source, order)
        return self.apply(planned) if isinstance(planned, Plan) else planned

    def reopening(self, shown: Status, order: "Order | None" = None) -> "Command | Refusal":
        """Of the order, only how to open the target and whether to stop the source count."""
        from watcher.handoff import commands
        from watcher.handoff.steps import Order

        return commands.reopening(self, shown, order or Order())

    def start(self, command: "Command", launcher: "Launcher") -> None:
        from watcher.handoff import commands

        commands.start(command, launcher)

    def abandon(self, command: "Command") -> None:
        from watcher.handoff import commands

        commands.abandon(command)

    def register(self, placement: "Placement") -> "list[Caution]":
        from watcher.handoff import commands

        return commands.register(placement)

    def stop(self, status: Status) -> bool:
        from watcher.handoff.stop import stop

        return stop(self, self.again(status))

    def undo(self, handoff_id: str | None = None, *, by_person: bool = True) -> "Handoff":
        from watcher.handoff.undo import undo

        return undo(self, handoff_id, by_person=by_person)

    def pack(self, status: Status, *, mask: bool | None, work: bool) -> "Bundle":
        from watcher.handoff.packing import pack

        return pack(self, status, mask=mask, work=work)

    def plan_unpacking(self, bundle: "Bundle", order: "Order", *, apply: bool) -> "Unpacking | Refusal":
        from watcher.handoff.unpacking import plan_unpacking

        return plan_unpacking(self, bundle, order, apply=apply)

    def connections(self, names: Sequence[str] = ()) -> "list[Connection]":
        """Of the named agents' accounts; with no name, of all that can be connected."""
        from watcher.hooks import connections

        if not names:
            return connections.available(self.catalog)
        stores = connections.chosen_stores(self.catalog, names)
        return [connections.connection(self.catalog.agent(store.agent), store) for store in stores]

    def connect(self, label: str) -> "Connection":
        from watcher.hooks import connections

        return connections.connect(self.catalog.agent(label), self.catalog.store(label))

    def disconnect(self, label: str) -> "Removal":
        from watcher.hooks import connections

        return connections.disconnect(self.catalog.agent(label), self.catalog.store(label))
