"""What a connected agent shows in its tmux pane, for the one kind of stop that leaves no other trace."""

from converters.agents.contract import Agent, Glance, Ref
from watcher.sessions import terminal
from watcher.sessions.state import Reported

_QUIET = 3  # seconds with nothing written; a turn that is getting on needs no look


def amended(ref: Ref, glance: Glance, agent: Agent, reported: Reported, now: float) -> Glance:
    if glance.ending != "open" or glance.tool_running or abs(now - ref.modified) < _QUIET:
        return glance
    screen = terminal.screen(reported.terminal, ref.store.env)
    return agent.on_screen(glance, screen) if agent.on_screen and screen else glance
