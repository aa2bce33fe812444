"""What Codex loads unasked, as of 0.177.3."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from converters.agents.codex import settings
from converters.agents.contract import Store
from converters.agents.kit import servers, setups
from converters.agents.kit.configs import Table, json_file, string, strings, table, text_of
from converters.agents.kit.servers import REFERENCE, Server
from converters.agents.kit.setups import Instructions, Lending, Loan, Setup
from converters.support import files, paths

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_PROJECT_DOC_BYTES = 32 << 10
_DECISION = re.compile(r"""decision\s*=\s*["'](\w+)["']""")
_PATTERN = re.compile(r"pattern\s*=\s*(\[(?:[^\[\]]|\[[^\[\]]*\])*\])")


def setup(store: Store, folder: Path) -> Setup:
    folders = setups.from_root(folder)
    found = settings.in_folder(store, folder)
    layers, setting = [layer for _, layer in found], partial(settings.strongest, found)
    fallbacks = [
        name for name in strings(setting("project_doc_fallback_filenames")) if name == Path(name).name
    ]
    instructions = [
        Instructions(path, text=text)
        for path, layer in found
        if (text := string(layer, "developer_instructions"))
    ]
    instructions += setups.plain(setups.first_in_each([store.root], *_NAMES))
    room = setting("project_doc_max_bytes")
    if settings.trust(store, folder) != "untrusted":
        documents = setups.first_in_each(folders, *_NAMES, *fallbacks)
        instructions += _within(documents, room if type(room) is int else _PROJECT_DOC_BYTES)
    if setting("features", "memories") is True:
        instructions += setups.memories(store.root / "memories/memory_summary.md")
    json_file(store.root / "hooks.json")  # so that a mistake in it is noted
    return Setup(
        instructions=instructions,
        skills=setups.unlinked(
            setups.skills_in([store.root, paths.home(store.env) / ".agents"], grouped=True)
            + setups.skills_in(folders, ".agents", ".codex", grouped=True)
        ),
        skills_off=list(_skills_off(setting("skills", "config"))),
        servers=[server for layer in layers for server in _servers(layer)],
        deny_rules=[
            f"commands that start with {one}"
            for said, one in prefix_rules(store, folder)
            if said == "forbidden"
        ],
        lending=Lending(_takes, _loan) if os.name == "posix" else None,
    )


def _within(found: list[Path], room: int) -> Iterator[Instructions]:
    """A project's files share so many bytes, from its root down."""
    for path in found:
        data = files.read_small(path) or b""
        line = data.rfind(b"\n", 0, room) + 1 if len(data) > room else len(data)
        yield Instructions(path, omitted=data[line:].decode("utf-8-sig", errors="replace"))
        room = max(room - len(data), 0)


def _skills_off(entries: object) -> Iterator[str]:
    for entry in map(table, entries if isinstance(entries, list) else ()):
        if entry.get("enabled") is False:
            yield string(entry, "name") or Path(string(entry, "path").removesuffix("SKILL.md")).name


def _servers(layer: Table) -> list[Server]:
    entries = {name: _usual(table(entry)) for name, entry in table(layer, "mcp_servers").items()}
    return servers.parsed(entries, approved=True)


def _usual(entry: Table) -> Table:
    """In the form that the other agents use."""
    headers = table(entry, "http_headers") | {
        header: f"${{{name}}}" for header, name in table(entry, "env_http_headers").items()
    }
    if name := string(entry, "bearer_token_env_var"):
        headers["Authorization"] = f"Bearer ${{{name}}}"
    passed = {name: f"${{{name}}}" for name in strings(entry, "env_vars")}
    return entry | {"headers": headers, "env": passed | table(entry, "env")}


def prefix_rules(store: Store, folder: Path) -> Iterator[tuple[str, str]]:
    """The decision and the pattern of each."""
    for above in (store.root, *(above / ".codex" for above in setups.from_root(folder))):
        for path in setups.below(above / "rules", ".rules", 0):
            for rule in re.sub(r"(?m)^[ \t]*#.*", "", text_of(path)).split("prefix_rule(")[1:]:
                if pattern := _PATTERN.search(rule):
                    decision = _DECISION.search(rule)
                    yield decision[1] if decision else "allow", " ".join(pattern[1].split())


def _takes(server: Server) -> bool:
    return bool(server.command) and all(name.isascii() and name.isidentifier() for name in server.env)


def _loan(lent: Sequence[Server], folder: Path) -> Loan:
    """Codex takes servers only as arguments, so each is started by a private script that holds its settings."""
    file = folder / "servers.sh"
    lines, args = ['case "$1" in'], []
    for server in lent:
        lines.append(f"{server.name})")
        lines += [f"  export {name}={_word(text)}" for name, text in server.env.items()]
        if server.cwd:
            lines.append(f"  cd {_word(server.cwd)} || exit")
        lines.append(f"  exec {' '.join(map(_word, server.command))} ;;")
        named = sorted({name for text in server.values for name in REFERENCE.findall(text)})
        words = json.dumps([str(file), server.name], ensure_ascii=False)
        entry = f'{{command="/bin/sh",args={words},env_vars={json.dumps(named)}}}'
        args += ["-c", f"mcp_servers.{server.name}={entry}"]
    return Loan(file, "\n".join([*lines, "esac", ""]).encode(errors="replace"), tuple(args))


def _word(text: str) -> str:
    """Quoted, so that the shell expands its variables and nothing else."""
    parts = enumerate(REFERENCE.split(text))
    return "".join(f'"${{{part}}}"' if at % 2 else shlex.quote(part) for at, part in parts)
