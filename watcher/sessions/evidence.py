"""Gathering the evidence on one session, or on all of them."""

import heapq
import time
from collections.abc import Iterable

from msgspec.structs import replace

from converters.agents.contract import Agent, Glance, Owner, Ref, Store
from converters.errors import SegueError
from converters.support.files import reading
from watcher.sessions.index import Index
from watcher.sessions.state import Reported, Status, judge, needs_owner
from watcher.settings.catalog import Catalog

_MANY = 100  # sessions, from which loading the whole index may be quicker than asking for each
_JUST_NOW = 60  # seconds in which a session's owner may have written its last words and gone


def refreshed(ref: Ref, agent: Agent) -> Ref | None:
    """The session as it is now; None if it is gone."""
    for found in agent.touched(ref.store, ref.path):
        if found.id == ref.id:
            return found
    if is_stray(ref, agent):
        return agent.recognise(ref.store, ref.path) if ref.path.is_file() else None
    return next((found for found in agent.sessions(ref.store, ref.id) if found.id == ref.id), None)


def is_stray(ref: Ref, agent: Agent) -> bool:
    """True of a transcript that was named by its path, and that its store does not hold."""
    return not ref.path.is_relative_to(ref.store.root) and not any(
        found.path == ref.path for found in agent.sessions(ref.store, ref.id)
    )


def look(ref: Ref, catalog: Catalog, index: Index, now: float, known: Owner | None = None) -> Status:
    """`known` is an owner that the caller has just seen alive, to spare a search for it."""
    agent = catalog.agent(ref.store.agent)
    cached = index.get(ref)
    glance = cached or masked_glance(ref, agent)
    owner, reported = None, None
    if needs_owner(glance, now):
        owner, reported = _owner(ref, glance, agent, known)
    open_turn = glance.ending in ("open", "waiting")
    # An open turn can end in a log, which moves no revision; or between the probe and the owner's exit.
    if open_turn and (now - ref.modified < _JUST_NOW if owner is None else cached):
        glance = masked_glance(ref, agent)
    if glance != cached and not (owner and open_turn):
        index.put(ref, glance)
    unowned = owner is None or (reported is not None and reported.event == "opened")
    if glance.ending in ("open", "waiting") and unowned:
        from watcher.sessions.hook_evidence import was_closed_at_approval

        if was_closed_at_approval(ref, glance, agent):
            glance = replace(glance, reason="cancelled")
    if agent.on_screen and reported:
        from watcher.sessions import screen_evidence

        glance = screen_evidence.amended(ref, glance, agent, reported, now)
    return judge(ref, glance, owner, now, 60 * catalog.settings.notifications.stall_minutes, reported)


def _owner(
    ref: Ref, glance: Glance, agent: Agent, known: Owner | None = None
) -> tuple[Owner | None, Reported | None]:
    from converters.agents.kit import hosts, owners
    from converters.support import namespaces
    from watcher.sessions.hook_evidence import weigh

    found = known or agent.owner(ref, glance)
    unknown = found is not None and found.unknown
    owner, reported = weigh(ref, glance, agent, None if unknown else found)
    if owner is None:
        unseen = unknown or (owners.may_go_on(glance) and namespaces.is_across_wsl(ref.store.root))
        return (owners.UNKNOWN if unseen else None), None
    if (host := hosts.host_of(owner.pid, owner.identity)) is not None:
        owner = replace(owner, sole=False, host=host or owner.host)
    return owner, reported


def masked_glance(ref: Ref, agent: Agent) -> Glance:
    from watcher.sessions import masking

    return masking.glance(ref, agent)


def look_again(status: Status, catalog: Catalog) -> Status:
    """A session as it is now."""
    with reading(status.ref.path):
        if ref := refreshed(status.ref, catalog.agent(status.label)):
            return look(ref, catalog, Index(None), time.time())
    raise SegueError("That session is no longer in its store.", "`segue list` shows those that are.")


def owner_of(status: Status, catalog: Catalog) -> Owner | None:
    """Whatever its state. A status names its owner only where the state depends on one."""
    agent = catalog.agent(status.label)
    return _owner(status.ref, status.glance, agent)[0]


def survey(
    catalog: Catalog, index: Index, stores: Iterable[Store], since: float = 0, *, at_least: int = 0
) -> tuple[list[Status], list[tuple[Ref, Exception]]]:
    """Every conversation changed since a time, and those that could not be read.

    Each store's `at_least` newest sessions count, however old they are.
    """
    now = time.time()
    statuses, unreadable = [], []
    for store in stores:
        refs = catalog.sessions(store) or []
        newest = heapq.nlargest(at_least, (ref.modified for ref in refs))
        oldest_wanted = min([since, *newest])
        wanted = [ref for ref in refs if ref.modified >= oldest_wanted]
        if len(wanted) > max(_MANY, len(refs) / 10):
            index.preload()
        for ref in wanted:
            try:
                status = look(ref, catalog, index, now)
            except Exception as error:  # one odd file must not hide the others
                unreadable.append((ref, error))
                continue
            if status.glance.ending != "empty":
                statuses.append(status)
    index.save()
    return statuses, unreadable
