"""The table of agents. Each is imported only when it is needed."""

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

from converters.agents.contract import Agent, Ref, Store
from converters.support.paths import home

BUILT_IN = {
    "claude": "converters.agents.claude",
    "codex": "converters.agents.codex",
    "gemini": "converters.agents.gemini",
    "qwen": "converters.agents.qwen",
    "pi": "converters.agents.pi",
    "hermes": "converters.agents.hermes",
    "opencode": "converters.agents.opencode",
    "copilot": "converters.agents.copilot",
    "kilo": "converters.agents.kilo",
    "omp": "converters.agents.omp",
    "cline": "converters.agents.cline",
    "cursor": "converters.agents.cursor",
    "vscode": "converters.agents.vscode",
    "antigravity": "converters.agents.antigravity",
}
# Where each leaves a trace once it has run: under the home, or under a variable's folder. A bare variable counts
# whenever it is set. Importing an agent to ask it would take longer than the rest of a listing.
_TRACES = {
    "claude": (".claude", "$CLAUDE_CONFIG_DIR"),
    "codex": (".codex", "$CODEX_HOME"),
    "gemini": (".gemini", ".cache/.gemini", "$GEMINI_CLI_HOME"),
    "qwen": (".qwen", "$QWEN_HOME", "$QWEN_RUNTIME_DIR"),
    "pi": (".pi", "$PWD/.pi", "$PI_CODING_AGENT_DIR", "$PI_CODING_AGENT_SESSION_DIR"),
    "hermes": (".hermes", "$HERMES_HOME", "$LOCALAPPDATA"),
    "opencode": (".local/share/opencode", "$XDG_DATA_HOME", "$OPENCODE_DB"),
    "copilot": (".copilot", "$COPILOT_HOME"),
    "kilo": (".local/share/kilo", "$XDG_DATA_HOME", "$KILO_DB"),
    "omp": (
        ".omp",
        "$XDG_DATA_HOME",
        "$PI_CONFIG_DIR",
        "$PI_CODING_AGENT_DIR",
        "$PI_CODING_AGENT_SESSION_DIR",
    ),
    "cline": (".cline", "$CLINE_DIR", "$CLINE_DATA_DIR", "$CLINE_SESSION_DATA_DIR"),
    "cursor": (".cursor",),
    "vscode": (
        *(".config/Code", "Library/Application Support/Code", "AppData/Roaming/Code"),
        *("$XDG_CONFIG_HOME", "$APPDATA", "$VSCODE_APPDATA", "$VSCODE_PORTABLE"),
    ),
    "antigravity": (".gemini/antigravity-cli",),
}
# The first release's. Any other id may already be a person's own agent or plug-in, which then keeps it.
RESERVED = frozenset("claude codex gemini qwen pi hermes opencode copilot".split())
# `segue demo` hands the first one's `demo` session to the second.
DEMO = ("claude", "codex")


@cache
def built_in(agent_id: str) -> Agent:
    agent: Agent = import_module(BUILT_IN[agent_id]).AGENT
    return agent


def may_have_run(agent_id: str, env: Mapping[str, str]) -> bool:
    """False only if it is sure that this built-in agent has no session under the environment."""
    own = home(env)
    for trace in _TRACES[agent_id]:
        if not trace.startswith("$"):
            if not _is_missing(f"{own}/{trace}"):
                return True
            continue
        name, _, below = trace[1:].partition("/")
        if env.get(name) and not (below and _is_missing(f"{env[name]}/{below}")):
            return True
    return False


def _is_missing(path: str) -> bool:
    """A folder that cannot be looked into is not, so that its agent reports the trouble."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def without_source(title: str) -> str:
    """Segue's title for a placed session starts with "From Codex: ", which only the target's picker needs."""
    start, _, rest = title.partition(": ")
    words = start.lower().split(" ")
    is_agent = len(words) > 1 and words[0] == "from" and (words[1] in BUILT_IN or words[1] == "oh-my-pi")
    return rest if rest and is_agent and len(words) < 7 else title


def write_demo_session(store: Store, project: Path) -> None:
    import_module(f"{BUILT_IN[store.agent]}.demo").write(store, project)


def go_on_in_demo(ref: Ref, project: Path) -> None:
    import_module(f"{BUILT_IN[ref.store.agent]}.demo").go_on(ref, project)
