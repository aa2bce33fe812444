"""Qwen Code with nobody at the keyboard."""

from pathlib import Path

from converters.agents.contract import Launch, Store
from converters.agents.kit.configs import json_file, string
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    among,
    as_rules,
    nearest_is_trusted,
    option,
    restraints_of,
    words,
)
from converters.agents.qwen import settings
from converters.support import paths

_MODES = {"own": None, "read": "plan", "ask": "default", "auto": "auto", "edit": "auto-edit", "all": "yolo"}
_WRITING = (
    "Edit",
    "WriteFile",
    "NotebookEdit",
    "Bash",
)  # an allow rule outranks plan mode, and these outrank it
_RESUMING = words("-r --resume -c --continue --session-id")


def unattended() -> Unattended:
    return Unattended(
        launch=_launch,
        would_ask_trust=_would_ask_trust,
        restraints=restraints_of("qwen"),
        level_options=words("-y --yolo --approval-mode"),
        errands=words(
            "-p --prompt -h --help -v --version --acp -l --list-extensions "
            "auth board channel extensions hooks mcp review sandbox serve sessions update"
        ),
        held=_held,
        denial=r'Qwen Code requires permission to use "|Tool blocked by plan mode|This "\w+" invocation was denied',
    )


def _launch(opening: Opening) -> Launch:
    # Only a headless run leaves no note of its session.
    named = opening.headless and not among(opening.arguments, _RESUMING)
    denied = (*(_WRITING if opening.allow == "read" else ()), *as_rules(opening.guards))
    args = (
        *option("--approval-mode", _MODES[opening.allow]),
        *(f"--exclude-tools={rule}" for rule in denied),
        *opening.arguments,
        *(("--resume", opening.ref.id) if opening.ref else option("--session-id", named and opening.new_id)),
        *option("--prompt" if opening.headless else "--prompt-interactive", opening.prompt),
    )
    return Launch(args, bool(opening.prompt))


def _would_ask_trust(store: Store, folder: Path) -> bool:
    env = store.env
    if settings.setting(env, None, "security", "folderTrust", "enabled") is not True:
        return False
    usual = settings.home(env) / "trustedFolders.json"
    file = paths.from_variable(env, "QWEN_CODE_TRUSTED_FOLDERS_PATH", usual)
    return not nearest_is_trusted(json_file(file), folder)


def _held(store: Store, pid: int, _notes: Path) -> list[str]:
    return string(json_file(settings.home(store.env) / "sessions" / f"{pid}.json"), "sessionId").split()
