"""Qwen Code."""

from converters.agents.contract import Agent
from converters.agents.qwen import owner, probe, reader, store, writer
from converters.agents.qwen.tools import TOOLS

AGENT = Agent(
    id="qwen",
    name="Qwen Code",
    program="qwen",
    tested_version="0.24.4",
    window=200_000,
    variables=("QWEN_HOME", "QWEN_RUNTIME_DIR"),
    instruction_files=("QWEN.md", "AGENTS.md"),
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
