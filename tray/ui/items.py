"""Menu entries that only tell something."""

import textwrap

from tray.desktop.menu import MenuItem

_WIDTH = 60


def note(key: str, label: str) -> MenuItem:
    return MenuItem(key, label, enabled=False)


def paragraph(text: str) -> list[MenuItem]:
    return [note(f"line/{number}", line) for number, line in enumerate(textwrap.wrap(text, _WIDTH))]
