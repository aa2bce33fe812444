"""The first agent of a run. It starts before the rest of Segue is imported, so this imports little."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Agent, Launch, Store
from converters.agents.kit import configs
from converters.agents.kit.ids import new_uuid
from converters.agents.kit.unattended import Opening, among
from converters.agents.launching import launch_of, obstacle, reporting
from converters.agents.records import Wanted, level_of
from converters.errors import SegueError
from converters.support import programs
from watcher.settings.catalog import Catalog


class Asked(Struct, frozen=True, kw_only=True):
    """What the person asked for. None follows the settings."""

    agent: str
    arguments: tuple[str, ...] = ()
    then: tuple[str, ...] | None = None
    prompt: str | None = None
    headless: bool = False
    allow: Wanted | None = None


class First(Struct, frozen=True):
    store: Store
    argv: tuple[str, ...]
    env: dict[str, str | None]
    session: str | None = None  # its id, where Segue chose that


def errand(catalog: Catalog, asked: Asked) -> str | None:
    """The argument, if any, with which the agent holds no conversation in this terminal."""
    agent = catalog.agent(asked.agent)
    return among(asked.arguments, agent.unattended().errands) if agent.unattended else None


def untouched(catalog: Catalog, asked: Asked) -> First:
    """The agent with the person's arguments, and nothing of Segue's."""
    return _first(catalog, catalog.store(asked.agent), Launch(asked.arguments, False))


def supervised(catalog: Catalog, asked: Asked, notes: Path) -> First:
    store, agent = catalog.store(asked.agent), catalog.agent(asked.agent)
    name = catalog.name(store.label)
    for label in asked.then or ():  # a misspelling should not come to light at night
        programs.command(catalog.store(label))
    if agent.seeded_only:
        raise SegueError(f"Segue cannot read {name}'s sessions.", "Name it in --then instead.")
    wanted = Opening(
        store=store,
        cwd=Path.cwd(),
        prompt=asked.prompt,
        allow=level_of(asked.allow),
        headless=asked.headless,
        arguments=asked.arguments,
    )
    if why := obstacle(agent, wanted):
        raise SegueError(f"{name} cannot be run so. {why}", "Choose another agent, or another level.")
    if asked.headless and _would_ask_trust(agent, wanted):
        raise SegueError(
            f"{name} has not been told to trust {wanted.cwd}.",
            "Start it there once, and answer its question.",
        )
    new_id = new_uuid()
    launch = launch_of(agent, replace(wanted, unattended=True, new_id=new_id))
    if asked.prompt and not launch.submits:
        raise SegueError(f"{name} cannot be sent a first prompt here.", "Leave out --prompt, and type it.")
    launch = replace(launch, env={**launch.env, **reporting(agent, store, str(wanted.cwd), notes)})
    named = any(word.endswith(new_id) for word in launch.args)
    return replace(_first(catalog, store, launch), session=new_id if named else None)


def _would_ask_trust(agent: Agent, wanted: Opening) -> bool:
    with configs.insisting():
        return agent.unattended is not None and agent.unattended().would_ask_trust(wanted.store, wanted.cwd)


def _first(catalog: Catalog, store: Store, launch: Launch) -> First:
    env = {variable: store.env.get(variable) for variable in catalog.agent(store.agent).variables}
    return First(store, (*programs.command(store), *launch.args), env | dict(launch.env))
