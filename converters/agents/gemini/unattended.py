"""Gemini CLI with nobody at the keyboard."""

import sys
from pathlib import Path

from converters.agents.contract import Launch, Store
from converters.agents.gemini import activity
from converters.agents.gemini.projects import home_of
from converters.agents.kit.configs import Allows, Table, json_file, value
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    among,
    nearest_is_trusted,
    option,
    restraints_of,
    words,
)
from converters.support import paths

_MODES = {"own": None, "read": "default", "ask": "default", "edit": "auto_edit", "all": "yolo"}
_RESUMING = words("-r --resume --session-file --session-id")
_HERE = Path(__file__).parent


def unattended() -> Unattended:
    return Unattended(
        launch=_launch,
        would_ask_trust=_would_ask_trust,
        obstacle=_obstacle,
        restraints=restraints_of("gemini"),
        level_options=words("-y --yolo --approval-mode"),
        errands=words(
            "-p --prompt -h --help -v --version --acp --experimental-acp -l --list-extensions --list-models "
            "--list-sessions --delete-session mcp extensions extension skills skill hooks hook gemma models"
        ),
        held=activity.held,
        reporting=activity.reporting,
        amended=activity.amended,
        by_elimination=True,
        resume_options=words("-r --resume"),
        denial=r'Tool "(write_file|replace|run_shell_command|web_fetch)" not found|Tool execution denied by policy',
    )


def _launch(opening: Opening) -> Launch:
    ref, prompt = opening.ref, opening.prompt
    session = option("--session-id", None if among(opening.arguments, _RESUMING) else opening.new_id)
    # A policy must be a file, so a guard on some commands takes them all away.
    denied = {"command" if guard.kind == "sandbox" else guard.kind for guard in opening.guards}
    denied |= {"command", "write"} if opening.allow == "read" else set()
    args = (
        *option("--approval-mode", _MODES[opening.allow]),
        *(f"--admin-policy={_HERE / f'unattended_no_{kind}.toml'}" for kind in sorted(denied)),
        *option("--include-directories", opening.brief),  # it refuses to read outside its workspace
        *(("--resume", ref.id) if ref else session),
        *opening.arguments,
    )
    headless = (*args, f"--admin-policy={_HERE / 'unattended_headless.toml'}", f"--prompt={prompt}")
    if opening.headless:
        return Launch(headless, True)
    if not ref:
        return Launch((*args, *option("--prompt-interactive", prompt)), bool(prompt))
    # Untrusted, it does not run headless.
    if not prompt or sys.platform == "win32" or _would_ask_trust(opening.store, opening.cwd):
        return Launch(args, False)
    # The interface of 0.72.0 would send a first prompt before it has loaded the history.
    return Launch(args, True, before=headless)


def _obstacle(opening: Opening) -> str:
    if sys.platform == "win32" and opening.unattended and not opening.headless:
        return "On Windows, it cannot be sent a first prompt."
    return ""


def _would_ask_trust(store: Store, folder: Path) -> bool:
    if store.env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or "--skip-trust" in store.command:
        return False
    settings = json_file(home_of(store.env) / ".gemini/settings.json", Allows.COMMENTS)
    if value(settings, "security", "folderTrust", "enabled") is False:
        return False
    return not nearest_is_trusted(trust_answers(store), folder)


def trust_answers(store: Store, *, loaded: bool = True) -> Table:
    usual = home_of(store.env) / ".gemini/trustedFolders.json"
    file = paths.from_variable(store.env, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", usual)
    return json_file(file, Allows.COMMENTS, loaded=loaded)
