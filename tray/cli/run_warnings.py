"""What `segue run` can tell, before its agent starts, of those that are to take over."""

from collections.abc import Iterator
from pathlib import Path

from converters.agents.kit.unattended import Opening
from converters.errors import SegueError
from watcher.handoff import checkpointing, permissions, powers, started
from watcher.run.first import Asked, First
from watcher.settings.catalog import Catalog


def passed_over(catalog: Catalog, asked: Asked, first: First, labels: tuple[str, ...]) -> Iterator[str]:
    """Up to the first that could take the task."""
    here, source = Path.cwd(), catalog.agent(asked.agent)
    if problem := checkpointing.obstacle(catalog, str(here)):
        yield f"No other agent will take over, since no checkpoint can be taken. {problem}"
        return
    options = started.given_in(source, list(first.argv))
    had = powers.of_agent(source, Opening(store=first.store, cwd=here), options, "edit")
    for label in labels:
        try:
            (agent, store), wanted = catalog.account(label), asked.allow or catalog.settings.allowed(label)
            plain = Opening(store=store, cwd=here, unattended=True, headless=asked.headless)
            unkept = powers.granted(agent, plain, wanted, had, returning=False).unkept
            if permissions.would_ask_trust(catalog, store, str(here)):
                why = "It has not been told to trust this folder. Start it here once, and answer it."
            elif (question := agent.question(store, here)) and not question.skippable:
                why = f"It would stop at “{question.words}”. Start it here once, and answer that."
            elif unkept and wanted == "least":
                why = f"It cannot be held to {permissions.listed(unkept)}. `--allow same` accepts that."
            else:
                return
        except SegueError as error:
            why = str(error)
        yield f"At a limit, {catalog.name(label)} will be passed over. {why}"
