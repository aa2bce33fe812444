"""OpenCode."""

from converters.agents.contract import Agent
from converters.agents.opencode import owner, probe, reader, store, writer
from converters.agents.opencode.tools import TOOLS

AGENT = Agent(
    id="opencode",
    name="OpenCode",
    program="opencode",
    tested_version="1.19.5",
    window=200_000,
    variables=("XDG_DATA_HOME", "OPENCODE_DB"),
    instruction_files=("AGENTS.md", "CLAUDE.md"),
    tools=TOOLS,
    imports=True,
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
