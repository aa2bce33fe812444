"""The session that a person means by `agent:id`, an id's prefix or a path."""

import os
import time
from pathlib import Path

from converters.agents import BUILT_IN
from converters.agents.contract import Ref
from converters.errors import SegueError
from converters.support.files import open_regular, reading
from converters.text import one_line
from watcher.sessions.evidence import look
from watcher.sessions.index import Index
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_LIST = "`segue list --all` shows every session."


def find(given: str, catalog: Catalog) -> Status:
    label, colon, prefix = given.partition(":")
    agent_id = label.partition("@")[0]
    if colon and (agent_id in BUILT_IN or agent_id in catalog.ids):
        ref = _by_prefix(given, prefix, catalog, label)
    elif os.path.lexists(given) or any(separator in given for separator in "/\\"):
        ref = _by_path(Path(given).absolute(), catalog)
    elif colon:
        raise SegueError(
            f"There is no agent called {one_line(label)!r}.", f"Choose from: {', '.join(catalog.ids)}."
        )
    else:
        ref = _by_prefix(given, given, catalog, None)
    with reading(ref.path):
        return look(ref, catalog, Index(None), time.time())  # one probe costs less than opening the index


def _by_prefix(given: str, prefix: str, catalog: Catalog, label: str | None) -> Ref:
    stores = [catalog.store(label)] if label else catalog.used_stores()
    found = [ref for store in stores for ref in catalog.sessions(store, prefix) or ()] if prefix else []
    if not found and prefix and label and "@" not in label:  # the agent's other accounts
        found = [
            ref for store in catalog.stores_of(label)[1:] for ref in catalog.sessions(store, prefix) or ()
        ]
    found = [ref for ref in found if ref.id == prefix] or found
    if len(found) > 1:
        named = ", ".join(one_line(ref.key) for ref in found[:4]) + (", …" if len(found) > 4 else "")
        raise SegueError(f"{one_line(given)!r} is ambiguous: it matches {named}.", "Give more of the id.")
    if not found:
        raise SegueError(
            f"No session matches {one_line(given)!r}.", next(iter(catalog.failures.values()), _LIST)
        )
    return found[0]


def _by_path(path: Path, catalog: Catalog) -> Ref:
    with reading(path):
        open_regular(path).close()
        for agent_id in catalog.ids:
            agent, stores = catalog.agent(agent_id), catalog.stores_of(agent_id)
            holding = [store for store in stores if path.is_relative_to(store.root)]
            store = max(holding, key=lambda store: len(store.root.parts), default=stores[0])
            if ref := agent.recognise(store, path):
                return ref
    raise SegueError(f"{one_line(str(path), 300)} is not a transcript of any agent that Segue knows.", _LIST)
