"""The core, for one command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tray.cli.output import can_ask, tell, warn

if TYPE_CHECKING:
    from watcher.core import Core
    from watcher.sessions.state import Status


@contextmanager
def working(*, read_only: bool = False) -> Iterator["Core"]:
    """A core whose warnings are printed at the end."""
    from watcher.core import Core

    with Core(dict(os.environ), read_only=read_only) as core:
        try:
            yield core
        finally:
            warn(core.warnings)


def find(core: "Core", session: str, moving_to: str | None = None) -> "Status":
    """Where `last` would leave the project, it asks, if the command may ask at all."""
    import click

    from tray import words

    def agrees(status: "Status") -> bool:
        tell("This project has no session. The nearest match is from another folder:")
        tell(f"“{words.title(status)}”, {core.catalog.name(status.label)}, {words.last_change(status)}", "  ")
        tell(status.cwd or "an unknown folder", "  ")
        return click.confirm("Use that session?")

    given = click.get_current_context().params
    asking = can_ask() and not (given.get("yes") or given.get("as_json"))
    return core.find(session, moving_to=moving_to, agrees=agrees if asking else None)
