"""Watching a run's agent, and going on in the next when it is cut off."""

import os
import signal
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from converters.agents.launching import reporting
from converters.errors import SegueError
from watcher.core import Core
from watcher.handoff import commands, stop
from watcher.handoff.steps import Order
from watcher.home import journal, launches
from watcher.run import turns
from watcher.run.first import First, Wish
from watcher.run.front import Event, Front, Process
from watcher.run.handoffs import GiveUpError, Move, Mover
from watcher.run.next_agent import Step
from watcher.run.own_session import OwnSession, agents_processes
from watcher.run.progress import Progress
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.catalog import Catalog

_TICK = 0.5  # seconds
_IDLE_SHARE = 50  # a look at the store is followed by this many times its length of rest
_LONGEST_REST = 5
_TO_START = 120  # seconds for a target to take up its prompt; OpenCode alone can need 80
_TO_WAKE = 180  # seconds after its reset for an agent that goes on by itself
_BY_THE_PERSON = (0, 130, -signal.SIGINT)
_UNSURE = "Segue could not tell which session was this agent's, so it did nothing."


class _Turn(Struct):
    """One process's time with the task."""

    label: str
    process: Process
    own: OwnSession
    move: Move | None = None  # None for the first
    status: Status | None = None
    unreadable: str = ""  # why the last look failed
    began: bool = False  # it has written to its session
    counted_to: float = 0  # the time up to which its messages have been counted
    awaited: bool = False  # Segue set it to work, and has not yet seen that finish
    taken_up: str = ""  # the last ending that has been counted and told
    # An ending that is not acted on, and the time at which to think again.
    left: tuple[str, float] = ("", 0)


class Supervisor:
    def __init__(self, catalog: Catalog, wish: Wish, front: Front, folder: Path) -> None:
        self._catalog, self._wish, self._front, self._folder = catalog, wish, front, folder
        self._env: Mapping[str, str] = catalog.env
        self._rules = rules = catalog.settings.auto
        self._progress = Progress(self._env, front, folder)
        named = (*(rules.to if wish.then is None else wish.then), wish.agent)
        agents = list(dict.fromkeys(map(self._label, named)))
        order = Order(unattended=True, allow=wish.allow or rules.allow, headless=wish.headless)
        self._mover = Mover(self._env, front, self._progress, agents, order, rules)

    def run(self, first: First, process: Process) -> int:
        """Returns the exit status, negative for a signal."""
        turn = self._turn(first.store.label, process, first.session, os.getcwd())  # noqa: PTH109
        while True:
            try:
                move = self._see_through(turn)
                if move is None:
                    return self._conclude(turn)
                turn = self._start(move)
            except GiveUpError as error:
                self._give_up(turn, error.reason, error.detail)
                return 130 if error.reason == "cancelled" else 1
            except SegueError as error:
                self._give_up(turn, "error", str(error))
                return 1

    def _label(self, given: str) -> str:
        with suppress(SegueError):  # it is passed over when its turn comes, with the reason
            return self._catalog.store(given).label
        return given

    def _turn(self, label: str, process: Process, session: str | None, cwd: str) -> _Turn:
        store = self._catalog.store(label)
        own = OwnSession(self._catalog, store, process.pid, session, cwd, self._folder, process.started)
        return _Turn(label, process, own, counted_to=process.started, awaited=self._wish.headless)

    def _start(self, move: Move) -> _Turn:
        while True:
            if self._front.told_to_end:  # while the session was being placed
                self._mover.take_back(move)
                raise GiveUpError("cancelled", "The run was told to end.")
            command, store = move.command, self._catalog.store(move.label)
            env = command.env | reporting(self._catalog.agent(move.label), store, command.cwd, self._folder)
            try:
                process = self._front.start(command.argv, command.cwd, env)
                break
            except SegueError as error:
                move = self._mover.instead_of(move, error.problem)
        if command.name:
            launches.running(launches.file_of(command.name), process.pid)
        if move.placement:  # it may take a second, and only the target's picker needs it
            threading.Thread(target=commands.register, args=(move.placement,), daemon=True).start()
        turn = self._turn(move.label, process, move.session, command.cwd)
        turn.move, turn.awaited = move, True
        return turn

    def _see_through(self, turn: _Turn) -> Move | None:
        """Returns once the agent has ended, or been ended: with the next, if the task goes on."""
        next_look = 0.0
        while (code := turn.process.wait(_TICK)) is None:
            turn.own.watch_rivals()
            if time.monotonic() < next_look or self._front.told_to_end:
                continue
            spent = time.process_time()
            self._look(turn, alive=True)
            rest = min((time.process_time() - spent) * _IDLE_SHARE, _LONGEST_REST)
            next_look = time.monotonic() + rest - _TICK
            if turn.move and turn.move.session and not turn.began:
                if time.time() - turn.process.started > _TO_START and not turn.unreadable:
                    turn.process.end(agents_processes(turn.process.pid))
                    return self._after_no_start(turn, turn.move, f"did not start within {_TO_START} seconds")
            elif (status := turn.status) and (step := self._step_while_open(turn, status)):
                with suppress(SegueError), Core(self._env) as core:
                    journal.add(stop.intent(status, core.lineage.task(status.key)))
                turn.process.end(agents_processes(turn.process.pid))
                return self._mover.prepare(status, str(status.reason), step)
        return self._after_exit(turn, code)

    def _look(self, turn: _Turn, *, alive: bool) -> None:
        try:
            status = turn.own.look(alive=alive)
        except Exception as error:  # a bad file or a plug-in's fault must not cost the person their agent
            turn.status, turn.unreadable = None, str(error) or repr(error)
            return
        turn.unreadable = ""
        keys = [f"{turn.label}:{one}" for one in turn.own.ids]
        self._progress.claim([*keys, status.key] if status else keys, turn.own.pids)
        unchanged = status and turn.move and status.mark == turn.move.source.mark
        if status is None or status.state == "ready" or unchanged or not turn.own.is_news(status):
            turn.status = None
            return
        turn.status, turn.began = status, True
        if status.state == "finished" and not self._wish.headless:
            # The journal is not told of each turn that the person asked for and is watching.
            listener = self._progress if turn.awaited else self._front
            listener.tell(Event(kind="finished", label=turn.label, status=status))
            turn.awaited = False

    def _step_while_open(self, turn: _Turn, status: Status) -> Step | None:
        """Nothing that goes wrong here ends the agent."""
        is_left = status.mark == turn.left[0] and time.time() < turn.left[1]
        if not turn.own.sure or status.state != "interrupted" or is_left:
            return None
        turn.left = status.mark, float("inf")
        try:
            if not self._takes_up(turn, status):
                return None
            step = self._mover.choose(status, str(status.reason))
        except GiveUpError as error:
            if self._wish.headless:  # nobody would ever close it
                turn.process.end(agents_processes(turn.process.pid))
                raise
            self._give_up(turn, error.reason, error.detail)
            return None
        except SegueError as error:
            self._give_up(turn, "error", str(error))
            return None
        if step.label == turn.label and status.may_wake and time.time() < step.at + _TO_WAKE:
            self._mover.tell_of_wait(status, step)
            turn.left, turn.awaited = (status.mark, step.at + _TO_WAKE), True
            return None
        self._look(turn, alive=True)  # choosing took a moment, in which the person may have typed
        still = turn.own.sure and turn.status and turn.status.mark == status.mark and not turn.status.active
        if not still:
            turn.left = "", 0
        return step if still else None

    def _after_exit(self, turn: _Turn, code: int) -> Move | None:
        self._look(turn, alive=False)
        if self._front.told_to_end or (code in _BY_THE_PERSON and not self._wish.headless):
            return None
        if turn.move and not turn.began and not turn.unreadable:
            if self._catalog.agent(turn.label).seeded_only and time.time() - turn.process.started > _TO_START:
                return None  # it has no store to show what it did
            return self._after_no_start(turn, turn.move, f"ended with status {code} before it began")
        status = turn.status
        if status is None or status.state != "interrupted":
            return None
        if status.mark == turn.left[0] and not self._wish.headless:
            return None  # the person has seen it, and closed the agent
        return self._mover.prepare(status, str(status.reason)) if self._takes_up(turn, status) else None

    def _after_no_start(self, turn: _Turn, move: Move, what: str) -> Move:
        turn.status = move.source
        return self._mover.instead_of(move, f"{self._catalog.name(turn.label)} {what}.")

    def _takes_up(self, turn: _Turn, status: Status) -> bool:
        """Whether an interruption is one to act on. If so, it is counted and told, once."""
        if status.mark == turn.taken_up:
            return True
        progress, reason = self._progress, str(status.reason)
        if reason == "cancelled" or self._is_ignored(status):
            return False
        done = turns.since(turn.counted_to, status, self._catalog.agent(turn.label))
        set_going = turn.move is not None and turn.awaited and not done.person_spoke
        at_once, shrinks = set_going and not done.model_replied, set_going and self._mover.can_shrink(status)
        if reason not in self._rules.reasons and not (at_once or shrinks):
            return False
        turn.counted_to, turn.taken_up = time.time(), status.mark
        if done.person_spoke:
            progress.start_afresh()
        progress.fruitless = 0 if done.model_replied else progress.fruitless + (not shrinks)
        progress.denied += done.denied
        progress.keep(status.key)
        if reason == "usage-limit":
            progress.note_limit(status)
        elif at_once and not shrinks:
            progress.failed.add(turn.label)
        progress.tell(
            Event(kind="interrupted", label=turn.label, status=status, reason=reason, until=status.resets_at)
        )
        return True

    def _is_ignored(self, status: Status) -> bool:
        """A run that names no agents of its own acts on the settings, and so heeds their projects."""
        if self._wish.then is not None or self._wish.headless:
            return False
        with Core(self._env) as core:
            return core.mutes().ignores(status) or not standing_order.covers(core.catalog, status.cwd)

    def _conclude(self, turn: _Turn) -> int:
        code, status = turn.process.wait(None) or 0, turn.status
        if not self._wish.headless:
            if turn.own.doubted:
                self._front.tell(Event(kind="gave-up", label=turn.label, reason="unsure", detail=_UNSURE))
            return code
        if status:
            done = turns.since(turn.counted_to, status, self._catalog.agent(turn.label), whole=True)
            self._progress.denied += done.denied
            if status.state == "finished" and done.model_replied:
                with Core(self._env) as core:
                    answer, denied = core.masked(status, done.answer), tuple(self._progress.denied)
                self._progress.tell(
                    Event(kind="finished", label=turn.label, status=status, answer=answer, denied=denied)
                )
                return 0
        if self._front.told_to_end:
            raise GiveUpError("cancelled", "The run was told to end.")
        name = self._catalog.name(turn.label)
        if turn.unreadable:
            raise GiveUpError("unsure", f"Segue cannot read {name}'s session. {turn.unreadable}")
        if status is None:
            raise GiveUpError(
                "unsure", f"{name} ended with status {code}, and Segue found no turn of it in the store."
            )
        raise GiveUpError(status.reason or "unfinished", f"{name} ended before it had finished the task.")

    def _give_up(self, turn: _Turn, reason: str, detail: str) -> None:
        turn.awaited = False
        denied = tuple(self._progress.denied) if self._wish.headless else ()
        self._progress.tell(
            Event(
                kind="gave-up",
                label=turn.label,
                status=turn.status,
                reason=reason,
                detail=detail,
                denied=denied,
            )
        )
