"""Copilot CLI with nobody at the keyboard."""

from pathlib import Path

from converters.agents.contract import Launch, Store
from converters.agents.kit.configs import Table, json_file, strings
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    option,
    restraints_of,
    words,
)
from converters.agents.records import Guard

_LEVELS = {
    "own": (),
    "read": ("--deny-tool=write", "--deny-tool=shell"),  # a denial outranks whatever is allowed
    "ask": (),
    "edit": ("--allow-tool=write",),
    "all": ("--allow-all-tools",),
}


def unattended() -> Unattended:
    return Unattended(
        launch=_launch,
        would_ask_trust=lambda store, folder: not is_trusted(settings_of(store), folder),
        restraints=restraints_of("copilot"),
        level_options=words("--allow-all-tools --allow-all --yolo"),
        errands=words(
            "-p --prompt -h --help -v --version --acp --server --connect app login help init config update "
            "version workflow sessions memories plugin mcp skill instruction lsp sandbox completion"
        ),
        held=_held,
        denial=r"Permission (denied because no interactive|denied and could not|to run this tool was denied)",
    )


def _launch(opening: Opening) -> Launch:
    args = (
        *_LEVELS[opening.allow],
        *(f"--deny-tool={_rule(guard)}" for guard in opening.guards),
        *opening.arguments,
        *option("--resume", opening.ref and opening.ref.id),
        *option("--prompt" if opening.headless else "--interactive", opening.prompt),
    )
    return Launch(args, bool(opening.prompt))


def _rule(guard: Guard) -> str:
    """It takes only the start of a command, so any other pattern takes the shell away."""
    start = guard.pattern.rstrip(" *")
    return {"write": "write", "web": "url"}.get(guard.kind) or (
        f"shell({start}:*)" if start and "*" not in start else "shell"
    )


def settings_of(store: Store) -> Table:
    return json_file(store.root / "config.json") | json_file(store.root / "settings.json")


def is_trusted(settings: Table, folder: Path) -> bool:
    return any(folder.is_relative_to(path) for path in strings(settings, "trustedFolders"))


def _held(store: Store, pid: int, _notes: Path) -> list[str]:
    return [lock.parent.name for lock in store.root.glob(f"session-state/*/inuse.{pid}.lock")]
