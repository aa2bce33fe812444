"""Copilot Chat in VS Code. Known from the editor's source and public sessions, and never run."""

from converters.agents.contract import Agent
from converters.agents.kit import source_only
from converters.agents.kit.toolbox import Toolbox
from converters.agents.vscode import store
from converters.support.lazy_imports import lazily

with lazily(__name__):
    from . import probe, reader

    AGENT = Agent(
        id="vscode",
        name="Copilot Chat",
        program="code",
        tested_version="",
        window=128_000,
        variables=("VSCODE_APPDATA", "VSCODE_PORTABLE"),
        instruction_files=("AGENTS.md", ".github/copilot-instructions.md"),
        tools=Toolbox("vscode", ()),
        source_only=True,
        marks_scripted_runs=True,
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
