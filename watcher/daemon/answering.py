"""Doing a command's look-up for it, since a watcher has everything imported. It costs nothing until one asks."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from converters.support import processes
from watcher.core import Core
from watcher.daemon import memory
from watcher.daemon.listener import Listener, View
from watcher.home import logs, questions

log = logging.getLogger("segue")


class Answering(Listener, events.FileSystemEventHandler):
    """It has a thread of its own, since a look-up opens projects. With no answer, the command does the work."""

    def __init__(self, answer: Callable[[Core, list[str]], bytes]) -> None:
        self._answer = answer
        self._folder, self._observer = Path(questions.folder()), Observer()
        self._sign, self._circumstances = self._folder / questions.SIGN, b""

    def indexed(self) -> None:
        if sys.platform == "linux":
            with suppress(OSError):
                self._circumstances = questions.circumstances()
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                for left in self._folder.iterdir():  # by a command that was killed, or an earlier watcher
                    left.unlink(missing_ok=True)
                wanted = [events.FileModifiedEvent, events.FileDeletedEvent]
                self._observer.schedule(self, str(self._folder), event_filter=wanted)
                self._observer.start()
                self._put_up_sign()

    def review(self, view: View) -> None:
        self._put_up_sign()

    def finish(self) -> None:
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join(1)
            with suppress(OSError):
                self._sign.unlink()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        path = Path(os.fsdecode(event.src_path))
        if path.suffix == questions.SUFFIX:
            with suppress(OSError):
                self._take(path)
            self._put_up_sign()

    def _put_up_sign(self) -> None:
        """Again, if a command gave up on this watcher, or another watcher has ended."""
        if self._observer.is_alive() and not os.access(self._sign, os.F_OK):
            with suppress(OSError):
                self._sign.touch(mode=0o600)
                self._sign.write_bytes(self._circumstances)

    def _take(self, path: Path) -> None:
        with path.open("r+b") as file:
            theirs, *words = file.read().split(b"\0")
            if theirs != self._circumstances:
                return
            path.unlink()
            answer = b""
            try:
                answer = self._output(int(path.stem), [os.fsdecode(word) for word in words])
            except Exception as error:  # the command will meet it too, and say so
                log.debug("A look-up was left to its command: %s", logs.where(error))
            file.write(answer + b"\0")
        memory.trim()

    def _output(self, pid: int, words: list[str]) -> bytes:
        """Under the command's own environment, which holds keys and so is not put in the question."""
        if not (env := processes.environment(pid)):
            return b""
        with Core(env) as core:
            names = {name for agent in map(core.catalog.agent, core.catalog.ids) for name in agent.variables}
            if any(env.get(name) and not env[name].startswith(("/", "~/")) for name in names):
                return b""  # it may name a store from the command's own folder
            answer = self._answer(core, words)
        return b"" if core.warnings else answer
