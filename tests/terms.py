"""A handoff's terms from flat options, as a command line gives them."""

from msgspec.structs import replace

from tray.cli import options
from watcher.handoff import carry
from watcher.handoff.steps import Start


def terms(*, launch=True, allow="own", headless=False, **given):
    return replace(
        options.terms(given, launch=launch), start=Start(wanted=launch, allow=allow, headless=headless)
    )


def place(core, key, **given):
    """The placement, or the refusal. Nothing is started."""
    outcome = carry.hand_off(core, core.find(key), terms(**given), None)
    return outcome.placement if isinstance(outcome, carry.Carried) else outcome
