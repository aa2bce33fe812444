"""Hermes Agent."""

from converters.agents.contract import PROVIDER_KEYS, Agent
from converters.agents.hermes import store
from converters.agents.hermes.tools import TOOLS
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="hermes",
        name="Hermes",
        program="hermes",
        tested_version="0.19.0",
        window=200_000,
        own_prompt=13_000,
        alternates=True,
        model=model.model,
        variables=("HERMES_HOME",),
        session_marks=("HERMES_SESSION_*", "HERMES_UI_SESSION_ID"),
        keys=PROVIDER_KEYS,
        instruction_files=(".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules"),
        tools=TOOLS,
        imports=True,
        one_database=True,
        result_images=False,
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=owner.owner,
        interface_of=owner.interface_of,
        hooks=hooks.hooks,
        read=reader.read,
        recent=reader.recent,
        new_id=writer.new_id,
        place=writer.place,
        remove=writer.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
