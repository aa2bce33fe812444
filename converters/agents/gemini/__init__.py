"""Gemini CLI."""

from converters.agents.contract import Agent
from converters.agents.gemini import owner, probe, reader, store, writer
from converters.agents.gemini.tools import TOOLS

AGENT = Agent(
    id="gemini",
    name="Gemini CLI",
    program="gemini",
    tested_version="0.72.0",
    window=524_288,  # half its model's: from there 0.72.0 summarises before it sends
    variables=("GEMINI_CLI_HOME", "GEMINI_SANDBOX"),
    instruction_files=("GEMINI.md",),
    tools=TOOLS,
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=store.recognise,
    probe=probe.probe,
    owner=owner.owner,
    read=reader.read,
    recent=reader.recent,
    place=writer.place,
    remove=store.remove,
    resume=store.resume,
    start=store.start,
)
