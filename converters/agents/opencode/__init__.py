"""OpenCode."""

from msgspec.structs import replace

from converters.agents.contract import PROVIDER_KEYS, Agent
from converters.agents.opencode import store
from converters.agents.opencode.program import OPENCODE
from converters.agents.opencode.tools import TOOLS
from converters.agents.opencode2 import with_version_2
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    VERSION_1 = Agent(
        id="opencode",
        name=OPENCODE.name,
        program="opencode",
        tested_version=OPENCODE.version,
        window=200_000,
        own_prompt=7_500,
        alternates=True,
        model=model.model,
        variables=("XDG_DATA_HOME", "OPENCODE_DB"),
        wakes=True,
        session_marks=("OPENCODE", "OPENCODE_PID"),
        keys=(*PROVIDER_KEYS, "OPENCODE_API_KEY"),
        instruction_files=("AGENTS.md", "CLAUDE.md"),
        tools=TOOLS,
        imports=True,
        result_images=False,  # 1.19.5 would send them as a prompt straight after the result, which Mistral refuses
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=owner.owner,
        hooks=hooks.hooks,
        read=reader.read,
        recent=reader.recent,
        new_id=writer.new_id,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )

AGENT = replace(with_version_2(VERSION_1), also_tested=("1.17.11", "2.2.5"))
