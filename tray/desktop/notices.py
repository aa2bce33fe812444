"""What a notification holds, and what a system must do to show one."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from .threads import Action


class Button(Struct, frozen=True):
    label: str
    action: Action


class Notice(Struct, frozen=True):
    """Plain text throughout. A button's label starts with a verb, since it may follow "Click to".

    A click on the notice itself does `on_click`, or else what the first button does. Where there are
    neither buttons nor such a click, `without_buttons` ends the body; None points at the tray or a command.
    """

    key: str
    title: str
    body: str
    buttons: Sequence[Button] = ()
    on_click: Action | None = None
    trouble: bool = False  # it looks so, and stays until it is answered
    without_buttons: str | None = None
    amends: bool = (
        False  # where the system tells of that, it is shown only if the one that it replaces still is
    )


class Support(Struct, frozen=True):
    """`server` names what shows the notifications. `click` is the verb for what runs `on_click`, if any does."""

    present: bool = False
    buttons: bool = False
    server: str = ""
    click: str = ""
    confirmed: bool = True  # False where the system takes a notification, and never says whether it showed it


class Channel(Protocol):
    """One system's notifications. Its calls come one at a time, on the shared loop."""

    async def support(self) -> Support: ...

    async def show(self, notice: Notice) -> bool:
        """Replace any notice with the same key. False if nothing was shown."""

    async def withdraw(self, key: str) -> None: ...

    async def close(self) -> None: ...
