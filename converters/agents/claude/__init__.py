"""Claude Code."""

from converters.agents.claude import owner, probe, reader, store, writer
from converters.agents.claude.tools import TOOLS
from converters.agents.contract import Agent

AGENT = Agent(
    id="claude",
    name="Claude Code",
    program="claude",
    tested_version="2.1.358",
    window=200_000,
    variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"),
    instruction_files=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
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
