"""What a target may do, and whether it can be opened so. Segue never grants trust."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.kit.unattended import Opening
from converters.agents.launching import obstacle
from converters.agents.records import Powers, Wanted
from converters.ir import Session
from converters.setup.differences import Workplace
from watcher.handoff import cautions, environments, powers, refusals
from watcher.handoff.cautions import Caution
from watcher.handoff.context import Context
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Terms
from watcher.home import journal
from watcher.home.records import DamagedRecordsError
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_NAMED = 5


def would_ask_trust(catalog: Catalog, store: Store, cwd: str) -> bool:
    """False too of an agent whose records Segue does not know."""
    agent = catalog.agent(store.agent)
    return agent.unattended is not None and agent.unattended().would_ask_trust(store, Path(cwd))


def _unreadable(catalog: Catalog, store: Store, folder: Path) -> str:
    return " ".join(map(str, Workplace(catalog.agent(store.agent), store, folder).faults()))


class Permit(powers.Granted, frozen=True):
    had: Powers  # the source's


def permit(
    context: Context, source: Status, store: Store, cwd: str, terms: Terms, *, planning: bool = False
) -> Permit | Refusal:
    """For a handoff, and for going on in the source itself."""
    had = powers.of_session(context, source, cwd)
    wanted = terms.start.allow
    if planning and (terms.must_start or wanted != "own"):  # otherwise it opens, and waits for the person
        wanted = "read"
    earlier = powers.before(context, source, had, store)
    plain = Opening(
        store=environments.as_seen(context, source, store) if terms.start.wanted else store,
        cwd=Path(cwd),
        headless=terms.start.headless,
        unattended=terms.consent.unattended,
    )
    found = powers.granted(
        context.catalog.agent(store.agent),
        plain,
        wanted,
        earlier or had,
        returning=earlier is not None,
        there=not terms.must_start,
    )
    if refused := refusal(context.catalog, opening := found.opening):
        return refused
    if found.unkept and terms.start.allow == "least":
        why = f"It cannot be held to {listed(found.unkept)}."
        return refusals.Unguarded(store.label, opening.allow, opening.headless, why)
    # A command is shown, so it is made without the task's environment.
    return Permit(replace(opening, store=store), found.given, found.unkept, had)


def listed(names: Sequence[str]) -> str:
    """For a sentence that says what a target is not held to."""
    more = [f"{len(names) - _NAMED} more"] if len(names) > _NAMED else []
    return ", nor to ".join([*names[:_NAMED], *more])


def foreseen(catalog: Catalog, store: Store, wanted: Wanted, folder: Path) -> dict[str, tuple[str, ...]]:
    """For each agent that has run here, what its settings forbid in a folder that this target would not be held to."""
    found = {}
    for source in (one for one in catalog.used_stores() if one.label != store.label):
        had = powers.of_agent(catalog.agent(source.agent), Opening(store=source, cwd=folder), unknown="edit")
        plain = Opening(store=store, cwd=folder, unattended=True)
        if had.guards and (
            unkept := powers.granted(catalog.agent(store.agent), plain, wanted, had, returning=False).unkept
        ):
            found[source.label] = unkept
    return found


def refusal(catalog: Catalog, wanted: Opening) -> Refusal | None:
    store = wanted.store
    if why := _unreadable(catalog, store, wanted.cwd):
        return refusals.UnreadableSettings(store.label, wanted.allow, wanted.headless, why)
    if why := obstacle(catalog.agent(store.agent), wanted):
        return refusals.CannotHonour(store.label, wanted.allow, wanted.headless, why)
    # Headless, an agent would not ask, and some would run the project's hooks all the same.
    if (wanted.unattended or wanted.headless) and would_ask_trust(catalog, store, str(wanted.cwd)):
        return refusals.NotTrusted(store.label, str(wanted.cwd))
    return None


def obstacle_anywhere(catalog: Catalog, wanted: Opening) -> str:
    """Why the agent cannot be opened so, whatever the folder; empty if it can."""
    store = wanted.store
    return _unreadable(catalog, store, store.root) or obstacle(catalog.agent(store.agent), wanted)


def in_folder(catalog: Catalog, wanted: Opening) -> list[Caution]:
    asks = would_ask_trust(catalog, wanted.store, str(wanted.cwd))
    return [cautions.AsksTrust(wanted.store.label)] if asks else []


def is_planning(history: Session, task: str) -> bool:
    """Whether the task is in plan mode. An agent that Segue opened read-only does not record that itself."""
    if history.pending.read_only:
        return True
    held = []
    with suppress(DamagedRecordsError):  # the task's chain is unknown too, and the handoff sets them aside
        held = [entry.at for entry in journal.entries(task=task, kind="read-only", inner=True)]
    return bool(held) and not any(m.is_prompt and (m.at or 0) > max(held) for m in history.messages)


def hold_read_only(task: str) -> None:
    """Until the person next speaks."""
    journal.add(journal.Entry(kind="read-only", at=time.time(), task=task, session=task, mark=""))
