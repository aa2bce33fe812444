"""`demo`: the real autopilot and a real conversion, in a home that is thrown away."""

import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import click

from converters.agents import DEMO, go_on_in_demo, write_demo_session
from converters.errors import SegueError
from converters.support import files, programs
from tray.cli.output import say, tell
from tray.cli.report import print_report
from tray.cli.review import as_patch, show_plan
from tray.desktop.environment import has_desktop, own_command
from tray.words import events
from watcher.core import Core
from watcher.daemon.autopilot import Autopilot
from watcher.daemon.events import Events
from watcher.daemon.listener import Listener, View
from watcher.daemon.service import Service
from watcher.handoff import conversations
from watcher.handoff.report import report
from watcher.handoff.review import of_task
from watcher.handoff.steps import Command
from watcher.home import paths
from watcher.home.journal import Entry

# What a desktop and a terminal need. Anything else might lead to a real store.
_KEPT = (
    "PATH",
    "LANG",
    "LC_",
    "TZ",
    "TERM",
    "SHELL",
    "DISPLAY",
    "WAYLAND_",
    "DBUS_",
    "SYSTEMROOT",
    "COMSPEC",
)
_KEPT_WHOLE = ("XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "SSH_CONNECTION")
_PATIENCE, _NIGHT = 30, 8 * 3600  # seconds


class _Onlooker(Listener):
    """Prints what the watcher does, and stands in for the terminal in which the next agent would start."""

    headless = False

    def __init__(self) -> None:
        self.watching, self.started, self.told = threading.Event(), threading.Event(), threading.Event()

    def ready(self) -> None:
        self.watching.set()

    def happened(self, entries: Sequence[Entry], view: View) -> None:
        for entry in entries:
            tell(events.sentence(entry, view.catalog), lead=f"   {time.strftime('%H:%M:%S')}  ")
            if entry.kind == "handoff":
                self.told.set()

    def held(self) -> AbstractContextManager[None]:
        return nullcontext()

    def start(self, command: Command) -> None:
        self.started.set()


@click.command()
@click.option("--no-tray", is_flag=True, help="Leave out the tray, even on a desktop.")
@click.option("--stand-in", hidden=True)  # how the tray's stand-in agent is started
def demo(*, no_tray: bool, stand_in: str | None) -> None:
    """See the autopilot at work in a throwaway home.

    It needs no agent, and touches none of your sessions.
    """
    if stand_in:
        briefs = paths.data_folder().glob("briefs/*/brief.md")
        say(next((brief.read_text(encoding="utf-8") for brief in briefs if str(brief) in stand_in), stand_in))
        click.pause("A real agent would now carry on. Press any key to close.")
        return
    with _throwaway_home() as project:
        _in_text(dict(os.environ), project)
        if has_desktop() and not no_tray:
            _in_tray(dict(os.environ, PATH=""), project)  # so that no real agent can be started
    say("\nThat home is gone again. Run `segue` to watch your own sessions.")


@contextmanager
def _throwaway_home() -> Iterator[Path]:
    real = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="segue-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        (home / "greeter").mkdir()
        kept = {name: value for name, value in real.items() if name.startswith(_KEPT) or name in _KEPT_WHOLE}
        kept.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
        local = dict.fromkeys(["LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home / "AppData"))
        os.environ.clear()
        os.environ.update(kept | local | dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], str(home)))
        try:
            yield home / "greeter"
        finally:
            os.environ.clear()
            os.environ.update(real)


def _in_text(env: dict[str, str], project: Path) -> None:
    has_git = programs.which("git", env) is not None
    (project / "notes.txt").write_text("Ask whether greet() should take a title.\n", encoding="utf-8")
    order = f'checkpoints = {json.dumps(has_git)}\n[auto]\nto = ["{DEMO[1]}"]\ngrace_seconds = 2\n'
    program = json.dumps([*own_command(), "--version"], ensure_ascii=False)  # so that it counts as installed
    files.publish(paths.settings_file(), [f"{order}[agents.{DEMO[1]}]\ncommand = {program}\n".encode()])
    with Core(env) as core:
        source, target = map(core.catalog.name, DEMO)
        tell(f"In an empty home, you give a standing order: segue auto on --to {DEMO[1]}", lead="1. ")
        tell(f"You leave {source} working on a project, and go to bed. Segue watches:", lead="2. ")
        _watch(env, core, project)
        (handoff,) = core.reload_lineage().handoffs
        placed = conversations.read(core, core.find(handoff.target.key))
        calls = ", ".join(call.name for message in placed.messages for call in message.calls)
        tell(
            f"Handed to {target}, which would now start in the same tmux pane. Its new session has "
            f"{len(placed.messages)} messages, with calls to its own tools: {calls}.",
            lead="3. ",
        )
        say("4. The last message is the handshake:\n")
        for line in handoff.handshake.splitlines():
            tell(line)
        if has_git:
            go_on_in_demo(core.find(handoff.target.key).ref, project)
            _in_the_morning(env, handoff.target.key, target)


def _in_the_morning(env: dict[str, str], session: str, target: str) -> None:
    say()
    tell(f"A stand-in for {target} goes on, and deletes your notes. In the morning: segue report", lead="5. ")
    with Core(env) as core:
        since = time.time() - _NIGHT
        print_report(core, report(core, since), since, [])
        review = of_task(core, core.find(session))
        first = review.latest_handoff()
        say("\n6. You see what it did: segue diff last\n")
        say("".join(as_patch(core, review, first, list(review.stretches(first)), stat=False, mask=True)))
        say("7. And you take a part of it back: segue restore last notes.txt\n")
        planned = review.restoration(first, frozenset(["notes.txt"]))
        show_plan(core, first, planned, every_file=True)
        review.restore(planned)
        say(f"It says again: {(review.root / 'notes.txt').read_text(encoding='utf-8').strip()}")


def _watch(env: dict[str, str], core: Core, project: Path) -> None:
    onlooker = _Onlooker()
    autopilot = Autopilot(env, lambda core, source, task: onlooker)
    service = Service(env, onlooker, Events(onlooker.happened), autopilot)
    watcher = threading.Thread(target=service.run)
    watcher.start()
    try:
        onlooker.watching.wait(_PATIENCE)
        write_demo_session(core.catalog.store(DEMO[0]), project)
        if not (onlooker.started.wait(_PATIENCE) and onlooker.told.wait(_PATIENCE)):
            raise SegueError("The watcher handed nothing off.", "Run `segue doctor`.")
    finally:
        service.stop()
        watcher.join()


def _in_tray(env: dict[str, str], project: Path) -> None:
    from tray.cli.watch import stop_on_signals
    from tray.ui.app import App

    with Core(env) as core:
        write_demo_session(core.catalog.store(DEMO[0]), project)
    command = json.dumps([*own_command(), "demo", "--stand-in", "{prompt}"], ensure_ascii=False)
    stand_in = f'checkpoints = false\n[agents.demo]\nname = "a stand-in"\ncommand = {command}\n'
    files.publish(paths.settings_file(), [stand_in.encode()], overwrite=True)
    say()
    tell(
        "Without a standing order, the tray asks you. Click Resume; choose Quit, or press Ctrl-C, to end.",
    )
    app = App(env, demo=True)
    stop_on_signals(app.quit)
    app.run()
