"""pi."""

from converters.agents.contract import PROVIDER_KEYS, Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.pi import layout, store
from converters.agents.pi.tools import TOOLS
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="pi",
        name="pi",
        program="pi",
        tested_version="1.10.0",
        window=200_000,
        own_prompt=1_500,
        alternates=True,
        model=model.model,
        variables=layout.VARIABLES,
        session_marks=("PI_SESSION_*",),
        keys=PROVIDER_KEYS,
        instruction_files=("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),
        tools=TOOLS,
        result_images=False,  # 1.10.0 would send Anthropic a failed result with its image, which is refused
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
