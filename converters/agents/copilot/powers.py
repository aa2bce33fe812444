"""What Copilot CLI may do."""

from converters.agents.copilot.unattended import settings_of
from converters.agents.kit import powers, setups
from converters.agents.kit.configs import json_file, strings
from converters.agents.kit.powers import COMMANDS, EVERY_LAUNCH, items, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Options, Powers


def _found(opening: Opening, options: Options) -> Powers:
    store = opening.store
    denied = [*items(options, "--deny-tool"), *items(options, "--excluded-tools")]
    denied += [
        f"url({url})" for url in (*strings(settings_of(store), "deniedUrls"), *items(options, "--deny-url"))
    ]
    folders = (store.root / "hooks", setups.from_root(opening.cwd)[0] / ".github/hooks")
    hooks = {file: json_file(file) for folder in folders for file in setups.below(folder, ".json", 0)}
    guards = [*powers.ruled(denied, "deny", opening, prefixes=True), *powers.hooked(hooks, "preToolUse")]
    if tools := items(options, "--available-tools"):
        guards += powers.lacking(tools, "--available-tools")
    grants = powers.granted(powers.ruled(items(options, "--allow-tool"), "allow", opening, prefixes=True))
    everything = (
        last(options, "--allow-all")
        or last(options, "--allow-all-tools")
        or store.env.get("COPILOT_ALLOW_ALL")
    )
    return Powers(powers.with_grants("all" if everything else "ask", grants), tuple(guards), grants, options)


RESTRAINTS = Restraints(
    options=(
        "--model= --reasoning-effort= --agent= --allow-all|--yolo --allow-all-tools --allow-all-paths --allow-all-urls "
        "--allow-tool* --deny-tool* --available-tools* --excluded-tools* --allow-url* --deny-url* --add-dir="
    ),
    found=_found,
    levels=("read", "ask", "edit", "all"),
    asks_for_commands=True,
    holds={EVERY_LAUNCH: r"command [^*]+( ?\*)?|(command|write|web) \*", "read ask edit": COMMANDS},
)
