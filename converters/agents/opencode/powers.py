"""What OpenCode may do, as of 1.19.5. Of its rules, the last that matches holds."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

from converters.agents.kit import powers, setups
from converters.agents.kit.configs import Table, front_matter, parse_json, string, table
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, RULES, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.opencode import database, settings
from converters.agents.opencode.program import OPENCODE, Program
from converters.agents.opencode.store import database_of, given, own_folder, variable
from converters.agents.records import Guard, Level, Options, Powers
from converters.errors import SegueError
from converters.support import paths

_TOOLS = ("bash", "edit", "read", "webfetch", "external_directory")


def _found(program: Program, opening: Opening, options: Options) -> Powers:
    store, cwd = opening.store, opening.cwd
    usual, model, used = program.default_agent, settings.NO_MODEL, {}
    with suppress(SegueError):  # OpenCode 2 has another schema
        usual, model = settings.choices(store, str(cwd), program)
        used = database.last_prompt(database_of(store), opening.ref.id) if opening.ref else {}
    if opening.ref:
        agent, ran_on = string(used, "agent"), table(used, "model")
        named = f"{ran_on.get('providerID')}/{ran_on.get('modelID')}"
        other = ran_on and named not in ("/".join(model.values()), "/".join(settings.NO_MODEL.values()))
        options = tuple(one for one in options if one[0] != "--agent" or not agent)
        options = powers.changed(
            options, {"--agent": "" if agent == usual else agent, "--model": named if other else ""}
        )
    agent = last(options, "--agent") or usual
    layers = settings.configs(store, str(cwd), program)[::-1]
    with suppress(ValueError, RecursionError):
        text = last(options, f"${variable(store, 'PERMISSION')}") or given(store, "PERMISSION")
        layers.append({"permission": parse_json(text.encode())})
    folders = [own_folder(store, "XDG_CONFIG_HOME", ".config")]
    folders += [above / name for above in setups.from_root(cwd) for name in program.project_folders]
    agents = [table(layer, "agent", agent) for layer in layers]
    agents += map(front_matter, setups.existing(folders, f"agent/{agent}.md", f"agents/{agent}.md"))
    rules = {tool: {"*": "ask" if tool == "external_directory" else "allow"} for tool in _TOOLS}
    for tool, pattern, answer in (*_merged(layers), *_merged(agents)):
        answer = "allow" if answer == "ask" and last(options, "--auto") else answer  # noqa: PLW2901
        rules[tool] = {pattern: answer} if pattern == "*" else rules[tool] | {pattern: answer}

    guards: list[Guard] = []
    allowed: list[Guard] = []
    for tool, answers in rules.items():
        for pattern, answer in answers.items():
            name = f"the {answer} rule {tool}" + ("" if pattern == "*" else f"({pattern})")
            # In its paths, a star also matches a slash.
            path = (
                f"**/{pattern}"
                if pattern[:1] == "*"
                else pattern.replace("~", paths.home(store.env).as_posix(), 1)
            )
            found = powers.guard(tool, pattern if tool == "bash" else path, name)
            if answer == "allow":
                allowed += found
            elif (answer, pattern) != ("ask", "*") or tool not in (
                "bash",
                "edit",
            ):  # those two make the level
                guards += found
    files = [
        file
        for folder in folders
        for name in ("plugin", "plugins")
        for file in setups.below(folder / name, "s", 0)
    ]
    guards += powers.scripted(files, r"tool\.execute\.before.*\bthrow\b")
    grants: tuple[Guard, ...] = powers.granted(allowed)
    grants += (powers.OUTSIDE,) if "allow" in rules["external_directory"].values() else ()
    level: Level = "ask" if agent != "plan" else "read"
    return Powers(powers.with_grants(level, grants), tuple(guards), grants, options)


def _merged(layers: list[Table]) -> Iterator[tuple[str, str, str]]:
    """A key keeps the place that it had in the first layer to give it."""
    merged: Table = {}
    for layer in layers:
        merged |= {
            tool.replace("write", "edit"): "deny" for tool, on in table(layer, "tools").items() if on is False
        }
        whole = string(layer, "permission")
        for key, rule in ({"*": whole} if whole else table(layer, "permission")).items():
            merged[key] = table(merged, key) | rule if isinstance(rule, dict) else rule
    for key, rule in merged.items():
        for tool in (tool for tool in _TOOLS if fnmatchcase(tool, key)):
            yield from (
                (tool, pattern, str(answer)) for pattern, answer in (table(rule) or {"*": rule}).items()
            )


def restraints(program: Program) -> Restraints:
    return Restraints(
        options=f"--model|-m= --agent= --auto ${program.name.upper()}_PERMISSION=",
        found=partial(_found, program),
        holds={EVERY_LAUNCH: f"{RULES}|outside .*", "read edit": COMMANDS},
    )


RESTRAINTS = restraints(OPENCODE)
