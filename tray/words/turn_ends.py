"""The words for what came of a wish to hand a session off when its turn ends."""

from converters.support import processes
from tray import words
from tray.launchers import NotStartedError
from tray.words import verdicts
from tray.words.failures import explain
from watcher.handoff import refusals
from watcher.handoff.carry import Carried
from watcher.handoff.steps import Placement
from watcher.settings.catalog import Catalog
from watcher.tasks.engine import Told

_WHY = {
    "ended-by-person": "You stopped that turn yourself, so Segue left the session as it is.",
    "too-late": "The turn ended a while before Segue could act. Resume it yourself if you still want to.",
    "supervised": "The turn ended at a limit under `segue run`, which continues it by itself.",
    "target-limited": "{target} has reached its own limit since.",
}


def told(outcome: Told, catalog: Catalog) -> tuple[str, str]:
    """A title and a body."""
    source, result, reason = outcome.source, outcome.result, outcome.entry.reason
    project, target = words.project(source), catalog.name(outcome.entry.to)
    if isinstance(result, Carried) and (placement := result.placement):
        goes_on = "It carries on" if placement.handoff.prompted else "It waits for your next message"
        lines = [f"{goes_on} in its own terminal."]
        lines += [verdicts.warning(caution, catalog) for caution in result.cautions]
        if source.owner and processes.identity(source.owner.pid) == source.owner.identity:
            lines.append(f"{catalog.name(source.label)} may still be open there: close it yourself.")
        if placement.handoff.losses:
            lines.append("; ".join(loss.message for loss in placement.handoff.losses) + ".")
        return f"{project}: handed to {target}", "\n".join(lines)
    if isinstance(result, NotStartedError):
        return f"{project}: open {target} yourself", str(result)
    if isinstance(result, Exception):
        why = explain(result)
    elif reason in _WHY:
        why = _WHY[reason].format(target=target)
    else:
        doubt = refusals.OwnerUnknown(source) if reason == "owner-unknown" else refusals.CannotStop(source)
        refusal = doubt if result is None or isinstance(result, Carried | Placement) else result
        why = f"{verdicts.problem(refusal, catalog)} {verdicts.advice(refusal)}"
    return f"{project}: not handed to {target}", why
