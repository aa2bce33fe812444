"""What the picker shows, and what its keys do. Searches and handshakes are made on threads, so typing never waits."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from queue import SimpleQueue
from threading import Thread
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from converters import marks
from tray.words import verdicts
from tray.words.failures import explain
from watcher.core import Core
from watcher.handoff import targets
from watcher.handoff.plan import plan
from watcher.handoff.steps import Plan, Start, Terms
from watcher.handoff.targets import Target
from watcher.search.finding import Hit, Search
from watcher.search.search_words import Passage
from watcher.sessions.listing import RECENT, Filter
from watcher.sessions.state import Status

Q = TypeVar("Q")
A = TypeVar("A")
Post = Callable[[Callable[[], None]], None]  # has the screen's thread make a change, and then draw

_MOST_HITS = 50


class Choice(NamedTuple):
    session: Status
    to: str


class _Worker(Generic[Q, A]):
    """A thread that answers the newest question, and passes over those that it overtook."""

    def __init__(self, answer: Callable[[Q], A], take: Callable[[Q, A | str], None], post: Post) -> None:
        """`take` is given the answer, or a failure's message."""
        self._answer, self._take, self._post = answer, take, post
        self._questions: SimpleQueue[Q] = SimpleQueue()
        # A daemon, so that leaving never waits for a huge session to be read.
        Thread(target=self._work, daemon=True).start()

    def ask(self, question: Q) -> None:
        self._questions.put(question)

    def _work(self) -> None:
        while True:
            question = self._questions.get()
            if not self._questions.empty():
                continue
            answer: A | str
            try:
                answer = self._answer(question)
            except Exception as error:  # another session may still do
                answer = explain(error)
            self._post(partial(self._take, question, answer))


class _Finder:
    """Opens its files at the first question, since they belong to the thread that opens them."""

    def __init__(self) -> None:
        self._open = ExitStack()

    @cached_property
    def _search(self) -> Search:
        return self._open.enter_context(Core(dict(os.environ)).searching())

    def hits(self, query: str) -> list[Hit]:
        return self._search.find(query, Filter(limit=_MOST_HITS))


class _Previewer:
    def __init__(self, terms: Terms, recent: list[Status]) -> None:
        self._terms = replace(terms, dry_run=True, start=Start(wanted=False))
        self._core = Core(dict(os.environ), read_only=True)
        self._core.recent = recent

    def handshake(self, choice: Choice) -> str:
        catalog = self._core.catalog
        planned = plan(self._core, choice.session, replace(self._terms, to=choice.to))
        if not isinstance(planned, Plan):
            raise verdicts.as_error(planned, catalog)
        warnings = [f"Warning: {verdicts.warning(caution, catalog)}" for caution in planned.cautions]
        handshake = planned.handoff.handshake.strip()
        return "\n\n".join(
            [*warnings, handshake.removeprefix(marks.HANDSHAKE).removesuffix(marks.HANDSHAKE_END).strip()]
        )


class Picker:
    """First a session is chosen, and then its target. Call it only on the screen's thread."""

    def __init__(self, core: Core, terms: Terms, post: Post) -> None:
        self.name = core.catalog.name
        everything = core.sessions(Filter(everything=True), by_task=True)
        self._unsearched = [Hit(status, Passage()) for status in _in_terms(everything)]
        self._installed = targets.installed(
            core.catalog, core.mutes(), core.recent, time.time(), core.lineage.handoffs
        )
        self._wished = terms.to and core.catalog.store(terms.to).label
        self.hits = self._unsearched
        self.query = ""
        self.searching = False
        self.problem = ""  # of the search
        self.choosing_target = False
        self.row = self.target_row = self.scroll = 0
        self._enter_awaits_search = False
        self._handshakes: dict[tuple[str, str], str] = {}
        self._finder = _Worker(_Finder().hits, self._take_hits, post)
        self._previewer = _Worker(_Previewer(terms, core.recent).handshake, self._take_handshake, post)
        self._selection_changed()

    @property
    def session(self) -> Status | None:
        return self.hits[self.row].status if self.hits else None

    @property
    def targets(self) -> list[Target]:
        """The best first, or the one that `--to` named."""
        if self.session is None:
            return []
        ranked = targets.for_source(self._installed, self.session)
        if self._wished:
            named = [target for target in ranked if target.label == self._wished]
            others = [target for target in ranked if target.label != self._wished]
            return (named or [Target(self._wished, None)]) + others
        return ranked

    @property
    def choice(self) -> Choice | None:
        offered = self.targets
        return Choice(self.session, offered[self.target_row].label) if self.session and offered else None

    @property
    def handshake(self) -> str | None:
        """None while it is being made."""
        choice = self.choice
        return self._handshakes.get((choice.session.key, choice.to)) if choice else None

    def search(self, query: str) -> None:
        self.query, self.searching, self._enter_awaits_search = query.strip(), True, False
        if self.query:
            self._finder.ask(self.query)
        else:
            self._take_hits("", self._unsearched)

    def move(self, rows: int) -> None:
        if self.choosing_target:
            self.target_row = max(min(self.target_row + rows, len(self.targets) - 1), 0)
        else:
            self.row = max(min(self.row + rows, len(self.hits) - 1), 0)
        self._selection_changed()

    def enter(self) -> Choice | None:
        """The choice, once both steps are done."""
        if self.choosing_target:
            return self.choice
        if self.searching:  # the row on screen belongs to the words before
            self._enter_awaits_search = True
        else:
            self.choosing_target = self.choice is not None
        return None

    def back(self) -> None:
        self.choosing_target, self.target_row = False, 0
        self._selection_changed()

    def _selection_changed(self) -> None:
        self.scroll = 0
        if (choice := self.choice) and self.handshake is None:
            self._previewer.ask(choice)

    def _take_hits(self, query: str, hits: list[Hit] | str) -> None:
        if query != self.query or not self.searching:
            return
        self.hits, self.problem = ([], hits) if isinstance(hits, str) else (hits, "")
        self.row, self.searching = 0, False
        self._selection_changed()
        if self._enter_awaits_search:
            self.enter()

    def _take_handshake(self, choice: Choice, handshake: str) -> None:
        self._handshakes[choice.session.key, choice.to] = handshake


def _in_terms(statuses: list[Status]) -> list[Status]:
    """As `list` has them, and then the older ones: an interruption of last month does not lead."""
    since = time.time() - RECENT
    older = [status for status in statuses if status.updated_at < since]
    return [s for s in statuses if s.updated_at >= since] + sorted(older, key=lambda s: -s.updated_at)
