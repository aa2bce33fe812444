"""Which session came from which, and the one history that runs through them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.ir import Session
from converters.passes.join import join
from converters.passes.own_words import taken_over_at
from converters.passes.relocate import relocate
from converters.support.paths import same_folder
from watcher.catalog import Catalog
from watcher.records import Handoff, Records, Side

_SEED_PATIENCE = 7 * 86400  # seconds for which a seeded target's session is looked for


class Lineage:
    def __init__(self, handoffs: Sequence[Handoff]) -> None:
        self.handoffs = handoffs
        self._from: dict[str, list[Handoff]] = {}
        for handoff in handoffs:
            self._from.setdefault(handoff.source.key, []).append(handoff)
        self._into = {handoff.target.key: handoff for handoff in handoffs if handoff.target.id}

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

    def tip(self, key: str) -> Side | None:
        """Where a session's work went on last; None if it was never handed to a session that is known."""
        seen: list[Side] = []
        while (later := [h.target for h in self.out_of(key) if h.target.id]) and later[-1] not in seen:
            seen.append(later[-1])
            key = later[-1].key
        return seen[-1] if seen else None


def locate(side: Side, catalog: Catalog) -> Ref | None:
    """In the store where it was recorded, even if the variables now lead elsewhere."""
    with suppress(SegueError, OSError):
        agent = catalog.agent(side.label)
        stores = sorted(catalog.stores_of(agent.id), key=lambda store: store.label != side.label)
        store = next((store for store in stores if str(store.root) == side.root), None)
        store = store or replace(stores[0], root=Path(side.root), name=side.label.partition("@")[2])
        if side.id and side.path:
            listed = (ref for ref in agent.sessions(store, side.id) if ref.id == side.id)
            if found := next(listed, None):
                return found
            stray = agent.recognise(store, Path(side.path))
            return stray if stray and stray.id == side.id else None
    return None


def whole_history(ref: Ref, catalog: Catalog, lineage: Lineage, keep: int | None) -> Session:
    """A session joined to the originals that it continues, as far back as they can still be read."""
    chain = [pipeline.read(ref, catalog.agent(ref.store.agent), keep)]
    handoffs = []
    for handoff in lineage.ancestry(ref.key):
        source = locate(handoff.source, catalog)
        if source is None or taken_over_at(chain[-1].messages) is None:
            break
        try:
            chain.append(pipeline.read(source, catalog.agent(source.store.agent), keep))
        except SegueError:
            break
        handoffs.append(handoff)
    history = chain.pop()
    while chain:
        handoff = handoffs.pop()
        history = join(relocate(history, handoff.cwd), handoff.source.point, chain.pop())
    return history


def link_seeded(records: Records, catalog: Catalog, *, save: bool = True) -> list[Handoff]:
    """Find the sessions that seeded targets have made since, and return every handoff."""
    handoffs = records.handoffs()
    for at, handoff in enumerate(handoffs):
        if handoff.target.id is None and time.time() - handoff.created < _SEED_PATIENCE:
            with suppress(SegueError, OSError):
                if ref := _seeded_session(handoff, catalog):
                    handoffs[at] = replace(
                        handoff, target=replace(handoff.target, id=ref.id, path=str(ref.path))
                    )
                    if save:
                        records.save(handoffs[at])
    return handoffs


def _seeded_session(handoff: Handoff, catalog: Catalog) -> Ref | None:
    """The sentence names the brief, whose folder is the handoff's id: two that start at once still differ."""
    store = catalog.store(handoff.target.label)
    agent = catalog.agent(store.agent)
    for ref in sorted(catalog.sessions(store) or (), key=lambda ref: ref.modified):
        if ref.modified >= handoff.created - 2 and same_folder(agent.probe(ref).cwd, handoff.cwd):
            session = pipeline.read(ref, agent, pipeline.keep_for(0))
            opening = next((m for m in session.earlier + session.messages if m.origin != "context"), None)
            if opening and opening.origin == "segue" and handoff.id in opening.text:
                return ref
    return None
