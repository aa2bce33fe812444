"""What pi may do. It hides its command line, so its tools and its model come from its transcript."""

from pathlib import Path

from converters.agents.contract import Ref
from converters.agents.kit import powers, setups
from converters.agents.kit.configs import string, table
from converters.agents.kit.models import tables
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, RULES, items
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Guard, Level, Options, Powers
from converters.support import jsonl

_USUAL = frozenset(("read", "bash", "edit", "write"))


def found(opening: Opening, options: Options, project: str = ".pi", level: Level = "all") -> Powers:
    guards: list[Guard] = list(powers.ruled(items(options, "--exclude-tools"), "--exclude-tools", opening))
    if powers.values(options, "--tools") or powers.values(options, "--no-tools"):
        tools = items(options, "--tools")
        name = f"the choice of tools ({', '.join(tools) or 'none'})"
        guards += [one for one in powers.lacking(tools, name) if one.kind != "web"]  # it never has any
    folders = (opening.store.root / "extensions", opening.cwd / project / "extensions")
    files = [file for folder in folders for end in (".ts", ".js") for file in setups.below(folder, end, 1)]
    files += [opening.cwd / file for file in powers.values(options, "--extension")]
    guards += powers.scripted(files, r"tool_call.*\bblock\b")
    return Powers(level, tuple(guards), (powers.OUTSIDE,), options)


def _as_recorded(ref: Ref, options: Options) -> Options:
    tools: dict[str, None] = {}
    model = ""
    for line in reversed(
        [
            one
            for one in jsonl.newest_lines(ref.path)
            if b'"system"' in one[:300] or b"model_change" in one[:30]
        ]
    ):
        record = table(jsonl.intact(line, dict))
        if string(record, "modelId"):
            model = f"{string(record, 'provider')}/{string(record, 'modelId')}"
        tools |= {string(tool, "name"): None for tool in tables(record, "message", "toolsAdded")}
        for tool in tables(record, "message", "toolsRemoved"):
            tools.pop(string(tool, "name"), None)
    return powers.changed(
        options, {"--model": model, "--tools": "" if tools.keys() >= _USUAL else ",".join(tools)}
    )


def plain(name: str, given: str) -> str | None:
    return None if name == "--extension" and Path(given).name == "unattended_plugin.js" else given


RESTRAINTS = Restraints(
    options="--model= --thinking= --tools|-t= --exclude-tools|-xt= --no-tools|-nt --no-mcp --extension|-e=",
    found=lambda opening, options: found(
        opening, _as_recorded(opening.ref, options) if opening.ref else options
    ),
    holds={EVERY_LAUNCH: f"{RULES}|outside .*", "read edit": f"{COMMANDS}|web .*"},
    plain=plain,
)
