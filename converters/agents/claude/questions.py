"""What Claude Code asks on opening, as of 2.1.358."""

from pathlib import Path

from msgspec.structs import replace

from converters.agents.claude.setup import project_state, setup
from converters.agents.contract import Question, Store
from converters.setup.instructions import loaded


def question(store: Store, folder: Path) -> Question | None:
    found = setup(store, folder)
    if any(server.enabled and not server.approved for server in found.servers):
        return Question("New MCP server found", skippable=False)  # headless, it would start the server
    if project_state(store, folder).get("hasClaudeMdExternalIncludesWarningShown") is True:
        return None
    anywhere = [replace(one, imports=one.imports and Path(folder.anchor)) for one in found.instructions]
    if len(loaded(replace(found, instructions=anywhere), folder)) > len(loaded(found, folder)):
        return Question("Allow external CLAUDE.md file imports?", skippable=True)
    return None
