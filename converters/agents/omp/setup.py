"""What oh-my-pi loads unasked, as of 18.2.3. It takes other agents' files from a project, but not from the home."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Allows, json_file, table
from converters.agents.kit.servers import Server
from converters.agents.kit.setups import Lending, Loan, Setup
from converters.agents.pi.setup import runs_a_value
from converters.edits.git import root_of
from converters.support import files, paths

_SHARED = (".agent/AGENTS.md", ".agents/AGENTS.md")


def setup(store: Store, folder: Path) -> Setup:
    home, in_repository = paths.home(store.env), setups.from_root(folder)
    own = [above / ".omp" for above in in_repository if files.entries(above / ".omp")][-1:]
    personal = [*setups.existing([store.root], "AGENTS.md"), *setups.existing([home], *_SHARED)][:1]
    context = [path for above in _searched(folder, home) for path in _context_file(above, folder, own)]
    rules = setups.existing([store.root, *own], "RULES.md")
    added = setups.existing([store.root, folder / ".omp"], "APPEND_SYSTEM.md")[-1:]
    return Setup(
        instructions=setups.importing(personal, home)
        + setups.importing(context)
        + setups.plain(rules + added),
        imported=partial(setups.in_prose, home=home),
        skills=[
            *setups.skills_in([store.root, home / ".agents"]),
            *setups.skills_in(in_repository, ".omp", ".agents", ".claude"),
            *setups.skills_in([folder], ".codex", ".github", ".opencode"),
        ],
        # It starts a project's servers without asking, which is no approval.
        servers=[
            *_servers(store.root / "mcp.json", approved=True),
            *(
                server
                for name in (".mcp.json", ".omp/mcp.json")
                for server in _servers(folder / name, approved=False)
            ),
        ],
        lending=Lending(_takes, _loan),
    )


def _searched(folder: Path, home: Path) -> list[Path]:
    """In the home folder it looks above the repository too."""
    if not folder.is_relative_to(home):
        return setups.from_root(folder) if root_of(folder) else setups.from_top(folder)
    top = [] if root_of(folder) not in (None, home) else [home]
    return top + [above for above in setups.from_top(folder) if home in above.parents]


def _context_file(above: Path, folder: Path, own: list[Path]) -> list[Path]:
    """One file from each folder: the first of these."""
    names = [".omp/AGENTS.md"] if above / ".omp" in own else []
    if above == folder:
        names += [".claude/CLAUDE.md", *_SHARED, ".gemini/GEMINI.md", ".github/copilot-instructions.md"]
    return setups.first_in_each([above], *names, *_SHARED, "AGENTS.md", "CLAUDE.md")


def _servers(file: Path, *, approved: bool) -> list[Server]:
    found = servers.parsed(table(json_file(file, Allows.PLAIN), "mcpServers"), approved=approved)
    return [replace(server, portable=False) if runs_a_value(server) else server for server in found]


def _takes(server: Server) -> bool:
    """It would look for a relative program or folder beside the lent file."""
    relative = any(word.startswith(".") for word in server.command[:1]) or (
        server.cwd and not Path(server.cwd).is_absolute()
    )
    return not (relative or runs_a_value(server))


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    """It takes a folder for an extension package, which may hold nothing but servers."""
    content = servers.document((server.name, servers.entry(server)) for server in lent)
    return Loan(folder / "mcp.json", content, ("--extension", str(folder)))
