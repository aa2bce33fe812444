"""Which terminal a Linux desktop would open: the one that the person chose in it, or the one it comes with."""

import os
import re
from collections.abc import Iterator

from converters.support import files
from watcher.home import paths

from . import environment

# The file under ~/.config, and the line in it.
_SETTINGS = {
    "kde": ("kdeglobals", r"TerminalApplication(?:\[\$e\])?\s*=(.*)"),
    "xfce": ("xfce4/helpers.rc", r"TerminalEmulator=(.*)"),
    "sway": ("sway/config", r"set\s+\$term(?:inal)?\s(.*)"),
    "i3": ("i3/config", r"set\s+\$term(?:inal)?\s(.*)"),
    "hyprland": ("hypr/hyprland.conf", r"\$term(?:inal)?\s*=(.*)"),
}
_OWN = {
    "gnome": ("ptyxis", "gnome-terminal", "kgx"),
    "kde": ("konsole",),
    "xfce": ("xfce4-terminal",),
    "mate": ("mate-terminal",),
    "x-cinnamon": ("gnome-terminal",),
    "sway": ("foot",),
    "hyprland": ("kitty",),
}


def chosen() -> Iterator[str]:
    """As command lines."""
    for desktop in environment.desktop_names():
        if desktop in _SETTINGS:
            name, pattern = _SETTINGS[desktop]
            text = os.fsdecode(files.read_small(paths.desktop_settings_folder() / name) or b"")
            yield from (line.strip() for line in re.findall(rf"(?m)^[^\S\n]*{pattern}", text)[-1:])


def built_in() -> Iterator[str]:
    for desktop in environment.desktop_names():
        yield from _OWN.get(desktop, ())
