"""The table of agents. Each is imported only when it is needed."""

from importlib import import_module

from converters.agents.contract import Agent

BUILT_IN = {
    "claude": "converters.agents.claude",
    "codex": "converters.agents.codex",
    "gemini": "converters.agents.gemini",
    "qwen": "converters.agents.qwen",
    "pi": "converters.agents.pi",
    "hermes": "converters.agents.hermes",
    "opencode": "converters.agents.opencode",
    "copilot": "converters.agents.copilot",
}


def built_in(agent_id: str) -> Agent:
    agent: Agent = import_module(BUILT_IN[agent_id]).AGENT
    return agent
