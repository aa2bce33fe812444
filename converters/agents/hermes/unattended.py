"""Hermes with nobody at the keyboard. It asks for no trust."""

import os
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Launch, Store
from converters.agents.hermes.store import profile_arguments
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    among,
    restraints_of,
    words,
)

_LEVELS = {"edit": ("--toolsets=file,todo",), "all": ("--yolo",)}


def unattended() -> Unattended:
    return Unattended(
        launch=_confined,
        obstacle=_obstacle,
        restraints=restraints_of("hermes"),
        level_options=words("--yolo -t --toolsets"),
        errands=words(
            "-h --help -V --version -z --oneshot -q --query -Q --quiet "
            "model moa fallback secrets migrate gateway proxy "
            "lsp setup postinstall whatsapp whatsapp-cloud slack send login logout auth status cron webhook "
            "portal kanban project hooks doctor security dump debug backup checkpoints import config console "
            "pairing skills bundles plugins curator pets journey memory tools computer-use mcp sessions "
            "insights claw version update uninstall acp profile completion dashboard serve desktop gui logs "
            "prompt-size"
        ),
        held=_held,
        announces=r"^session_id: (\w+)$",
        by_elimination=True,
        resume_options=words("-r --resume -c --continue"),
        denial=r"Tool '(terminal|execute_code)' does not exist|BLOCKED: ",
    )


def _confined(opening: Opening) -> Launch:
    inside = any(guard.kind == "outside" for guard in opening.guards)
    return replace(_launch(opening), env={"HERMES_WRITE_SAFE_ROOT": str(opening.cwd)} if inside else {})


def _launch(opening: Opening) -> Launch:
    store, ref, prompt = opening.store, opening.ref, opening.prompt
    level = _LEVELS.get(opening.allow, ())
    if not (ref or prompt):  # as the person typed it, with or without `chat`
        named = among(opening.arguments, words("-p --profile"))
        return Launch((*(() if named else profile_arguments(store)), *opening.arguments, *level), False)
    options = (*level, *(opening.arguments[1:] if opening.arguments[:1] == ("chat",) else opening.arguments))
    chat, session = (*profile_arguments(store), "chat"), ("--resume", ref.id) if ref else ()
    if opening.headless:  # without --quiet, it exits with 0 at a limit
        return Launch((*chat, "--quiet", *session, *options, f"--query={prompt}"), True)
    if prompt and _has_tui(store):
        return Launch((*chat, *session, "--tui", f"--query={prompt}", *options), True)
    return Launch((*chat, *session, *(("--cli",) if prompt else ()), *options), False)


def _has_tui(store: Store) -> bool:
    """Only the TUI stays open after a first prompt. It needs Node, and would set about installing it."""
    import shutil

    return all(shutil.which(program, path=store.env.get("PATH", os.defpath)) for program in ("node", "npm"))


def _obstacle(opening: Opening) -> str:
    if opening.allow in ("read", "ask"):
        return "It has no read-only mode."
    if opening.unattended and not opening.headless and not _has_tui(opening.store):
        return "Without Node.js and npm, it cannot be sent a first prompt."
    return ""


def _held(_store: Store, pid: int, _notes: Path) -> list[str]:
    """The TUI keeps a worker for each open session's slash commands. The plain interface leaves no sign."""
    import psutil

    found = []
    with suppress(psutil.Error, OSError):
        for child in psutil.Process(pid).children():
            if "tui_gateway.slash_worker" in (argv := child.cmdline()):
                found += [value for name, value in pairwise(argv) if name == "--session-key"]
    return found
