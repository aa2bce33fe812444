"""GitHub Copilot CLI."""

from converters.agents.contract import Agent
from converters.agents.copilot import store
from converters.agents.copilot.tools import TOOLS
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, model, owner, probe, reader, setup, unattended, writer

    AGENT = Agent(
        id="copilot",
        name="Copilot CLI",
        program="copilot",
        tested_version="1.0.102",
        window=128_000,
        own_prompt=10_000,
        alternates=True,
        model=model.model,
        variables=("COPILOT_HOME",),
        session_marks=("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_LOADER_PID"),
        keys=("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"),
        instruction_files=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
        marks_scripted_runs=False,
        tools=TOOLS,
        imports=True,
        result_images=False,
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
        new_id=new_uuid,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
