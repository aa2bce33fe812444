"""What a click on the menu or a notification does. Each runs on a thread of its own, and ends in a notice."""

import logging
import shlex
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from converters.errors import SegueError
from tray import launchers, opening, words
from tray.desktop import autostart
from tray.desktop.clipboard_and_files import copy_text, open_file
from tray.desktop.environment import own_command
from tray.desktop.notices import Button, Notice
from tray.next_terminal import NextTerminal
from tray.words import events, verdicts
from tray.words.failures import explain
from watcher.core import Core
from watcher.daemon import memory
from watcher.handoff import cautions, chain, refusals
from watcher.handoff.carry import Carried, hand_off, reopen
from watcher.handoff.refusals import Refusal
from watcher.handoff.report import put_off
from watcher.handoff.steps import Command, Consent, Terms, Witness
from watcher.handoff.stop import StillRunningError, end_by_force, stop
from watcher.handoff.undo import undo
from watcher.home import logs, paths, wakeup, wishes
from watcher.hooks import connections
from watcher.sessions.state import Status
from watcher.settings import settings_file, standing_order
from watcher.settings.catalog import Catalog

log = logging.getLogger("segue")


class _Cautions(Witness):
    caution: cautions.NotHeld | None = None

    def cautioned(self, caution: cautions.NotHeld) -> None:
        self.caution = caution


class Clicks:
    def __init__(
        self, env: Mapping[str, str], notify: Callable[[Notice], object], redraw: Callable[[], None]
    ) -> None:
        self._env, self._notify, self._redraw = env, notify, redraw
        self._lock = threading.Lock()
        self._running: set[str] = set()
        self.watched: list[Status] | None = (
            None  # as the watcher has them, to spare a click a look at every store
        )

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def action(
        self, name: str, work: Callable[..., object], *args: object, **options: object
    ) -> Callable[[], None]:
        """A second click with the same name, while the first is at work, does nothing."""

        def run() -> None:
            with self._lock:
                if name in self._running:
                    return
                self._running.add(name)
            try:
                self._redraw()
                work(*args, **options)
            except StillRunningError as stubborn:
                self._offer_force(stubborn, run)
            except Exception as error:
                log.warning("A click failed: %s", logs.where(error))
                self._notify(Notice("failure", "Segue could not do that", explain(error), trouble=True))
            finally:
                self._running.discard(name)
                self._redraw()
                memory.give_back()

        return run

    def _offer_force(self, stubborn: StillRunningError, then: Callable[[], None]) -> None:
        def force() -> None:
            end_by_force(stubborn)
            then()

        # A click on the notice itself does what the first button does.
        buttons = [
            Button("Leave it running", lambda: None),
            Button("End it by force", self.action("force", force)),
        ]
        body = f"{words.BY_FORCE} Or close it yourself, then try again."
        self._notify(
            Notice("force", stubborn.problem.rstrip("."), body, buttons, trouble=True, without_buttons="")
        )

    def resume(self, shown: Status, to: str, *, stop_source: bool = False, stop_idle: bool = False) -> None:
        """What was clicked may have been drawn long ago, and its task may have gone on elsewhere."""
        with Core(self._env) as core:
            if self.watched is not None:
                # Only cautions rest on these. The task's own sessions are read afresh.
                core.recent = self.watched
            source = shown if stop_source else chain.latest(core, core.again(shown))
            terminal = NextTerminal(core, source)
            stop_idle = stop_idle or terminal.takes_over or source.may_wake
            consent = Consent(stop_source=stop_source, stop_idle=stop_idle, unchanged=True)
            carried = hand_off(core, shown, Terms(to=to, latest=not stop_source, consent=consent), terminal)
            self._report(core, carried, shown, to)

    def resume_all(self, chosen: Sequence[tuple[Status, str]]) -> None:
        """Each is reported by itself, and one failure stops no other."""
        with Core(self._env) as core:
            lineage = core.lineage
        for shown, to in chosen:
            has_reset = shown.resets_at is not None and shown.resets_at <= time.time()
            try:
                if to == shown.label and has_reset and not lineage.handed_on(shown):
                    self.reopen(shown, stop_idle=True)
                else:
                    self.resume(shown, to, stop_idle=True)
            except Exception as error:
                log.warning("A click failed: %s", logs.where(error))
                self._notify(
                    Notice(f"failure:{shown.key}", _not_resumed(shown), explain(error), trouble=True)
                )

    def _refuse(self, core: Core, refusal: Refusal, shown: Status, to: str) -> None:
        title, problem = _not_resumed(shown), verdicts.problem(refusal, core.catalog)
        if isinstance(refusal, refusals.NoFolder):  # only the command line can be told another
            line = shlex.join(["segue", "resume", shown.key, "--latest", "--to", to])
            advice = verdicts.advice_with_options(refusal)
            self._offer_command(title, f"{problem} {advice} Add that to this command:\n{line}", line)
        else:
            self._notify(
                Notice(f"failure:{shown.key}", title, f"{problem} {verdicts.advice(refusal)}", trouble=True)
            )

    def _report(self, core: Core, carried: Carried | Refusal, shown: Status, to: str) -> None:
        if not isinstance(carried, Carried):
            self._refuse(core, carried, shown, to)
            return
        if carried.not_started:
            self._offer_to_start(carried.not_started)
        if (placement := carried.placement) is None:
            return
        log.info("Handed %s to %s", placement.handoff.source.key, placement.handoff.target.key)
        told, buttons = [], []
        for caution in carried.cautions:
            told.append(verdicts.warning(caution, core.catalog))
            if isinstance(caution, cautions.MayWake):
                told[-1] += " Stop it, so that only one agent works here."
                if caution.status.stoppable:
                    action = self.action(caution.status.key, self.stop, caution.status)
                    buttons.append(Button(f"Stop {core.catalog.name(caution.status.label)}", action))
        handoff = placement.handoff
        if handoff.losses and not placement.reopened:
            told.append("; ".join(loss.message for loss in handoff.losses) + ".")
        if told:
            done = "placed" if carried.not_started else "continued"
            title = f"{words.project(shown)}: {done} in {core.catalog.name(handoff.target.label)}"
            self._notify(Notice(f"handed:{shown.key}", title, "\n".join(told), buttons))

    def _offer_to_start(self, error: SegueError) -> None:
        if not isinstance(error, launchers.NotStartedError):
            raise error
        self._offer_command("Open the session yourself", str(error), error.line)

    def _offer_command(self, title: str, body: str, line: str) -> None:
        def copy() -> None:
            if not copy_text(line):
                raise SegueError("There is no clipboard to be had.", f"The command is:\n{line}")

        button = Button("Copy the command", self.action("copy", copy))
        self._notify(Notice(f"command:{line}", title, body, [button], trouble=True, without_buttons=""))

    def reopen(self, shown: Status, *, stop_idle: bool = False) -> None:
        with Core(self._env) as core:
            terminal = NextTerminal(core, shown)
            terms = Terms(consent=Consent(stop_idle=stop_idle or terminal.takes_over or shown.may_wake))
            heard = _Cautions()
            self._report(core, reopen(core, shown, terms, terminal, heard), shown, shown.label)
            if heard.caution:
                title = f"{words.project(shown)}: continued in {core.catalog.name(shown.label)}"
                self._notify(
                    Notice(f"handed:{shown.key}", title, verdicts.warning(heard.caution, core.catalog))
                )

    def switch_autopilot(self, *, on: bool, to: tuple[str, ...] | None = None) -> None:
        """With `to`, the settings have no order yet, and get the one that the menu showed."""
        if on:
            standing_order.switch_on(**({} if to is None else {"to": to, "at_reset": True}))
            return
        standing_order.switch_off()
        with Core(self._env) as core:
            if left := put_off(core):
                self._notify(Notice("auto", "Autopilot is off", "\n".join(map(events.left_stopped, left))))

    def hand_off_later(self, chosen: Sequence[tuple[Status, str]], catalog: Catalog) -> None:
        """Each session with its target. The leading watcher carries it out."""
        for status, to in chosen:
            wishes.make(status.key, to)
        for status, to in chosen:
            if status.active:
                title = f"{words.project(status)}: {catalog.name(to)} takes over when this turn ends"
                body = f"Segue will then close that {catalog.name(status.label)}, or tell you if it cannot."
                cancel = Button("Cancel", self.action(f"cancel:{status.key}", self.cancel_wish, status.key))
                self._notify(Notice(f"wish:{status.key}", title, body, [cancel]))

    def cancel_wish(self, session: str) -> None:
        if not wishes.cancel(session):
            raise SegueError(
                "That handoff is no longer waiting.", "`segue status` shows how the session stands."
            )

    def preview(self, shown: Status, to: str) -> None:
        self._run_segue("resume", "--to", to, "--latest", "--dry-run", "--wait", "--", shown.key)

    def last_night(self) -> None:
        from tray import page

        with Core(self._env) as core:
            open_file(page.write(core, time.time() - 86400))

    def open_task(self, shown: Status) -> None:
        with Core(self._env) as core:
            status = opening.newest(core, shown)
            if (pane := opening.live_pane(core, status)) is None:
                self._report(
                    core, reopen(core, status, opening.TERMS, NextTerminal(core, None)), status, status.label
                )
                return
            pane.select()
            if not pane.server.ask("list-clients", "-t", pane.session):
                command = Command(argv=pane.attaching, cwd=str(paths.state_folder()), env={"TMUX": None})
                launchers.NewTerminal(core.settings).start(command)

    def find_session(self) -> None:
        self._run_segue("resume")

    def _run_segue(self, *args: str) -> None:
        with Core(self._env) as core:
            argv = (*own_command(), *args)
            agents = map(core.catalog.agent, core.catalog.ids)
            env = {name: self._env.get(name) for agent in agents for name in agent.variables}
            try:
                launchers.NewTerminal(core.settings).start(
                    Command(argv=argv, cwd=str(paths.state_folder()), env=env)
                )
            except SegueError as error:
                self._offer_to_start(error)

    def stop(self, shown: Status) -> None:
        with Core(self._env) as core:
            stop(core, core.again(shown))

    def undo(self, handoff_id: str) -> None:
        with Core(self._env) as core:
            name = core.catalog.name(undo(core, handoff_id).target.label)
            self._notify(Notice("undone", "Handoff undone", f"Removed from {name}."))

    def connect(self, label: str) -> None:
        with Core(self._env) as core:
            name, todo = core.catalog.name(label), connections.connect(*core.catalog.account(label)).todo
        if todo:
            self._notify(Notice(f"hook:{label}", f"One step is left to connect {name}", todo, trouble=True))
        else:
            self._notify(Notice(f"hook:{label}", f"{name} is connected", words.AFTER_CONNECTING))

    def disconnect(self, label: str) -> None:
        with Core(self._env) as core:
            name, notes = core.catalog.name(label), connections.disconnect(*core.catalog.account(label)).notes
        self._notify(
            Notice(f"hook:{label}", f"{name} is disconnected", "\n".join(notes) or "Its hook is removed.")
        )

    def connect_in_terminal(self) -> None:
        """Where each agent's notice can be read, and answered."""
        self._run_segue("connect", "--wait")

    def start_at_login(self, *, wanted: bool) -> None:
        status = autostart.enable() if wanted else autostart.disable()
        if status.problem:
            body = (
                f"Run `segue doctor` to read this in a terminal.\n{status.problem}"
                if wanted
                else status.problem
            )
            self._notify(Notice("login", "One step is left", body, trouble=True))
        wakeup.poke()

    def open_settings(self) -> None:
        open_file(settings_file.ensure_file())


def _not_resumed(status: Status) -> str:
    return f"{words.project(status)}: Segue could not resume it"
