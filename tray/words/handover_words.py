"""The words for what came of a wish to hand over when a turn ends."""

from tray import words
from tray.launchers import NotStartedError
from tray.words import verdicts
from tray.words.failures import explain
from watcher.daemon.handovers import HandedOver, NotHandedOver, Outcome
from watcher.settings.catalog import Catalog


def told(outcome: Outcome, catalog: Catalog) -> tuple[str, str]:
    """A title and a body."""
    project, target = words.project(outcome.source), catalog.name(outcome.to)
    match outcome.result:
        case HandedOver(placement, cautions, left_open):
            goes_on = "It carries on" if placement.handoff.prompted else "It waits for your next message"
            lines = [f"{goes_on} in its own terminal.", *(verdicts.warning(c, catalog) for c in cautions)]
            if left_open:
                lines.append(
                    f"{catalog.name(outcome.source.label)} may still be open there: close it yourself."
                )
            if placement.handoff.losses:
                lines.append("; ".join(loss.message for loss in placement.handoff.losses) + ".")
            return f"{project}: handed over to {target}", "\n".join(lines)
        case NotStartedError() as error:
            return f"{project}: open {target} yourself", str(error)
        case NotHandedOver("ended-by-person"):
            why = "You stopped that turn yourself, so Segue left the session as it is."
        case NotHandedOver("too-late"):
            why = "The turn ended a while before Segue could act. Resume it yourself if you still want to."
        case NotHandedOver("supervised"):
            why = "The turn ended at a limit under `segue run`, which continues it by itself."
        case NotHandedOver("target-limited"):
            why = f"{target} has reached its own limit since."
        case NotHandedOver(refusal) if not isinstance(refusal, str):
            why = f"{verdicts.problem(refusal, catalog)} {verdicts.advice(refusal)}"
        case Exception() as error:
            why = explain(error)
    return f"{project}: not handed over to {target}", why
