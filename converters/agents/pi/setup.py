"""What pi loads unasked. It has no deny rules."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Allows, json_file, table
from converters.agents.kit.servers import REFERENCE, Server
from converters.agents.kit.setups import Lending, Loan, Setup
from converters.agents.pi.store import trust
from converters.support import paths

_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


def setup(store: Store, folder: Path) -> Setup:
    trusted = trust(store, folder)
    roots = [store.root, folder / ".pi"] if trusted else [store.root]
    for root in roots:  # so that a mistake in these is noted
        json_file(root / "settings.json", Allows.PLAIN)
    skills = setups.skills_in([*roots, paths.home(store.env) / ".agents"], grouped=True)
    if trusted:
        skills += setups.skills_in(setups.from_root(folder), ".agents", grouped=True)
    found = [
        servers.with_braces(server)
        for root in roots
        for server in servers.parsed(
            table(json_file(root / "mcp.json", Allows.PLAIN), "mcpServers"), approved=True
        )
    ]
    return Setup(
        instructions=setups.plain(
            [
                *setups.existing(roots, "APPEND_SYSTEM.md")[-1:],
                *setups.first_in_each([store.root, *setups.from_top(folder)], *_NAMES),
            ]
        ),
        skills=skills,
        servers=[replace(server, portable=False) if runs_a_value(server) else server for server in found],
        lending=Lending(_takes, _loan),
    )


def runs_a_value(server: Server) -> bool:
    """pi runs a value that starts with `!` as a command, and no other agent does."""
    return any(text.startswith("!") for text in (*server.env.values(), *server.headers.values()))


def _takes(server: Server) -> bool:
    unexpanded = any(REFERENCE.search(text) for text in (*server.command, server.url, server.cwd))
    return not (server.sse or unexpanded or runs_a_value(server))


def _escaped(server: Server) -> Server:
    """In these values pi takes any other dollar sign for a variable too."""
    env, headers = (
        {name: re.sub(r"\$(?!\{\w+\})", "$$", text) for name, text in values.items()}
        for values in (server.env, server.headers)
    )
    return replace(server, env=env, headers=headers)


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    file = folder / "servers.js"
    calls = [
        f"  pi.registerMcpServer({json.dumps(server.name)}, {json.dumps(servers.entry(_escaped(server)))});"
        for server in lent
    ]
    content = "\n".join(["export default function (pi) {", *calls, "}", ""])
    return Loan(file, content.encode(), ("--extension", str(file)))
