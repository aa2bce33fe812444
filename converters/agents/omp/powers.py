"""What oh-my-pi may do, as of 18.2.3."""

from msgspec.structs import replace

from converters.agents.kit.configs import string, table, yaml_file
from converters.agents.kit.powers import guard, last
from converters.agents.kit.unattended import Opening
from converters.agents.pi import powers as parents
from converters.agents.records import Level, Options, Powers

_MODES: dict[str, Level] = {"always-ask": "ask", "write": "edit"}


def _found(opening: Opening, options: Options) -> Powers:
    layers = [
        yaml_file(one / "config.yml", any_tag=True) for one in (opening.cwd / ".omp", opening.store.root)
    ]
    modes = (last(options, "--approval-mode"), *(string(layer, "tools", "approvalMode") for layer in layers))
    mode = last(options, "--auto-approve") or next(filter(None, modes), "")
    found = parents.found(opening, options, ".omp", _MODES.get(mode, "all"))
    answers = [
        one for layer in layers for one in table(layer, "tools", "approval").items() if one[1] != "allow"
    ]
    more = [one for tool, answer in answers for one in guard(tool, "*", f"the {answer} rule for {tool}")]
    return replace(found, guards=(*found.guards, *more))


RESTRAINTS = replace(
    parents.RESTRAINTS,
    options="--model= --thinking= --tools= --no-tools --approval-mode= --auto-approve|--yolo --extension|-e|--hook=",
    found=_found,
)
