"""Gemini CLI."""

from converters.agents.contract import Agent
from converters.agents.gemini import store
from converters.agents.gemini.tools import TOOLS
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import hooks, owner, probe, quota_dialog, reader, setup, unattended, writer

    AGENT = Agent(
        id="gemini",
        name="Gemini CLI",
        program="gemini",
        tested_version="0.72.0",
        also_tested=("0.47.0",),
        window=524_288,  # half its model's: from there 0.72.0 summarises before it sends
        own_prompt=12_000,
        variables=("GEMINI_CLI_HOME", "GEMINI_SANDBOX"),
        session_marks=("GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "NODE_CHANNEL_*"),
        keys=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        instruction_files=("GEMINI.md",),
        marks_scripted_runs=False,
        tools=TOOLS,
        result_images=False,  # Gemini 3 wants them inside a response, older models refuse that, and either may run
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=owner.owner,
        on_screen=quota_dialog.on_screen,
        hooks=hooks.hooks,
        read=reader.read,
        recent=reader.recent,
        new_id=new_uuid,
        place=writer.place,
        remove=store.remove,
        setup=setup.setup,
        unattended=unattended.unattended,
    )
