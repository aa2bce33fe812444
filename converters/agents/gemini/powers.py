"""What Gemini CLI may do, as of 0.72.0."""

from collections.abc import Iterator
from pathlib import Path

from converters.agents.gemini.projects import home_of
from converters.agents.kit import powers, setups
from converters.agents.kit.configs import json_file, string, strings, toml_file, value
from converters.agents.kit.models import tables
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, items, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Guard, Level, Options, Powers

_MODES: dict[str, Level] = {"plan": "read", "default": "ask", "auto_edit": "edit"}


def _found(opening: Opening, options: Options) -> Powers:
    folders = (Path("/etc/gemini-cli"), opening.cwd / ".gemini", home_of(opening.store.env) / ".gemini")
    layers = {folder / "settings.json": json_file(folder / "settings.json") for folder in folders}
    given = [opening.cwd / one for one in (*items(options, "--policy"), *items(options, "--admin-policy"))]
    places = (*given, *(folder / "policies" for folder in folders))
    policies = [
        file for place in places for file in ([place] if place.is_file() else setups.below(place, ".toml", 0))
    ]

    def listed(*keys: str) -> list[str]:
        return [one for layer in layers.values() for one in strings(layer, *keys)]

    chosen = [
        last(options, "--yolo"),
        last(options, "--approval-mode"),
        *listed("general", "defaultApprovalMode"),
    ]
    guards = [
        *powers.ruled(listed("tools", "exclude"), "deny", opening, prefixes=True),
        *_ruled(policies, "deny"),
        *_ruled(policies, "ask_user"),
        *powers.hooked(layers, "BeforeTool"),
    ]
    if core := listed("tools", "core"):
        guards += powers.lacking(core, "its list of core tools")
    if last(options, "--sandbox") or any(value(layer, "tools", "sandbox") for layer in layers.values()):
        guards.append(Guard("sandbox", "*", "Gemini CLI's sandbox"))
    allowed = powers.ruled(
        [*listed("tools", "allowed"), *items(options, "--allowed-tools")], "allow", opening, prefixes=True
    )
    grants = powers.granted([*allowed, *_ruled(policies, "allow")])
    level = _MODES.get(next(filter(None, chosen), "default"), "all")
    return Powers(powers.with_grants(level, grants), tuple(guards), grants, options)


def _ruled(policies: list[Path], decision: str) -> Iterator[Guard]:
    for file in policies:
        for rule in (
            rule for rule in tables(toml_file(file), "rule") if string(rule, "decision") == decision
        ):
            by_regex = string(rule, "commandRegex") or string(rule, "argsPattern")
            for tool in strings(rule, "toolName") or ["run_shell_command"] * ("mcpName" not in rule):
                for prefix in strings(rule, "commandPrefix") or [""]:
                    name = f"the {decision} rule for {prefix or by_regex or tool} in {file.name}"
                    for found in powers.guard(tool, prefix and f"{prefix} *", name):
                        yield Guard(found.kind, "", name) if by_regex else found


RESTRAINTS = Restraints(
    options="--model|-m= --approval-mode= --yolo|-y --sandbox|-s --policy* --admin-policy* --allowed-tools*",
    found=_found,
    levels=("read", "ask", "edit", "all"),
    asks_for_commands=True,
    holds={EVERY_LAUNCH: r"(command|write|web) \*", "read ask edit": COMMANDS},
    plain=lambda _name, given: None if Path(given).parent == Path(__file__).parent else given,
)
