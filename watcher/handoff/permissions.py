"""What a target may do, and whether it can be opened so. Segue never raises a level, and never grants trust."""

import time
from contextlib import suppress
from pathlib import Path

from converters.agents.contract import Allow, Store
from converters.agents.kit.unattended import Opening
from converters.agents.launching import obstacle
from converters.ir import Session
from converters.setup.differences import Workplace
from watcher.handoff import cautions, refusals
from watcher.handoff.cautions import Caution
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Terms
from watcher.home import journal
from watcher.home.records import DamagedRecordsError
from watcher.settings.catalog import Catalog


def would_ask_trust(catalog: Catalog, store: Store, cwd: str) -> bool:
    """False too of an agent whose records Segue does not know."""
    agent = catalog.agent(store.agent)
    return agent.unattended is not None and agent.unattended().would_ask_trust(store, Path(cwd))


def _unreadable(catalog: Catalog, store: Store, folder: Path) -> str:
    return " ".join(map(str, Workplace(catalog.agent(store.agent), store, folder).faults()))


def opening(store: Store, cwd: str, terms: Terms, *, planning: bool = False) -> Opening:
    """How the terms have the target opened. It still lacks the session and the prompt."""
    allow: Allow = terms.start.allow
    if planning and (terms.must_start or allow != "own"):  # otherwise it opens, and waits for the person
        allow = "read"
    return Opening(
        store=store,
        cwd=Path(cwd),
        allow=allow,
        headless=terms.start.headless,
        unattended=terms.consent.unattended,
    )


def refusal(catalog: Catalog, wanted: Opening) -> Refusal | None:
    store = wanted.store
    if why := _unreadable(catalog, store, wanted.cwd):
        return refusals.UnreadableSettings(store.label, wanted.allow, wanted.headless, why)
    if why := _obstacle(catalog, wanted):
        return refusals.CannotHonour(store.label, wanted.allow, wanted.headless, why)
    # Headless, an agent would not ask, and some would run the project's hooks all the same.
    if (wanted.unattended or wanted.headless) and would_ask_trust(catalog, store, str(wanted.cwd)):
        return refusals.NotTrusted(store.label, str(wanted.cwd))
    return None


def obstacle_anywhere(catalog: Catalog, wanted: Opening) -> str:
    """Why the agent cannot be opened so, whatever the folder; empty if it can."""
    return _unreadable(catalog, wanted.store, wanted.store.root) or _obstacle(catalog, wanted)


def _obstacle(catalog: Catalog, wanted: Opening) -> str:
    agent = catalog.agent(wanted.store.agent)
    if why := obstacle(agent, wanted):
        return why
    if wanted.unattended and not wanted.headless and agent.hooks:
        from watcher.hooks import connections

        if connections.connection(agent, wanted.store).state == "pending":
            return agent.hooks(wanted.store).pending()  # it would stop at a review of Segue's hook
    return ""


def in_folder(catalog: Catalog, wanted: Opening) -> list[Caution]:
    asks = would_ask_trust(catalog, wanted.store, str(wanted.cwd))
    return [cautions.AsksTrust(wanted.store.label)] if asks else []


def is_planning(history: Session, task: str) -> bool:
    """Whether the task is in plan mode. An agent that Segue opened read-only does not record that itself."""
    if history.pending.read_only:
        return True
    held = []
    with suppress(DamagedRecordsError):  # the task's chain is unknown too, and the handoff sets them aside
        held = [entry.at for entry in journal.entries(task=task, inner=True) if entry.kind == "read-only"]
    return bool(held) and not any(m.is_prompt and (m.at or 0) > max(held) for m in history.messages)


def hold_read_only(task: str) -> None:
    """Until the person next speaks."""
    journal.add(journal.Entry(kind="read-only", at=time.time(), task=task, session=task, mark=""))
