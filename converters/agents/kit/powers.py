"""Finding what an agent may do, in terms that no agent owns."""

import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import get_args

from converters.agents.kit.configs import Table, string, table, text_of
from converters.agents.kit.hooks import is_segues
from converters.agents.kit.models import tables
from converters.agents.kit.unattended import Opening
from converters.agents.records import Guard, Kind, Level, Options
from converters.support import paths

LEVELS: tuple[Level, ...] = get_args(Level)
EVERY_LAUNCH = "own read ask edit auto all"
RULES = r"(command|read|write|web) .+"  # every guard that has a pattern
COMMANDS = r"(command|sandbox) .*"
# They need the network, which Codex's sandbox lacks.
ONLINE = (
    "git push,git pull,git fetch,git clone,gh,curl,wget,ssh,scp,nc,npm publish,docker,kubectl,terraform,aws,gcloud"
).split(",")
OUTSIDE = Guard("outside", "*", "the ban on writing outside the project")

# By every agent's names for them.
_TOOLS: dict[Kind, str] = {
    "command": "Bash PowerShell Shell ShellTool run_shell_command exec_command terminal",
    "read": "Read ReadFile ReadFileTool read_file view",
    "write": "Edit Write MultiEdit WriteFile WriteFileTool EditTool write_file replace apply_patch patch create",
    "web": "WebFetch WebSearch web_fetch web_search google_web_search url",
}
_KINDS = {name.lower(): kind for kind, names in _TOOLS.items() for name in names.split()}
_GRANTS: dict[Kind, str] = {"command": "run commands", "write": "edit files", "web": "use the web"}


def lowest(*levels: Level) -> Level:
    return min(levels, key=LEVELS.index)


def exceeds(level: Level, other: Level) -> bool:
    return LEVELS.index(level) > LEVELS.index(other)


def values(options: Options, name: str) -> list[str]:
    """A switch has its own name for a value."""
    return [option[-1] for option in options if option[0] == name]


def last(options: Options, name: str) -> str:
    return "".join(values(options, name)[-1:])


def items(options: Options, name: str) -> list[str]:
    """Of lists such as `Edit,Bash(git push:*) Read`."""
    return re.findall(r"[^\s,(]+(?:\([^)]*\))?", " ".join(values(options, name)))


def changed(options: Options, new: Mapping[str, str]) -> Options:
    """An empty value changes nothing."""
    return (*(one for one in options if not new.get(one[0])), *(one for one in new.items() if one[1]))


def guard(tool: str, pattern: str, name: str) -> Iterator[Guard]:
    """None for a tool that no level governs, such as an MCP server's."""
    if kind := _KINDS.get(tool.lower()):
        yield Guard(kind, "*" if kind == "web" or pattern in ("", "**", "**/*") else pattern, name)


def ruled(rules: Iterable[str], sort: str, opening: Opening, *, prefixes: bool = False) -> Iterator[Guard]:
    """From rules such as `Bash(git push:*)` and `Read(./.env)`. With `prefixes`, any arguments may follow."""
    for rule in rules:
        tool, _, pattern = rule.strip().removesuffix(")").partition("(")
        if _KINDS.get(tool.lower()) in ("read", "write"):
            pattern = _glob(pattern, paths.home(opening.store.env))
        elif pattern not in ("", "*") and (prefixes or pattern.endswith(":*")):
            pattern = f"{pattern.removesuffix(':*')} *"
        yield from guard(tool, pattern, f"the {sort} rule {rule}")


def _glob(pattern: str, home: Path) -> str:
    """Claude Code's are those of a `.gitignore`, in which a bare name matches at any depth."""
    if pattern.startswith(("//", "~/")):
        return pattern[1:] if pattern[0] == "/" else home.as_posix() + pattern[1:]
    inner = pattern.removeprefix("./").rstrip("/")
    return inner.lstrip("/") if "/" in inner or inner in ("", "*", "**") else f"**/{inner}"


def lacking(tools: Collection[str], name: str) -> Iterator[Guard]:
    """From a list of the only tools that are offered. One such as `Bash(git)` is offered in part."""
    offered = {_KINDS.get(tool.partition("(")[0].lower()) for tool in tools}
    whole = {_KINDS.get(tool.lower()) for tool in tools}
    whole |= {"read"} if "command" in whole else set()
    return (Guard(kind, "" if kind in offered else "*", name) for kind in _TOOLS if kind not in whole)


def grant(kind: Kind, pattern: str = "*") -> Guard:
    what = _GRANTS[kind] if pattern == "*" else f"run {pattern.removesuffix(' *')}"
    return Guard(kind, pattern, f"the need for approval to {what}")


def granted(allowed: Iterable[Guard]) -> tuple[Guard, ...]:
    """Of allow rules, those for a whole tool or for the network. No rule is quoted, as some hold tokens."""
    found = []
    for rule in allowed:
        start = rule.pattern.rstrip(" *")
        if rule.pattern == "*" and rule.kind in _GRANTS:
            found.append(grant(rule.kind))
        elif rule.kind == "command":
            online = (
                one for one in ONLINE if f"{start} ".startswith(f"{one} ") or one.startswith(f"{start} ")
            )
            found += [grant("command", f"{one} *") for one in online]
    return tuple(dict.fromkeys(found))


def with_grants(level: Level, grants: Collection[Guard]) -> Level:
    """Whoever may run any command may do anything."""
    if level != "read" and grant("command") in grants:
        return "all"
    return "edit" if level == "ask" and grant("write") in grants else level


def hooked(layers: Mapping[Path, Table], event: str) -> Iterator[Guard]:
    """The hooks that can refuse a call. Only their own agent can tell which, so they have no pattern."""
    for file, layer in layers.items():
        for group in tables(table(layer, "hooks"), event):
            for hook in tables(group, "hooks") or [group]:
                text = string(hook, "command") or string(hook, "bash") or repr(hook)
                if not is_segues(text) and hook.get("async") is not True:
                    script = re.search(r"[\w.-]+\.(sh|py|[cm]?js|ts|rb|ps1)\b", text)
                    name = f"the {event} hook {script[0]}" if script else f"a {event} hook in {file}"
                    yield from _opaque(_matching(string(group, "matcher")), name, text)


def scripted(files: Iterable[Path], refusing: str) -> Iterator[Guard]:
    """The plug-ins whose text shows that they can refuse a call."""
    for file in files:
        if re.search(refusing, text := text_of(file), re.DOTALL) and not is_segues(text):
            yield from _opaque(_TOOLS, f"the plug-in {file.name}", text)


def _matching(matcher: str) -> list[Kind]:
    try:
        return [
            kind
            for kind, names in _TOOLS.items()
            if re.search(f"(?im)^(?:{matcher or '.*'})$", names.replace(" ", "\n"))
        ]
    except re.error:  # `*` is one
        return list(_TOOLS)


def _opaque(kinds: Iterable[Kind], name: str, text: str) -> Iterator[Guard]:
    return (Guard(kind, "", name, zlib.crc32(text.encode(errors="replace"))) for kind in kinds)
