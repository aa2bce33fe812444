"""Cursor, the editor and its command line. Known from public transcripts, and never run."""

from converters.agents.contract import Agent
from converters.agents.cursor import store
from converters.agents.kit import source_only
from converters.agents.kit.toolbox import Toolbox
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import probe, reader

    AGENT = Agent(
        id="cursor",
        name="Cursor",
        program="cursor-agent",
        tested_version="",
        window=200_000,
        variables=(),
        instruction_files=("AGENTS.md", "CLAUDE.md", ".cursorrules"),
        tools=Toolbox("cursor", ()),
        source_only=True,
        marks_scripted_runs=False,
        stores=store.stores,
        sessions=store.sessions,
        watched=store.watched,
        touched=store.touched,
        recognise=store.recognise,
        probe=probe.probe,
        owner=source_only.owner,
        read=reader.read,
        start=store.start,
    )
