"""Codex's tools. Under 0.177.3 a direct call runs with every model, and a script only with some."""

from typing import Any

from msgspec.structs import replace

from converters.agents.kit.toolbox import Tool, Toolbox, mapped, parse_plan
from converters.ir import Action, Patch, Read, Shell, Subagent, ToolInput, Web
from converters.support.patches import format_patch, parse_patch
from converters.support.paths import absolute

# The namespace in which the subagents' tools live, and its members.
COLLABORATION = "collaboration"
COLLABORATION_TOOLS = ("spawn_agent", "wait_agent", "send_message", "followup_task")


def command_line(argv: list[Any]) -> str:
    """Without the shell that was asked to run it."""
    words = [str(word) for word in argv]
    if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command", "/c"):
        program = words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        if program.endswith("sh") or program in ("powershell", "cmd"):
            return words[-1]
    import shlex

    return shlex.join(words)


def _shell(given: dict[str, Any]) -> Action | None:
    workdir = str(given.get("workdir") or given.get("working_directory") or "")
    match given.get("command"):
        case ["apply_patch" | "applypatch", str(text)] if patch := parse_patch(text):
            return Patch(tuple(replace(c, path=absolute(c.path, workdir)) for c in patch.changes))
        case list(argv):
            return Shell(command_line(argv), workdir)
        case str(command):
            return Shell(command, workdir)
    return None


def _spawn(given: dict[str, Any]) -> Subagent:
    return Subagent(str(given.get("message", "")), str(given.get("task_name", "")), background=True)


_COMMAND = mapped("exec_command", Shell, {"command": "cmd", "workdir": "workdir"})
TOOLS = Toolbox(
    "codex",
    [
        _COMMAND,
        Tool(
            "apply_patch",
            lambda given: parse_patch(str(given.get("input", ""))),
            lambda action: format_patch(action) if isinstance(action, Patch) else None,
        ),
        # Off by default, hosted by the provider, sealed by it, or from older releases.
        Tool("update_plan", lambda given: parse_plan(given.get("plan"), "step")),
        mapped("view_image", Read, {"path": "path"}, offered=False),
        mapped("web_search", Web, {"query": "query", "url": "url"}, offered=False),
        Tool("spawn_agent", _spawn),
        *(Tool(name, _shell) for name in ("shell", "shell_command", "local_shell", "container.exec")),
    ],
)


def _patch_as_command(action: Action) -> ToolInput | None:
    # Every line of a patch opens with a mark, so none can end the here-document.
    return {"cmd": f"apply_patch <<'EOF'\n{format_patch(action)}\nEOF"} if isinstance(action, Patch) else None


# For a model that is offered no `apply_patch`, and whose server may refuse a call that is free text.
PLAIN_TOOLS = Toolbox("codex", [_COMMAND, Tool(_COMMAND.name, _COMMAND.parse, _patch_as_command)])
