"""The terminal's side of `segue run`: starting each agent, and saying what happens between them."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from converters.agents.kit.unattended import OUTPUT
from tray.desktop.foreground import Child, Signals
from watcher.run.front import Event
from watcher.settings.catalog import Catalog

if TYPE_CHECKING:
    from watcher.handoff.refusals import Refusal


class Console:
    def __init__(self, catalog: Catalog, folder: Path, *, headless: bool, as_json: bool) -> None:
        self._catalog, self._folder, self._headless, self._as_json = catalog, folder, headless, as_json
        self._signals = Signals(interactive=not headless)
        self._held: list[Event] = []  # while an agent draws on the terminal, nothing else may
        self._on_own_line = True

    @property
    def told_to_end(self) -> bool:
        return self._signals.told_to_end

    def start(self, argv: Sequence[str], cwd: str | None, env: Mapping[str, str | None]) -> Child:
        output = self._folder / OUTPUT if self._headless else None
        self._on_own_line = self._headless
        return Child(argv, cwd, env, self._signals, output)

    def started(self, label: str) -> None:
        if self._headless:
            self.tell(Event(kind="started", label=label))

    def problem(self, refusal: "Refusal") -> str:
        from tray.words import verdicts

        return verdicts.problem(refusal, self._catalog)

    def tell(self, event: Event) -> None:
        child = self._signals.child
        if event.kind == "countdown" or (event.kind, event.reason) == ("deferred", "typing"):
            self._say_on_top(event)
        elif self._headless or child is None or child.status is not None:
            self._say_held()
            self._say(event)
        elif event.kind == "finished":  # the person has seen that, and what came before is stale
            self._held.clear()
        else:
            if event.kind == "interrupted":
                self._held.clear()
            self._held.append(event)

    def count_down(self, until: float, is_called_off: Callable[[], bool]) -> bool:
        """By the wall clock, which goes on while the machine sleeps."""
        shown = sys.stderr.isatty()
        while (left := until - time.time()) > 0 and not (self.told_to_end or is_called_off()):
            if shown:
                minutes, seconds = divmod(int(left) + 1, 60)
                line = f"{minutes // 60}:{minutes % 60:02}:{seconds:02} to go. Ctrl-C cancels."
                self._write(f"\r{line}\x1b[K")
            self._signals.sleep(left % 1 or 1)
        if shown:
            self._write("\r\x1b[K")
        return not (self.told_to_end or is_called_off())

    def close(self) -> None:
        if child := self._signals.child:
            child.wait(None)
        self._say_held()

    def _say_on_top(self, event: Event) -> None:
        """Over the first row of the agent's screen, leaving its cursor where it is."""
        from tray.cli.output import columns, cut
        from tray.words import run_words

        text = cut(f"Segue: {next(run_words.sentences(event, self._catalog))}", columns() - 1)
        self._write(f"\x1b7\x1b[H\x1b[0;7m{text}\x1b[0m\x1b[K\x1b8")

    def _say_held(self) -> None:
        while self._held:
            self._say(self._held.pop(0))

    def _say(self, event: Event) -> None:
        import click

        from converters.text import printable
        from tray.cli.output import print_json, wrapped
        from tray.words import run_words

        if event.kind == "finished" and not self._headless:
            return
        if not self._on_own_line and self._signals.child:
            self._signals.child.restore_terminal()
            self._write("\n")
            self._on_own_line = True
        for sentence in run_words.sentences(event, self._catalog):
            text = printable(f"Segue: {sentence}")
            text = wrapped(text) if sys.stderr.isatty() else text
            self._write(click.style("Segue:", bold=True) + text.removeprefix("Segue:") + "\n")
        if self._as_json:
            print_json(run_words.as_json(event, self._catalog))
        elif event.kind == "finished":
            click.echo(printable(event.answer) if sys.stdout.isatty() else event.answer, color=True)

    def _write(self, text: str) -> None:
        import click

        with suppress(OSError):  # the terminal may have been closed
            click.echo(text, err=True, nl=False)
