"""Work that has not failed, and is not moving: a long wait for the person, or a launch that never started."""

from msgspec import Struct

from watcher.daemon.listener import View
from watcher.home import launches
from watcher.home.records import Handoff
from watcher.sessions.state import Status
from watcher.settings.mutes import Mutes

_TO_START = 30  # seconds
_NEWS = 86400  # seconds after its launch for which a placement that never started is worth telling


class Unstarted(Struct, frozen=True):
    """A placement whose agent was launched to carry on, and has not begun."""

    handoff: Handoff
    launched_at: float
    is_open: bool  # its process lives, so it is probably asking something

    @property
    def label(self) -> str:
        return self.handoff.target.label

    @property
    def cwd(self) -> str:
        return self.handoff.cwd

    @property
    def mark(self) -> str:
        return f"{self.handoff.id}#{self.launched_at:.0f}"


def waiting_since(status: Status) -> float:
    """A subagent's question leaves no record in the session, so only a hook can date it."""
    asked_at = status.reported.at if status.reported and status.reported.event == "asked" else 0
    return max(status.updated_at, asked_at)


def waiting(view: View, mutes: Mutes) -> list[Status]:
    """The sessions that have awaited the person for too long, the longest first."""
    settings = view.catalog.settings.notifications
    found = [
        status
        for status in view.statuses
        if status.state == "waiting"
        and view.now - waiting_since(status) >= 60 * settings.waiting_minutes
        and (settings.headless or not status.glance.headless)
        and not mutes.ignores(status)
        and mutes.hushed_until(status) <= view.now
    ]
    return sorted(found, key=waiting_since)


def unstarted(view: View, mutes: Mutes) -> list[Unstarted]:
    """One that was opened with no first prompt is meant to wait, and is left out."""
    ready = {status.key for status in view.statuses if status.state == "ready"}
    found = []
    for handoff in view.lineage.handoffs:
        idle = handoff.target.key in ready if handoff.target.id else _awaits_session(view, handoff)
        if not (idle and handoff.prompted) or _was_replaced(view, handoff):
            continue
        launch = launches.find(handoff.id)
        if launch and _TO_START <= view.now - launch.at < _NEWS:
            one = Unstarted(handoff, launch.at, launch.alive)
            if not mutes.ignores(one) and mutes.hushed_until(one) <= view.now:
                found.append(one)
    return found


def _awaits_session(view: View, handoff: Handoff) -> bool:
    """A seeded target makes its own. Where Segue cannot read its store, a start would never show."""
    agent_id = handoff.target.label.partition("@")[0]
    recent = view.now - handoff.created < _NEWS
    return recent and agent_id in view.catalog.ids and not view.catalog.agent(agent_id).seeded_only


def _was_replaced(view: View, handoff: Handoff) -> bool:
    """The task has since been sent somewhere else."""
    others = [*view.lineage.out_of(handoff.source.key), *view.lineage.out_of(handoff.target.key)]
    return any(other.created > handoff.created and not other.forked for other in others)
