"""Cline with nobody at the keyboard, which Segue does not attempt."""

from converters.agents.contract import Launch
from converters.agents.kit.unattended import Opening, Unattended


def unattended() -> Unattended:
    return Unattended(launch=_launch, obstacle=_obstacle)


def _launch(opening: Opening) -> Launch:
    if opening.ref:  # 3.0.76 drops a prompt that is given beside an id
        return Launch((*opening.arguments, "--id", opening.ref.id), False)
    prompt = ("--tui", "--", opening.prompt) if opening.prompt else ()
    return Launch((*opening.arguments, *prompt), bool(prompt))


def _obstacle(opening: Opening) -> str:
    if opening.unattended or opening.headless:
        return "It takes a prompt for a stored session only from the keyboard, and its hub cannot be stopped."
    return "" if opening.allow == "own" else "Segue can open it only with its own settings."
