"""The words for a refusal or a caution. Advice on options is apart, since only the command line takes them."""

import time
from typing import assert_never

from converters.errors import SegueError
from converters.text import one_line
from tray import words
from watcher.handoff import cautions, refusals
from watcher.handoff.cautions import Caution
from watcher.handoff.refusals import Refusal
from watcher.settings.catalog import Catalog


def problem(refusal: Refusal, catalog: Catalog) -> str:  # noqa: C901 (one case for each kind)
    name = catalog.name
    match refusal:
        case refusals.SourceAtWork(source):
            return (
                f"{name(source.label)} is still {source.state} in that session, and two agents would collide."
            )
        case refusals.SuccessorAtWork(successor):
            return f"That task went on in {name(successor.label)}, which is already at work on it."
        case refusals.AlreadyOpen(label):
            return f"That session is already open in {name(label)}."
        case refusals.AlreadyHandedOn(label):
            return f"That session was already handed to {name(label)}."
        case refusals.MayCollide(label):
            return f"{name(label)} has this task too, and Segue cannot prove that it has stopped."
        case refusals.MovedOn(source):
            return f"The session in {words.project(source)} has moved on since, so nothing was done."
        case refusals.Withdrawn():
            return "The handoff was cancelled."
        case refusals.OwnerUnknown(source):
            return (
                f"Segue cannot check whether {name(source.label)} still has that session open, "
                "as when it runs in an editor or a container."
            )
        case refusals.CannotStop(source) if source.owner and source.owner.host:
            return f"That session is open in {source.owner.host}, where Segue stops nothing."
        case refusals.CannotStop(source):
            process = f"{name(source.label)} process"
            return f"Segue cannot prove which {process} owns that session alone, so it stopped nothing."
        case refusals.NoFolder(None):
            return "The session does not say which folder it belongs to."
        case refusals.NoFolder(folder):
            return f"The project folder {one_line(str(folder), 300)} is not there."
        case refusals.FolderNotText(folder):
            return f"The name of {one_line(folder, 300)} is not UTF-8, so an agent cannot record it."
        case refusals.NoTarget():
            return "No agent is installed to continue in."
        case refusals.NoQuota(earliest):
            reset = earliest.limit and earliest.limit.resets_at
            first = (
                f"The first to reset is {name(earliest.label)}, {words.at(reset, time.time())}."
                if reset
                else ""
            )
            return f"No agent has quota left. {first or 'None of them says when it resets.'}"
        case refusals.UnreadableSettings(label, why=why):
            return f"{name(label)} has a mistake in its settings. {why}"
        case refusals.Unguarded(label, why=why):
            return f"{name(label)} would have more power than the stopped agent had. {why}"
        case refusals.CannotHonour(label, allow, headless, why):
            how = "run headless" if headless else "start by itself"
            return f"{name(label)} cannot {how if allow == 'own' else f'run at the level `{allow}`'}. {why}"
        case refusals.NotTrusted(label, folder):
            return f"{name(label)} has not been told to trust {one_line(folder, 300)}."
        case refusals.NoCheckpoint():
            return refusal.why
        case refusals.NotCutOff():
            return "That session was not cut off, so a headless agent would have nothing to do."
    assert_never(refusal)


def advice(refusal: Refusal) -> str:  # noqa: C901 (one case for each kind)
    """What the person can do without an option."""
    match refusal:
        case refusals.SourceAtWork():
            return "Let it finish, or close it, then try again."
        case refusals.SuccessorAtWork() | refusals.AlreadyOpen() | refusals.AlreadyHandedOn():
            return "Go on in its terminal."
        case refusals.MovedOn() | refusals.Withdrawn():
            return "`segue status` shows how it stands now."
        case refusals.CannotStop() | refusals.MayCollide():
            return "Close it yourself, then try again."
        case refusals.OwnerUnknown():
            return "Make sure that it has stopped, then run `segue resume` with --force."
        case refusals.NoFolder():
            return "Check the path."
        case refusals.FolderNotText():
            return "Rename the folder."
        case refusals.NoTarget():
            return "Install one."
        case refusals.NoQuota():
            return "Try again then."
        case refusals.UnreadableSettings():
            return "Mend that, or choose another agent."
        case refusals.CannotHonour():
            return "Choose another agent, or another level."
        case refusals.NotTrusted():
            return "Start it there once, and answer its question."
        case refusals.NoCheckpoint(cause):
            return f"{cause.advice} Or set `checkpoints = false`, to go on with no way back.".lstrip()
        case refusals.NotCutOff():
            return "Continue it in a terminal."
    assert_never(refusal)


def advice_with_options(refusal: Refusal) -> str:
    match refusal:
        case refusals.SourceAtWork():
            return "Close it first, or use --stop-source, --worktree or --force."
        case refusals.SuccessorAtWork():
            return "Go to its terminal, or use --latest --stop-source, --worktree or --force."
        case refusals.AlreadyOpen():
            return "`segue open` takes you to it, and --force makes a second copy."
        case refusals.NoFolder(None):
            return "Name one with --cwd."
        case refusals.NoFolder(given=False):
            return "Name the project's new place with --cwd."
        case refusals.FolderNotText():
            return "Rename the folder, and name its new place with --cwd."
        case refusals.NoTarget():
            return "Install one, or name one with --to."
        case refusals.NoQuota():
            return "Wait, or name an agent with --to."
    return advice(refusal)


def as_error(refusal: Refusal, catalog: Catalog) -> SegueError:
    return SegueError(problem(refusal, catalog), advice_with_options(refusal))


def warning(caution: Caution, catalog: Catalog) -> str:  # noqa: C901 (one case for each kind)
    name = catalog.name
    match caution:
        case cautions.StillAtWork(status, is_source):
            where = "in that session" if is_source else "on this task"
            return f"{name(status.label)} is still {status.state} {where}."
        case cautions.MayWake(status) if status.owner and status.owner.unknown:
            return f"{name(status.label)} may still be open where Segue cannot check, and wake when its limit resets."
        case cautions.MayWake(status):
            return f"{name(status.label)} is still open, and may wake by itself when its limit resets."
        case cautions.HandedOn(labels):
            names = " and ".join(sorted(map(name, labels)))
            return f"This session was already handed to {names}, whose work since is not included."
        case cautions.SuccessorOpen(label):
            return f"This task is already open in {name(label)}, which may yet start on it."
        case cautions.SuccessorUnreadable(label, why):
            return f"Segue cannot tell whether {name(label)} is at work on this task. {why}"
        case cautions.OtherAgentAtWork(other):
            return f"{name(other.label)} is {other.state} in the same folder, on “{words.title(other, 40)}”."
        case cautions.TargetLimited(label, limit):
            return f"{name(label)} is {words.limited(limit, time.time())}."
        case cautions.WaitsForPerson(label):
            return f"{name(label)} cannot safely be sent a first prompt, so it waits for you: tell it to continue."
        case cautions.AsksTrust(label):
            return f"{name(label)} will first ask whether you trust this folder."
        case cautions.HeadlessFirst(label):
            return f"{name(label)} opens after its first turn, in which it gets no tool that needs your approval."
        case cautions.LeavesHost(host, label):
            return f"The work goes on in {name(label)}, in a terminal, and not in {host}. Leave it stopped there."
        case cautions.NotHeld(label, limits):
            return f"{name(label)} is not held to {limits}."
        case cautions.Remark(text):
            return text
    assert_never(caution)


def warning_with_options(caution: Caution, catalog: Catalog) -> str:
    text = warning(caution, catalog)
    match caution:
        case cautions.MayWake(status, is_source=True) if status.stoppable:
            return f"{text} Close it, or have Segue stop it with --stop-source."
        case cautions.MayWake():
            return f"{text} Close it."
        case cautions.HandedOn(latest=latest) if latest:
            return f"{text} --latest includes it."
    return text
