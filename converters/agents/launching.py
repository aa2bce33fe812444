"""Opening any agent: through its `unattended` where it has that, and else through `resume` and `start`."""

from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Agent, Launch, Store
from converters.agents.kit.unattended import NOTES, Opening, among


def launch_of(agent: Agent, wanted: Opening) -> Launch:
    if agent.unattended and not agent.is_source_only(wanted.store):
        return agent.unattended().launch(wanted)
    if wanted.ref:
        return agent.resume(wanted.ref, wanted.prompt)
    if wanted.prompt:
        plain = agent.start(wanted.store, wanted.prompt, wanted.brief or wanted.cwd)
        return replace(plain, args=(*wanted.arguments, *plain.args))
    return Launch(wanted.arguments, False)


def reporting(agent: Agent, store: Store, cwd: str, notes: Path) -> dict[str, str]:
    """The variables under which `segue run` starts an agent."""
    own = agent.unattended().reporting(store, Path(cwd), notes) if agent.unattended else {}
    return {NOTES: str(notes), **own}


def obstacle(agent: Agent, wanted: Opening) -> str:
    """Why the agent cannot be opened so; empty if it can."""
    source_only = agent.is_source_only(wanted.store)
    if source_only and wanted.unattended:
        return "Segue could not stop it again, so it starts it only when you ask."
    if agent.unattended is None or source_only:
        plain = wanted.allow == "own" and not wanted.headless
        return "" if plain else "Segue can open it only in a terminal, with its own settings."
    way = agent.unattended()
    given = among((*wanted.store.command[1:], *wanted.arguments), way.level_options)
    if given and wanted.allow != "own":
        return f"Its command already sets its permissions, with {given}."
    return way.obstacle(wanted)
