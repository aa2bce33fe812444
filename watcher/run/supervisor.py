"""`segue run` as a driver of the engine: it watches one child, and is the host of the next."""

import os
import signal
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.launching import reporting
from converters.errors import SegueError
from watcher.core import Core
from watcher.handoff import conversations, outcome, refusals
from watcher.handoff.plan import has_moved_on
from watcher.handoff.steps import Command, Placement
from watcher.handoff.undo import undo
from watcher.home import journal, launches, runs
from watcher.run import turns
from watcher.run.first import Asked, First
from watcher.run.front import Event, Front, Process
from watcher.run.own_session import OwnSession, agents_processes
from watcher.sessions.state import Status
from watcher.settings import settings_file, standing_order
from watcher.settings.catalog import Catalog
from watcher.tasks import engine, policy
from watcher.tasks.engine import Told

_TICK = 0.5  # seconds
_IDLE_SHARE = 50  # a look at the store is followed by this many times its length of rest
_LONGEST_REST = 5
_BY_THE_PERSON = (0, 130, -signal.SIGINT)
_REPEATED = ("interrupted", "deferred")  # the engine tells these at each step
_UNSURE = "Segue could not tell which session was this agent's, so it did nothing."


class _Turn(Struct):
    """One process's time with the task."""

    label: str
    process: Process
    own: OwnSession
    argv: tuple[str, ...]
    source: Status | None = None  # the ending that it was started for, until it writes to its session
    status: Status | None = None
    unreadable: str = ""  # why the last look failed
    awaited: bool = False  # Segue set it to work, and has not yet seen that finish
    closed: bool = False  # by Segue
    left: tuple[str, float] = ("", 0)  # an ending that the engine has seen, and when it is to look again


class _CancelledError(Exception):
    """The person, or whatever started the run, has asked it to end."""


class _TakenUpError(Exception):
    """Somebody else has gone on with the task."""


class Supervisor:
    """The engine's `Driver`, its `Host`, and the `Child` of its context."""

    def __init__(self, catalog: Catalog, asked: Asked, front: Front, folder: Path) -> None:
        self._catalog, self._front, self._folder, self.headless = catalog, front, folder, asked.headless
        self._asked = asked
        auto = catalog.settings.auto
        self._follows_order = asked.then is None and bool(auto.to) and standing_order.is_on(auto)
        self._turns: list[_Turn] = []
        self._told: dict[object, Told] = {}  # in order, each once
        self._claimed: runs.Claim | None = None
        self._denied: list[str] = []

    @property
    def _policy(self) -> policy.Policy:
        """Afresh each time, since the standing order may end by itself."""
        asked, order = self._asked, self._catalog.settings.auto
        return policy.of_run(order, asked.agent, asked.then, asked.allow, headless=asked.headless)

    @property
    def _turn(self) -> _Turn:
        return self._turns[-1]

    @property
    def _last_told(self) -> Told | None:
        return next(reversed(self._told.values()), None)

    def run(self, first: First, process: Process) -> int:
        """Returns the exit status, negative for a signal."""
        self._begin(first.store.label, process, first.argv, first.session, os.getcwd())  # noqa: PTH109
        try:
            while self._see_through(self._turn):
                pass
            return self._conclude(self._turn)
        except _CancelledError:
            self._give_up(
                "cancelled",
                "The autopilot was switched off." if self._is_switched_off() else "The run was told to end.",
            )
            return 130
        except (SegueError, _TakenUpError) as error:
            self._give_up("error" if isinstance(error, SegueError) else "refused", str(error))
            return 1

    def _begin(
        self,
        label: str,
        process: Process,
        argv: tuple[str, ...],
        session: str | None,
        cwd: str,
        source: Status | None = None,
    ) -> None:
        store = self._catalog.store(label)
        own = OwnSession(self._catalog, store, process.pid, session, cwd, self._folder, process.started)
        self._turns.append(_Turn(label, process, own, argv, source, awaited=source is not None))

    def _see_through(self, turn: _Turn) -> bool:
        """Returns once the agent has ended: with whether another has been started."""
        next_look = 0.0
        while (code := turn.process.wait(_TICK)) is None:
            turn.own.watch_rivals()
            if time.monotonic() >= next_look and not self._front.told_to_end:
                spent = time.process_time()
                self._look(turn)
                next_look = (
                    time.monotonic() + min((time.process_time() - spent) * _IDLE_SHARE, _LONGEST_REST) - _TICK
                )
                self._step_while_open(turn)
            if turn is not self._turn:
                return True
        self._look(turn)
        ending = self._ending(turn)
        if not (ending and turn.closed):
            has_seen = turn.status is not None and turn.status.mark == turn.left[0]
            if (
                not ending
                or self._front.told_to_end
                or (not self.headless and (code in _BY_THE_PERSON or has_seen))
            ):
                return False
        if self._is_switched_off() and not turn.closed:
            return False
        waited = False
        while (wait := engine.step(ending, self._policy, self)) is not None and turn is self._turn:
            waited = True
            if not self._stays_stopped(ending, wait):
                break
        if turn is self._turn and (turn.closed or waited) and not self._has_given_up():
            raise _TakenUpError(self._front.problem(refusals.MovedOn(ending)))
        return turn is not self._turn

    def _is_switched_off(self) -> bool:
        return self._follows_order and not settings_file.load(remember=False)[0].auto.enabled

    def _ending(self, turn: _Turn) -> Status | None:
        """What the engine is to look at: an interruption, or the one that this agent has yet to take up."""
        if turn.status:
            is_silent = turn.awaited and policy.is_silent(turn.status, time.time())
            return turn.status if turn.closed or is_silent or turn.status.state == "interrupted" else None
        return None if turn.unreadable else turn.source

    def _step_while_open(self, turn: _Turn) -> None:
        """Nothing that goes wrong here ends an agent that the person has."""
        ending = self._ending(turn)
        if (
            not ending
            or not (turn.own.sure or turn.source)
            or (ending.mark == turn.left[0] and time.time() < turn.left[1])
        ):
            return
        try:
            wait = None if self._is_switched_off() else engine.step(ending, self._policy, self)
        except SegueError as error:
            self._give_up("error", str(error))
            wait = None
        if turn.process.wait(0) is None:
            turn.left = ending.mark, float("inf") if wait is None else time.time() + wait
            if self.headless and self._has_given_up():  # nobody would ever close it
                self.end()

    def _stays_stopped(self, ending: Status, seconds: float) -> bool:
        """Waits, with no agent running. The person may take the session up in another terminal meanwhile."""
        with self.core() as core:
            before = core.again(ending)
        if before.state == "interrupted" and not self._front.count_down(
            time.time() + seconds, self._is_switched_off
        ):
            raise _CancelledError
        with self.core() as core:
            return before.state == "interrupted" and not has_moved_on(before, core.again(ending))

    def _look(self, turn: _Turn) -> None:
        try:
            status = turn.own.look(alive=turn.process.wait(0) is None)
        except Exception as error:  # a bad file or a plug-in's fault must not cost the person their agent
            turn.status, turn.unreadable = None, str(error) or repr(error)
            return
        turn.unreadable = ""
        self._claim(*([status.key] if status else ()))
        unchanged = status and turn.source and status.mark == turn.source.mark
        if status is None or status.state == "ready" or unchanged or not turn.own.is_news(status):
            turn.status = None
            return
        turn.status, turn.source = status, None
        if status.state == "finished" and not self.headless:
            # The journal is not told of each turn that the person asked for and is watching.
            (self._record if turn.awaited else self._front.tell)(
                Event(kind="finished", label=turn.label, status=status)
            )
            turn.awaited = False

    def _claim(self, *more: str) -> None:
        """So that a standing order leaves them alone. What the engine has taken up stays claimed."""
        turn, told, asked = self._turn, self._told.values(), self._asked
        placed = (one.result.ref.key for one in told if isinstance(one.result, Placement) and one.result.ref)
        keys = {
            *more,
            *placed,
            *(one.source.key for one in told),
            *(f"{turn.label}:{one}" for one in turn.own.ids),
        }
        how = {"first": asked.agent, "then": asked.then, "allow": asked.allow, "headless": asked.headless}
        wanted = replace(runs.Claim(sessions=frozenset(keys), pids=frozenset(turn.own.pids)), **how)
        if wanted != self._claimed:
            with suppress(SegueError):  # the handoff's own lock and record still keep a second agent off
                runs.claim(self._folder, wanted)
                self._claimed = wanted

    def _has_given_up(self) -> bool:
        return self._last_told is not None and self._last_told.entry.kind == "gave-up"

    def _conclude(self, turn: _Turn) -> int:
        code, status, name = turn.process.wait(None) or 0, turn.status, self._catalog.name(turn.label)
        if self._has_given_up() and (self.headless or turn.closed or not turn.left[0]):
            return 1
        if not self.headless:
            if turn.own.doubted:
                self._front.tell(Event(kind="gave-up", label=turn.label, reason="unsure", detail=_UNSURE))
            return code
        if status and status.state == "finished":
            done = turns.since(turn.process.started, status, self._catalog.agent(turn.label), whole=True)
            if done.model_replied:
                with self.core() as core:
                    answer = conversations.masked(core, status, done.answer)
                denied = (*self._denied, *done.denied)
                self._record(
                    Event(kind="finished", label=turn.label, status=status, answer=answer, denied=denied)
                )
                return 0
        if self._front.told_to_end:
            raise _CancelledError
        if turn.unreadable:
            self._give_up("unsure", f"Segue cannot read {name}'s session. {turn.unreadable}")
        elif status is None:
            self._give_up(
                "unsure", f"{name} ended with status {code}, and Segue found no turn of it in the store."
            )
        else:
            self._give_up(status.reason or "unfinished", f"{name} ended before it had finished the task.")
        return 1

    def _denied_so_far(self) -> tuple[str, ...]:
        turn = self._turn
        if self.headless and turn.status:
            with suppress(SegueError):
                return (
                    *self._denied,
                    *turns.since(turn.process.started, turn.status, self._catalog.agent(turn.label)).denied,
                )
        return tuple(self._denied)

    def _give_up(self, reason: str, detail: str) -> None:
        turn = self._turn
        turn.awaited = False
        event = Event(
            kind="gave-up", label=turn.label, status=turn.status or turn.source, reason=reason, detail=detail
        )
        self._record(replace(event, denied=self._denied_so_far()))

    def _record(self, event: Event) -> None:
        self._front.tell(event)
        if event.status and event.kind != "started":
            with suppress(SegueError), self.core() as core:
                entry = journal.about(
                    event.status, event.kind, core.lineage.task(event.status.key), time.time()
                )
                doubt = outcome.at_turn_end(core, event.status)
                journal.add(
                    replace(entry, reason=event.reason or doubt, detail=event.detail, unattended=True)
                )

    # As the driver

    def core(self) -> Core:
        core = Core(self._catalog.env)
        core.child = self
        return core

    def host(self, _core: Core, _source: Status, _task: str, /) -> "Supervisor":
        return self

    def still_wants(self, source: Status, /) -> bool:
        turn = self._turn
        if self._is_switched_off():
            return False
        if turn.process.wait(0) is None and not self._front.told_to_end:
            self._look(turn)  # the person may have gone on to another session
            return turn.own.sure and turn.status is not None and turn.status.key == source.key
        return not self._front.told_to_end

    def tell(self, told: Told, /) -> None:
        entry = told.entry
        name = entry.kind, entry.mark, entry.to, entry.until if entry.kind in _REPEATED else entry.at
        if entry.kind in journal.INNER or name in self._told:
            return
        self._told[name] = told
        self._claim()
        self._turn.awaited = entry.kind != "gave-up"
        self._front.tell(Event.of(told, self._denied_so_far() if entry.kind == "gave-up" else ()))

    # As the host

    def held(self) -> nullcontext[None]:
        return nullcontext()

    def start(self, command: Command) -> None:
        """The engine has just told which session that opens."""
        told = self._last_told
        assert told
        label, placement = told.entry.to, told.result if isinstance(told.result, Placement) else None
        if self._front.told_to_end:  # while the source was being stopped
            if placement:
                launches.withdraw(placement.handoff.id)
                with self.core() as core:
                    undo(core, placement.handoff.id, by_person=False)
            raise _CancelledError
        self._denied = list(self._denied_so_far())
        notes = reporting(self._catalog.agent(label), self._catalog.store(label), command.cwd, self._folder)
        process = self._front.start(command.argv, command.cwd, command.env | notes)
        if command.name:
            launches.running(launches.file_of(command.name), process.pid)
        ref = placement.ref if placement else told.source.ref
        self._begin(label, process, command.argv, ref.id if ref else None, command.cwd, told.source)

    # As the child

    @property
    def pid(self) -> int:
        return self._turn.process.pid

    def look(self, status: Status) -> Status | None:
        """An agent that has not yet taken its session up knows less of the ending than the one that met it."""
        for turn in reversed(self._turns):
            if turn.label == status.label and status.ref.id in turn.own.ids and not turn.source:
                return turn.own.again(status, alive=turn.process.wait(0) is None)
        return None

    def argv_of(self, status: Status) -> tuple[str, ...]:
        own = (
            turn
            for turn in reversed(self._turns)
            if turn.label == status.label and status.ref.id in turn.own.ids
        )
        return next((turn.argv for turn in own), ())

    def end(self, *, killed: bool = False) -> None:
        turn = self._turn
        if killed or turn.process.wait(0) is None:
            turn.closed = True
            turn.process.end(agents_processes(turn.process.pid))
