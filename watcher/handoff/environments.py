"""The next agent starts with the environment that the stopped one started with."""

import os
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from converters.agents.contract import Owner, Store
from converters.support import processes, programs, variables
from watcher.handoff.context import Context
from watcher.handoff.steps import Command
from watcher.home import kept_environments
from watcher.sessions.state import Status
from watcher.settings import standing_order
from watcher.settings.catalog import Catalog

_HOMES = ("HOME", "USERPROFILE")  # they move a store too, and so must be Segue's


def of(
    catalog: Catalog, task: str, source: Status, owner: Owner | None, *, keep: bool = False
) -> dict[str, str] | None:
    """The task's environment, where that is known."""
    kept, agent = kept_environments.find(task), catalog.agent(source.label)
    # An editor gives its agent an environment of its own making, and an unproven owner may be another's.
    if owner is None or owner.unknown or owner.host or (kept and not owner.sole):
        return kept
    started = processes.environment(processes.launcher(owner.pid, agent.program))
    if "PATH" not in started or processes.identity(owner.pid) != owner.identity:
        return kept
    found = variables.without(variables.as_before_launch(started, kept or catalog.env), agent.session_marks)
    if keep:
        kept_environments.keep(task, found)
    return found


def _known(context: Context, source: Status | None, *, keep: bool = False) -> dict[str, str] | None:
    """None under `segue run`, which has that environment itself."""
    if source is None or context.child:
        return None
    return of(context.catalog, context.lineage.task(source.key), source, context.owner(source), keep=keep)


def as_seen(context: Context, source: Status, store: Store) -> Store:
    """A store under the task's environment, in which a variable may grant or forbid something."""
    if not (known := _known(context, source)):
        return store
    own = (*context.catalog.agent(store.agent).variables, *_HOMES, "PATH")
    return replace(
        store, env=variables.without(known, own) | {n: store.env[n] for n in own if n in store.env}
    )


def inheritance(context: Context, source: Status | None) -> Callable[[Command, str], Command]:
    """What gives the source's environment to a command for an agent."""
    known = _known(context, source, keep=standing_order.is_on(context.settings.auto))
    return partial(_inheriting, context, source, known) if source and known else lambda command, _: command


def _inheriting(
    context: Context, source: Status, known: dict[str, str], command: Command, to: str
) -> Command:
    agent, store = context.catalog.account(to)
    inherited, changes = variables.without(known, (*agent.session_marks, *_HOMES)), command.env
    inherited |= {name: store.env[name] for name in _HOMES if name in store.env}
    # The keys are those of the first of this agent's accounts to have had the task.
    accounts = [
        *(handoff.source.label for handoff in context.lineage.ancestry(source.key)[::-1]),
        source.label,
    ]
    if next((label for label in accounts if label.partition("@")[0] == agent.id), to) != to:
        routes = [
            name
            for name in variables.named(inherited, agent.routes)
            if store.env.get(name) != inherited[name]
        ]
        changes = dict.fromkeys([*variables.named(inherited, agent.keys), *routes]) | changes
    if not programs.which(store.command[0], inherited):  # then its interpreter may be missing too
        inherited["PATH"] = os.pathsep.join(filter(None, [inherited.get("PATH"), store.env.get("PATH")]))
    argv, program = command.argv, len(store.command)
    alone = [word for word in agent.without_daemon(store, argv) if word not in argv]
    return replace(command, argv=(*argv[:program], *alone, *argv[program:]), env=changes, inherited=inherited)
