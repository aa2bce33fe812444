"""Taking the person to a task: to its pane if it is live, or else into its newest session."""

from converters.errors import SegueError
from converters.support import processes
from tray.desktop import tmux
from watcher.core import Core
from watcher.handoff import chain
from watcher.handoff.steps import Start, Terms
from watcher.home import launches
from watcher.sessions.state import Status

TERMS = Terms(start=Start(waits=True))


def newest(core: Core, named: Status) -> Status:
    """Even one that has yet to start, since it may be asking something."""
    tip = core.lineage.tip(core.lineage.task(named.key))
    last, worked = tip and chain.status_of(core, tip), chain.latest(core, named)
    return last if last and last.updated_at > worked.updated_at else worked


def live_pane(core: Core, status: Status) -> tmux.Pane | None:
    """None if the session can be opened. Raises if it is open where Segue cannot take the person."""
    owner, into = core.owner(status), core.lineage.into(status.key)
    launched = filter(None, map(launches.find, [status.key, *([into.id] if into else [])]))
    pids = [owner.pid] if owner and not owner.unknown and (owner.sole or status.active) else []
    if owner or status.state == "ready":  # with no owner, what Segue started has left this session
        pids += [launch.pid for launch in launched if launch.pid and launch.alive]
    if pane := next(filter(None, map(tmux.pane_of, pids)), None):
        return pane
    if pids or status.active:
        where = (owner and owner.host) or next(filter(None, map(processes.terminal, pids)), "")
        raise SegueError(
            f"{core.catalog.name(status.label)} has that session open{where and f' in {where}'}, outside tmux.",
            "Go to it there, or close it and try again.",
        )
    return None
