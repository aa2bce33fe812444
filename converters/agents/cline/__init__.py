"""Cline: its command line, and the editor extensions that share its store."""

from converters.agents.cline import store
from converters.agents.cline.tools import TOOLS
from converters.agents.contract import PROVIDER_KEYS, Agent
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="cline",
        name="Cline",
        program="cline",
        tested_version="3.0.76",
        window=200_000,
        own_prompt=6_000,
        alternates=True,
        model=model.model,
        variables=("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"),
        keys=(*PROVIDER_KEYS, "CLINE_API_KEY"),
        instruction_files=("AGENTS.md",),
        tools=TOOLS,
        result_images=False,
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=probe.recognise,
        probe=probe.probe,
        owner=owner.owner,
        read=reader.read,
        recent=reader.recent,
        new_id=writer.new_id,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
