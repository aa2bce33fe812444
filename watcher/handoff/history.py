"""The one history that runs through a line of handoffs."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.ir import Message, Session, Text
from converters.losses import with_losses
from converters.passes.join import join, until
from converters.passes.own_words import taken_over_at
from converters.passes.relocate import relocate
from converters.secrets import Masker
from converters.support.files import reading
from watcher.handoff.lineage import Lineage
from watcher.home.records import Handoff, Side
from watcher.sessions.masking import masker_after, recite_to
from watcher.settings.catalog import Catalog

# What a successor's own copy of the history lacks, and only joining would have restored.
_LEFT_BEHIND = ("output-trimmed", "text-trimmed", "turns-reduced", "turns-dropped", "image")
_SAMPLE = 40  # characters of a message that go into a digest; a bounded read keeps at least these


def locate(side: Side, catalog: Catalog) -> Ref | None:
    """In the store where it was recorded, even if the variables now lead elsewhere.

    None if it is gone. Raises if the store cannot be read, which is not the same.
    """
    agent_id, _, name = side.label.partition("@")
    if not side.id or agent_id not in catalog.ids:
        return None
    agent = catalog.agent(agent_id)
    stores = sorted(catalog.stores_of(agent_id), key=lambda store: store.label != side.label)
    store = next((store for store in stores if str(store.root) == side.root), None)
    store = store or replace(stores[0], root=Path(side.root), name=name)
    with reading(store.root):
        if found := next((ref for ref in agent.sessions(store, side.id) if ref.id == side.id), None):
            return found
        stray = side.path and Path(side.path).is_file() and agent.recognise(store, Path(side.path))
    return stray if stray and stray.id == side.id else None


def digest(messages: Sequence[Message]) -> str:
    """Of a session's own prompts and its last message. A rewind changes it; how much was read does not."""
    own = messages[taken_over_at(tuple(messages)) or 0 :]
    parts = [_sample(message) for message in own if message.is_prompt]
    if own:
        last = own[-1]
        parts += [last.role, *(call.id for call in last.calls), *(result.call_id for result in last.results)]
    return f"{zlib.crc32(repr(parts).encode(errors='replace')):08x}"


def _sample(prompt: Message) -> str:
    texts = [block.text for block in prompt.blocks if type(block) is Text and not block.text.startswith("[")]
    return "".join(texts)[:_SAMPLE]


def still_holds(original: Session, side: Side) -> bool:
    """Whether all that was handed over is still on the original's live branch."""
    handed = until(original.messages, side.point)
    if not handed or (side.point is not None and not any(m.at == side.point for m in handed)):
        return False
    return not side.digest or digest(handed) == side.digest


def whole_history(ref: Ref, catalog: Catalog, lineage: Lineage, keep: int | None) -> Session:
    """A session joined to the originals that it continues, as far back as they are as they were."""
    chain = [pipeline.read(ref, catalog.agent(ref.store.agent), keep)]
    handoffs = []
    for handoff in lineage.ancestry(ref.key):
        if taken_over_at(chain[-1].earlier + chain[-1].messages) is None:
            break
        original = _original(handoff, catalog, keep)
        if original is None:
            lacking = {loss.kind: loss.count for loss in handoff.losses if loss.kind in _LEFT_BEHIND}
            chain[-1] = with_losses(chain[-1], lacking)
            break
        chain.append(original)
        handoffs.append(handoff)
    history = chain.pop()
    while chain:
        handoff = handoffs.pop()
        later, goal = chain.pop(), history.pending.goal
        history = join(relocate(history, handoff.cwd), handoff.source.point, later)
        if goal and not later.pending.goal and not _has_spoken_in(later):
            history = replace(history, pending=replace(history.pending, goal=goal))
    return history


def _has_spoken_in(successor: Session) -> bool:
    messages = successor.earlier + successor.messages
    return any(message.is_prompt for message in messages[taken_over_at(messages) or 0 :])


def task_masker(ref: Ref, catalog: Catalog, lineage: Lineage) -> Masker:
    """It has heard the session, and those that this was handed on from."""
    earlier: list[Ref] = []
    for handoff in lineage.ancestry(ref.key):
        with suppress(SegueError):
            earlier += filter(None, [locate(handoff.source, catalog)])
    masker = masker_after((one, catalog.agent(one.store.agent)) for one in earlier)
    recite_to(masker, ref, catalog.agent(ref.store.agent))
    return masker


def _original(handoff: Handoff, catalog: Catalog, keep: int | None) -> Session | None:
    try:
        ref = locate(handoff.source, catalog)
        original = ref and pipeline.read(ref, catalog.agent(ref.store.agent), keep)
    except SegueError:  # the successor has its own copy of the history
        return None
    return original if original and still_holds(original, handoff.source) else None
