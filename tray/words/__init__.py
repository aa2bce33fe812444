"""How sessions, causes and times are put to a person, the same in the menu, a notification and a table."""

import re
import time
from collections.abc import Sequence

from converters.agents import without_source
from converters.text import one_line
from watcher.sessions.quota import Limit
from watcher.sessions.state import Status

_CAUSES = {
    "usage-limit": "usage limit",
    "overloaded": "provider overloaded",
    "auth": "sign-in failed",
    "context-overflow": "context overflow",
    "api-error": "API error",
    "killed": "stopped, cause unknown",
    "cancelled": "cancelled",
}
_SHORT_CAUSES = {
    "overloaded": "overloaded",
    "auth": "signed out",
    "context-overflow": "overflow",
    "killed": "cut off",
}
_EVENTS = {
    "usage-limit": "hit its usage limit",
    "overloaded": "met an overloaded provider",
    "auth": "could not sign in",
    "context-overflow": "ran out of context",
    "api-error": "met an API error",
    "killed": "was cut off",
}

BY_FORCE = "Ended by force, it cannot finish what it is writing."
WHY_CONNECT = (
    "With a small hook in each agent, Segue knows which process has each session, when one awaits your approval, "
    "and Claude Code's usage. A hook keeps no conversation text, and tells the model nothing."
)
AFTER_CONNECTING = "Sessions that are open now report once you restart them."


def event(reason: str | None) -> str:
    """What follows the agent's name in a sentence."""
    return _EVENTS.get(reason or "", "stopped")


def reason(name: str) -> str:
    return "a crash" if name == "killed" else _CAUSES[name]


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)


def duration(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if seconds < 60:
        return f"{seconds:.0f} s"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def cause(status: Status) -> str:
    if status.active and status.owner and status.owner.unknown:
        return "unchecked"
    if status.stalled:
        return "possibly stalled"
    return _CAUSES[status.reason] if status.reason else status.state


def short_cause(status: Status) -> str:
    """For a narrow column."""
    return "stalled?" if status.stalled else _SHORT_CAUSES.get(status.reason or "", cause(status))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def last_change(status: Status) -> str:
    return age(time.time() - status.updated_at)


def folder_name(cwd: str | None) -> str:
    return one_line(re.split(r"[\\/]", (cwd or "").rstrip("\\/"))[-1], 30) or "unknown folder"


def project_in(cwd: str | None) -> str:
    """A worktree goes by its repository's name."""
    from watcher.sessions import projects

    return folder_name(projects.repository_without_waiting(cwd) or cwd)


def project(status: Status) -> str:
    return project_in(status.glance.cwd)


def own_title(stored: str, size: int) -> str:
    return one_line(without_source(stored), size) or "untitled"


def title(status: Status, size: int = 60) -> str:
    return own_title(status.glance.title, size)


def age(seconds: float) -> str:
    for span, unit in ((86400, "d"), (3600, "h"), (60, "min")):
        if seconds >= span:
            return f"{seconds // span:.0f} {unit} ago"
    return "just now"


def clock(moment: float, now: float) -> str:
    """In this machine's zone, with as much of the date as is needed."""
    same_day = time.localtime(moment)[:3] == time.localtime(now)[:3]
    form = "%H:%M" if same_day else "%a %H:%M" if 0 < moment - now < 6 * 86400 else "%d %b %H:%M"
    return time.strftime(form, time.localtime(moment))


def at(moment: float, now: float) -> str:
    """The same, for a sentence."""
    shown = clock(moment, now)
    day, _, hour = shown.rpartition(" ")
    return f"on {day} at {hour}" if day else f"at {hour}"


def reset(status: Status, now: float) -> str:
    if not status.resets_at:
        return ""
    return f"{'resets' if status.resets_at > now else 'reset'} {clock(status.resets_at, now)}"


def limited(limit: Limit, now: float) -> str:
    return f"limited until {clock(limit.resets_at, now)}" if limit.resets_at else "limited"
