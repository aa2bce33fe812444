"""Which session came from which."""

import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.support.paths import same_folder
from watcher.home.records import Handoff, Records, Side
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_SEED_PATIENCE = 7 * 86400  # seconds for which a seeded target's session is looked for


class Lineage:
    def __init__(self, recorded: Sequence[Handoff]) -> None:
        self.handoffs = [handoff for handoff in recorded if not handoff.pending]
        self.pending = [handoff for handoff in recorded if handoff.pending]
        self._from: dict[str, list[Handoff]] = {}
        for handoff in self.handoffs:
            self._from.setdefault(handoff.source.key, []).append(handoff)
        self._into = {handoff.target.key: handoff for handoff in self.handoffs if handoff.target.id}

    def out_of(self, key: str) -> list[Handoff]:
        return self._from.get(key, [])

    def into(self, key: str) -> Handoff | None:
        return self._into.get(key)

    def handed_to(self, key: str) -> list[str]:
        return [handoff.target.key for handoff in self.out_of(key) if handoff.target.id]

    def handed_from(self, key: str) -> str | None:
        handoff = self.into(key)
        return handoff.source.key if handoff else None

    def ancestry(self, key: str) -> list[Handoff]:
        """The handoffs that led to a session, the latest first."""
        chain: list[Handoff] = []
        while (handoff := self.into(key)) and handoff not in chain:
            chain.append(handoff)
            key = handoff.source.key
        return chain

    def descendants(self, key: str) -> list[Handoff]:
        """The handoffs by which a session's work went on, near ones first. A fork is a task of its own."""
        found: list[Handoff] = []
        keys = [key]
        for source in keys:
            later = [h for h in self.out_of(source) if not h.forked and h not in found]
            found += later
            keys += [handoff.target.key for handoff in later if handoff.target.id]
        return found

    def task(self, key: str) -> str:
        """The key of the session in which this one's task began."""
        for handoff in self.ancestry(key):
            if handoff.forked:
                break
            key = handoff.source.key
        return key

    def handed_on(self, status: Status) -> bool:
        """Whether the session's present ending has been handed to another agent."""
        return any(handoff.ending == status.mark for handoff in self.out_of(status.key))

    def being_placed(self, status: Status) -> bool:
        """Half a placement looks like a session that was killed."""
        return status.state == "interrupted" and any(h.target.key == status.key for h in self.pending)

    def one_for_each_task(self, statuses: Sequence[Status]) -> list[Status]:
        """Each task at its newest session, in the order given. A session at work is never hidden."""
        by_age = sorted(statuses, key=lambda status: status.updated_at)
        moved: dict[str, str] = {}  # the task of each session to which an agent moved one of its own
        newest = {}
        for status in sorted(by_age, key=lambda status: not status.glance.continued_in):
            task = moved.get(self.task(status.key)) or self.task(status.key)
            if status.glance.continued_in:
                moved[f"{status.label}:{status.glance.continued_in}"] = task
            newest[task] = status.key
        shown = set(newest.values())
        return [status for status in statuses if status.key in shown or status.active]

    def tip(self, key: str) -> Side | None:
        """Where a session's work went on last; None if it was never handed to a session that is known."""
        seen: list[Side] = []
        while (later := [h.target for h in self.out_of(key) if h.target.id]) and later[-1] not in seen:
            seen.append(later[-1])
            key = later[-1].key
        return seen[-1] if seen else None


def link_seeded(records: Records, catalog: Catalog, *, save: bool = True) -> list[Handoff]:
    """Find the sessions that seeded targets have made since, and return every handoff."""
    handoffs = records.handoffs()
    for at, handoff in enumerate(handoffs):
        unlinked = handoff.target.id is None and not handoff.pending
        if unlinked and time.time() - handoff.created < _SEED_PATIENCE:
            with suppress(SegueError, OSError):
                if ref := _seeded_session(handoff, catalog):
                    handoffs[at] = replace(
                        handoff, target=replace(handoff.target, id=ref.id, path=ref.location)
                    )
                    if save:
                        records.save(handoffs[at])
    return handoffs


def _seeded_session(handoff: Handoff, catalog: Catalog) -> Ref | None:
    """The sentence names the brief, whose folder is the handoff's id: two that start at once still differ."""
    from converters import pipeline

    store = catalog.store(handoff.target.label)
    agent = catalog.agent(store.agent)
    for ref in sorted(catalog.sessions(store) or (), key=lambda ref: ref.modified):
        if ref.modified >= handoff.created - 2 and same_folder(agent.probe(ref).cwd, handoff.cwd):
            session = pipeline.read(ref, agent, pipeline.keep_for(0))
            opening = next((m for m in session.earlier + session.messages if m.origin != "context"), None)
            if opening and opening.origin == "segue" and handoff.id in opening.text:
                return ref
    return None
