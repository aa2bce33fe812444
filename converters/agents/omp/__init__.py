"""oh-my-pi, a fork of pi. Only what differs is here."""

from converters.agents.contract import PROVIDER_KEYS, Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.omp import store
from converters.agents.omp.tools import TOOLS
from converters.agents.pi.layout import VARIABLES
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="omp",
        name="oh-my-pi",
        program="omp",
        tested_version="18.2.3",
        window=200_000,
        own_prompt=15_000,
        alternates=True,
        model=model.model,
        variables=(*VARIABLES, "OMP_PROFILE", "PI_PROFILE", "PI_CONFIG_DIR"),
        session_marks=("PI_SESSION_*",),
        keys=PROVIDER_KEYS,
        instruction_files=("AGENTS.md", "CLAUDE.md"),
        tools=TOOLS,
        result_images=False,  # pi's writer places none
        stores=store.stores,
        sessions=store.LAYOUT.sessions,
        watched=store.LAYOUT.watched,
        touched=store.LAYOUT.touched,
        recognise=store.LAYOUT.recognise,
        probe=probe.probe,
        owner=owner.owner,
        hooks=hooks.hooks,
        read=reader.read,
        recent=reader.recent,
        new_id=new_uuid,
        place=writer.place,
        remove=store.LAYOUT.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
