"""Claude Code with nobody at the keyboard."""

import os
import sys
from pathlib import Path

from converters.agents.contract import Launch, Store
from converters.agents.kit.configs import Allows, Table, json_file, string, value
from converters.agents.kit.setups import from_root, from_top, main_checkout
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    after_dashes,
    among,
    as_rules,
    option,
    restraints_of,
    words,
)
from converters.edits.git import root_of
from converters.support import paths

_LEVELS = {
    "own": (),
    "read": ("--tools=Read,Grep,Glob",),
    "ask": ("--permission-mode=default",),
    "auto": ("--permission-mode=auto",),
    "edit": ("--permission-mode=acceptEdits",),
    "all": ("--permission-mode=bypassPermissions",),
}
_RESUMING = words("-r --resume -c --continue --from-pr --session-id")


def unattended() -> Unattended:
    return Unattended(
        launch=_launch,
        would_ask_trust=lambda store, folder: not is_trusted(state_of(store), folder),
        obstacle=_obstacle,
        restraints=restraints_of("claude"),
        level_options=words("--permission-mode --dangerously-skip-permissions --tools"),
        errands=words(
            "-p --print -h --help -v --version --bg --background --cloud --desktop --tmux accept-program "
            "agents attach auth auto-mode config doctor gateway import install kill logs mcp plugin plugins "
            "purge respawn rm setup-token stop ultrareview update upgrade"
        ),
        held=_held,
        denial=r"(<tool_use_error>)?Error: No such tool available: \w+\. \w+ is disabled",
    )


def _launch(opening: Opening) -> Launch:
    session = ("--resume", opening.ref.id) if opening.ref else ()
    # A short run may be over before its note of the session has been read.
    named = opening.headless and not among(opening.arguments, _RESUMING)
    mode = ("--print", *option("--session-id", named and opening.new_id)) if opening.headless else ()
    # Several options take lists, so a prompt needs the dashes.
    denied = (f"--disallowedTools={rule}" for rule in as_rules(opening.guards))
    args = (
        *_LEVELS[opening.allow],
        *denied,
        *opening.arguments,
        *session,
        *mode,
        *after_dashes(opening.prompt),
    )
    return Launch(args, bool(opening.prompt))


def state_of(store: Store) -> Table:
    folder = store.root if store.env.get("CLAUDE_CONFIG_DIR") else paths.home(store.env)
    return json_file(folder / ".claude.json", Allows.BOM)


def is_trusted(state: Table, folder: Path) -> bool:
    """An answer covers subfolders, but no repository among them."""
    covering = from_root(folder) if root_of(folder) else from_top(folder)
    return any(
        value(state, "projects", above.as_posix(), "hasTrustDialogAccepted") is True
        for above in (main_checkout(folder), *covering)
    )


def _obstacle(opening: Opening) -> str:
    store = opening.store
    if opening.allow != "all":
        return ""
    if sys.platform != "win32" and os.getuid() == 0 and store.env.get("IS_SANDBOX") != "1":
        return "It does not bypass permissions for root."
    accepted = value(
        json_file(store.root / "settings.json", Allows.PLAIN), "skipDangerousModePermissionPrompt"
    ) or value(state_of(store), "bypassPermissionsModeAccepted")
    if opening.unattended and not opening.headless and not accepted:
        return "It would stop at its warning about bypassing permissions, which you have not yet accepted."
    return ""


def _held(store: Store, pid: int, _notes: Path) -> list[str]:
    return string(json_file(store.root / "sessions" / f"{pid}.json"), "sessionId").split()
