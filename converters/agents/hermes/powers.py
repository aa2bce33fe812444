"""What Hermes may do. It asks only about the commands that it takes for dangerous."""

from converters.agents.kit import powers
from converters.agents.kit.configs import strings, yaml_file
from converters.agents.kit.powers import COMMANDS, items
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Guard, Level, Options, Powers

_TOOLSETS = {"file": ("read_file", "write_file"), "web": ("web_search",)}


def _found(opening: Opening, options: Options) -> Powers:
    config = yaml_file(file := opening.store.root / "config.yaml")
    guards = [
        Guard("command", rule, f"the deny rule {rule}") for rule in strings(config, "approvals", "deny")
    ]
    guards += powers.hooked({file: config}, "pre_tool_call")
    if (sets := items(options, "--toolsets")) and not any(
        name.startswith(("hermes-", "all")) for name in sets
    ):
        tools = [tool for name in sets for tool in _TOOLSETS.get(name, (name,))]
        guards += powers.lacking(tools, f"--toolsets {','.join(sets)}")
    level: Level = "all" if powers.last(options, "--yolo") else "auto"
    return Powers(level, tuple(guards), (powers.OUTSIDE,), options)


RESTRAINTS = Restraints(
    options="--model|-m= --provider= --toolsets|-t= --yolo",
    found=_found,
    holds={"edit": f"{COMMANDS}|(web|outside) .*"},
)
