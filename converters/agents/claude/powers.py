"""What Claude Code may do, as of 2.1.358."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from converters.agents.claude.setup import managed_folder, plugins_of
from converters.agents.contract import Ref
from converters.agents.kit import powers, setups
from converters.agents.kit.configs import Table, front_matter, json_file, strings, table, value
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, LEVELS, RULES, items, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Guard, Level, Options, Powers
from converters.support import jsonl

_MODES: dict[str, Level] = {"plan": "read", "acceptEdits": "edit", "auto": "auto", "bypassPermissions": "all"}
_BYPASS = "--dangerously-skip-permissions"


class _Part(Struct):
    model: str = ""
    type: str = ""


class _Line(Struct, rename="camel"):
    permission_mode: str = ""
    is_sidechain: bool = False
    message: _Part = field(default_factory=_Part)
    attachment: _Part = field(default_factory=_Part)


def _found(opening: Opening, options: Options) -> Powers:
    layers = _layers(opening, last(options, "--settings"))

    def setting(*keys: str) -> object:
        return next(
            (one for layer in reversed(layers.values()) if (one := value(layer, *keys)) is not None), None
        )

    def rules(sort: str, option: str = "") -> Iterator[Guard]:
        listed = [rule for layer in layers.values() for rule in strings(layer, "permissions", sort)]
        return powers.ruled([*listed, *items(options, option)], sort, opening)

    mode, model = _recorded(opening.ref) if opening.ref else ("", "")
    # `/model` changes it. An alias may also choose the window, so the recorded name replaces none that fits.
    named = (
        last(options, "--model") or opening.store.env.get("ANTHROPIC_MODEL") or str(setting("model") or "")
    )
    family = re.search(r"(opus|sonnet|haiku|fable)(?!plan)", named)
    options = powers.changed(options, {"--model": model if family and family[0] not in model else ""})
    if mode:
        options = powers.changed(
            tuple(one for one in options if one[0] != _BYPASS), {"--permission-mode": mode}
        )
    chosen = "bypassPermissions" if last(options, _BYPASS) else last(options, "--permission-mode")
    usual = "default" if opening.ref or opening.headless else "auto"
    level = _MODES.get(chosen or str(setting("permissions", "defaultMode") or usual), "ask")

    guards = [*rules("deny", "--disallowedTools"), *rules("ask"), *_filters(opening, options)]
    if setting("disableAllHooks") is not True:
        plugins = [
            *plugins_of(opening.store, list(layers.values())),
            *map(Path, powers.values(options, "--plugin-dir")),
        ]
        files = [opening.cwd / plugin / "hooks/hooks.json" for plugin in plugins]
        guards += powers.hooked(layers | {file: json_file(file) for file in files}, "PreToolUse")
    if setting("sandbox", "enabled") is True:
        guards.append(Guard("sandbox", "*", "Claude Code's sandbox"))
    allowed = (rule for rule in rules("allow", "--allowedTools") if "(domain:" not in rule.name)
    grants = powers.granted(allowed)
    return Powers(powers.with_grants(level, grants), tuple(guards), grants, options, recorded=bool(mode))


def _layers(opening: Opening, given: str) -> dict[Path, Table]:
    """The weakest first."""
    folder = opening.cwd
    folders = dict.fromkeys([setups.main_checkout(folder), *setups.from_root(folder)])
    files = setups.existing(folders, ".claude/settings.json", ".claude/settings.local.json")
    found = {file: json_file(file) for file in (opening.store.root / "settings.json", *files)}
    if given:
        found[Path("--settings")] = json.loads(given) if given.startswith("{") else json_file(folder / given)
    top = managed_folder()
    managed = [top / "managed-settings.json", *setups.below(top / "managed-settings.d", ".json", 0)]
    return found | {file: json_file(file) for file in managed}


def _filters(opening: Opening, options: Options) -> Iterator[Guard]:
    if powers.values(options, "--tools") and "default" not in items(options, "--tools"):
        yield from powers.lacking(items(options, "--tools"), f"--tools {last(options, '--tools')}")
    elif last(options, "--restricted"):
        yield from powers.lacking(["Read", "Edit"], "--restricted")
    if agent := last(options, "--agent"):
        for file in setups.existing([opening.cwd / ".claude", opening.store.root], f"agents/{agent}.md")[:1]:
            head = front_matter(file)
            listed = tuple((key, one) for key in head for one in strings(head, key))
            yield from powers.ruled(items(listed, "disallowedTools"), "deny", opening)
            if tools := items(listed, "tools"):
                yield from powers.lacking(tools, f"the tools of the agent {agent}")


def _recorded(ref: Ref) -> tuple[str, str]:
    """The last mode and model. A change within a turn shows only in what the model was then told."""
    mode, model, since = "", "", set()
    for line in jsonl.newest_records(ref.path, _Line):
        if not line.is_sidechain:
            mode = line.permission_mode
            since.add(line.attachment.type)
            model = model or (line.message.model if line.message.model.startswith("claude-") else "")
        if mode:
            break
    if mode == "plan" and "plan_mode_exit" in since:
        mode = "auto" if "auto_mode" in since else "default"
    return "default" if mode == "auto" and "auto_mode_exit" in since else mode, model


def _plain(name: str, given: str) -> str | None:
    """Settings that are given as text may hold keys, in `env` above all."""
    if name != "--settings" or not given.lstrip().startswith("{"):
        return given
    with suppress(ValueError):
        kept = ("model", "permissions", "sandbox", "hooks")
        return json.dumps({key: one for key, one in table(json.loads(given)).items() if key in kept})
    return None


RESTRAINTS = Restraints(
    options=(
        f"--model= --fallback-model= --effort= --agent= --permission-mode= {_BYPASS} --restricted --tools* "
        "--allowedTools|--allowed-tools* --disallowedTools|--disallowed-tools* --add-dir* --settings= "
        "--setting-sources= --plugin-dir= --strict-mcp-config"
    ),
    found=_found,
    levels=LEVELS,
    asks_for_commands=True,
    holds={EVERY_LAUNCH: RULES, "read ask": f"{COMMANDS}|web .*"},
    plain=_plain,
)
