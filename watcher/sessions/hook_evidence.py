"""Setting the hooks' reports beside what an agent's own files say of a session's owner."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters.agents.contract import Agent, Glance, Owner, Ref
from converters.agents.kit import owners
from converters.support import processes
from watcher.hooks import hook_reports
from watcher.hooks.hook_reports import Report
from watcher.sessions.state import Reported

if TYPE_CHECKING:
    from converters.agents.kit.hooks import Hooks

_WINDING_UP = 2  # seconds after its closing in which an agent may still store the refusal that it made up
_AT_WORK = ("working", "asked", "failed")


def weigh(
    ref: Ref, glance: Glance, agent: Agent, found: Owner | None
) -> tuple[Owner | None, Reported | None]:
    """The owner and its report. `found` is the owner that the agent's own files or processes suggest."""
    installed = hook_reports.installed(agent, ref.store)
    if installed is None:
        return found, None
    hooks, folder = installed
    names, ids = hook_reports.names(folder), hooks.session_ids(ref)
    reports = _read(folder, [name for name in names if name[0] in ids])
    if not reports:
        return found, None
    latest = {report.pid: report for report in reports}.values()  # of each process
    live = sorted((report for report in latest if _is_open(report)), key=lambda report: report.at)

    if hooks.stoppable is None:  # the agent's own files prove the owner
        for report in live:
            if found and report.pid == found.pid:
                return found, _reported(report, hooks, glance, found)
        return found, None

    # A process whose hook works would have reported this session, had it been at work on it.
    unconnected = found is not None and not _is_connected(found.pid, folder, names)
    if not live:
        if found and _is_left_behind(found.pid, hooks, reports[-1]):
            return None, None
        if found and any(report.pid == found.pid and report.identity() for report in latest):
            return None, None  # it has closed the session, and gone on to another
        in_turn = glance.ending in ("open", "waiting", "stopped")
        return (found if found and (unconnected or found.sole or not in_turn) else None), None

    # Opening a session a second time does not take up its turn, and a failure may come from a brief helper.
    report = max(live, key=lambda report: (report.event != "opened", report.event != "failed", report.at))
    identity = report.identity()
    if identity is None:
        return None, None
    if found and unconnected and report.event == "opened":  # it may be the one that runs the turn
        return Owner(found.pid, found.identity), None
    others = _read(folder, [name for name in names if name[1] == report.pid and name[0] not in (*ids, "-")])
    alone = len(live) == 1 and not unconnected and not any(map(_is_open, others))
    same = found if found and found.pid == report.pid else None
    sole = alone and hooks.stoppable(_command_line(report.pid))
    owner = Owner(report.pid, identity, sole, same.activity if same else None)
    if (last := reports[-1]).event == "failed":
        report = replace(report, event=last.event, at=last.at, detail=last.detail)
    return owner, _reported(report, hooks, glance, owner)


def was_closed_at_approval(ref: Ref, glance: Glance, agent: Agent) -> bool:
    """Whether the turn has got no further since its agent was closed with a question open."""
    installed = hook_reports.installed(agent, ref.store)
    if installed is None or installed[0].tells_approvals or glance.headless:
        return False
    hooks, folder = installed
    ids = hooks.session_ids(ref)
    reports = _read(folder, [name for name in hook_reports.names(folder) if name[0] in ids])
    return any(
        (report.event, report.detail) == ("closed", hook_reports.UNANSWERED)
        and report.at > (glance.updated_at or ref.modified) - _WINDING_UP
        and not any(other.event in _AT_WORK and other.at > report.at for other in reports)
        for report in reports
    )


def note_gone_at_approval(ref: Ref, agent: Agent, pid: int) -> None:
    """For a watcher that saw the question still open a moment before this process ended."""
    if installed := hook_reports.installed(agent, ref.store):
        hooks, folder = installed
        report = hook_reports.read(folder, ref.id, pid)
        if report and report.event == "asked" and report.detail in hooks.watched_approvals:
            hook_reports.close_unanswered(folder, report)


def _read(folder: Path, names: list[tuple[str, int]]) -> list[Report]:
    """Oldest first."""
    reports = (hook_reports.read(folder, session, pid) for session, pid in names)
    return sorted(filter(None, reports), key=lambda report: report.at)


def _is_open(report: Report) -> bool:
    return report.event != "closed" and report.identity() is not None


def _reported(report: Report, hooks: "Hooks", glance: Glance, owner: Owner) -> Reported:
    event, mark = report.event, None
    if event == "asked" and hooks.tells_approvals:
        if "waiting" not in (glance.ending, owner.activity):
            event = "working"
    elif event == "asked" and hooks.command_mark:
        mark = hooks.command_mark(report.session)
        if is_answered(report.pid, report.at, mark):
            event, mark = "working", None
    failure = report.detail if event == "failed" else ""
    return Reported(event, report.at, failure, hook_reports.terminal(report), mark)


def is_answered(pid: int, asked_at: float, mark: tuple[str, str]) -> bool:
    """Whether a command of the session has started since it asked."""
    name, value = mark
    children = hook_reports.children_since(pid, asked_at)
    return any(processes.variables(child, [name]).get(name) == value for child in children)


def _is_connected(pid: int, folder: Path, names: list[tuple[str, int]]) -> bool:
    """Whether a process has reported anything, or is the launcher or a helper of one that has."""
    import psutil

    try:
        process = psutil.Process(pid)
        family = {other.pid for other in (process, *process.children(recursive=True), *process.parents())}
    except (psutil.Error, OSError):
        family = {pid}
    return any(report.identity() for report in _read(folder, [name for name in names if name[1] in family]))


def _is_left_behind(pid: int, hooks: "Hooks", last: Report) -> bool:
    return (
        bool(hooks.helper)
        and hooks.helper in _command_line(pid)
        and owners.started_by(processes.started(pid), last.at)
    )


def _command_line(pid: int) -> list[str]:
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except (psutil.Error, OSError):
        return []
