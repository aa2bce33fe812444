"""What Qwen Code may do. Its rules are written as Claude Code's are."""

from collections.abc import Iterator
from pathlib import Path

from converters.agents.kit import powers
from converters.agents.kit.configs import json_file, string, strings, value
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, LEVELS, RULES, items, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.qwen import settings
from converters.agents.records import Guard, Level, Options, Powers
from converters.support import paths

_MODES: dict[str, Level] = {"plan": "read", "default": "ask", "auto-edit": "edit", "auto": "auto"}


def _found(opening: Opening, options: Options) -> Powers:
    env = opening.store.env
    system = paths.from_variable(env, "QWEN_CODE_SYSTEM_SETTINGS_PATH", Path("/etc/qwen-code/settings.json"))
    files = (system, opening.cwd / ".qwen/settings.json", settings.home(env) / "settings.json")
    layers = {file: json_file(file) for file in files}

    def listed(*keys: str) -> list[str]:
        return [one for layer in layers.values() for one in strings(layer, *keys)]

    def rules(sort: str, older: str = "", option: str = "") -> Iterator[Guard]:
        found = [*listed("permissions", sort), *listed("tools", older), *items(options, option)]
        return powers.ruled(found, sort, opening, prefixes=True)

    chosen = (string(layer, "tools", "approvalMode") for layer in layers.values())
    mode = last(options, "--yolo") or last(options, "--approval-mode") or next(filter(None, chosen), "auto")
    guards = [
        *rules("deny", "exclude", "--exclude-tools"),
        *rules("ask"),
        *powers.hooked(layers, "PreToolUse"),
    ]
    if core := [*listed("tools", "core"), *items(options, "--core-tools")]:
        guards += powers.lacking(core, "its list of core tools")
    if last(options, "--sandbox") or any(value(layer, "tools", "sandbox") for layer in layers.values()):
        guards.append(Guard("sandbox", "*", "Qwen Code's sandbox"))
    grants = powers.granted(rules("allow", "allowed", "--allowed-tools"))
    return Powers(
        powers.with_grants(_MODES.get(mode.replace("_", "-"), "all"), grants), tuple(guards), grants, options
    )


RESTRAINTS = Restraints(
    options="--model|-m= --approval-mode= --yolo|-y --sandbox|-s --allowed-tools* --exclude-tools* --core-tools*",
    found=_found,
    levels=LEVELS,
    asks_for_commands=True,
    holds={EVERY_LAUNCH: RULES, "read ask edit": COMMANDS},
)
