"""The person's set-up in a handoff: whose it is, and the private file through which servers are lent."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Store
from converters.errors import SegueError
from converters.setup import differences
from converters.setup.differences import Workplace
from converters.support import files
from watcher.handoff.context import Context
from watcher.handoff.steps import Command
from watcher.home import paths
from watcher.home.records import Handoff
from watcher.sessions import projects
from watcher.sessions.state import Status

_KEPT = 7 * 86400  # seconds; an agent may read the file again for as long as it runs


def workplaces(context: Context, source: Status, cwd: str) -> tuple[Workplace, ...]:
    """The accounts that have worked on a task here, the newest first. A bundle came from none of them."""
    catalog = context.catalog
    stores: dict[tuple[str, str], Store] = {
        (source.ref.store.agent, str(source.ref.store.root)): source.ref.store
    }
    for handoff in context.lineage.ancestry(source.key):
        agent_id = handoff.source.label.partition("@")[0]
        if agent_id in catalog.ids:
            for store in catalog.stores_of(agent_id):
                if str(store.root) == handoff.source.root:
                    stores.setdefault((agent_id, handoff.source.root), store)
    # Another folder may hold other files, so it stands in only for one that has gone.
    ran_in = source.glance.cwd
    folder = Path(ran_in).resolve() if ran_in and projects.exists(ran_in) else Path(cwd)
    return tuple(Workplace(catalog.agent(store.agent), store, folder) for store in stores.values())


def with_lent_servers(command: Command, handoff: Handoff, request: pipeline.Request) -> Command:
    """Writes the file afresh for each launch, so that it holds only what is approved now."""
    _sweep()
    take_back(handoff.id)
    target = Workplace(request.target, request.store, Path(handoff.cwd))
    loan = request.with_mcp and differences.loan(request.workplaces, target, paths.lent_folder() / handoff.id)
    if not loan:
        return command
    files.publish(loan.file, [loan.content])
    program = len(request.store.command)
    argv = (*command.argv[:program], *loan.args, *command.argv[program:])
    return replace(command, argv=argv, env={**command.env, **loan.env})


def take_back(handoff_id: str) -> None:
    folder = paths.lent_folder() / handoff_id
    for entry in files.entries(folder):
        files.delete(Path(entry))
    with suppress(OSError):
        folder.rmdir()


def _sweep() -> None:
    """The files may hold keys, and so are not kept for ever."""
    for entry in files.entries(paths.lent_folder()):
        with suppress(OSError, SegueError):
            if time.time() - entry.stat().st_mtime > _KEPT:
                take_back(entry.name)
