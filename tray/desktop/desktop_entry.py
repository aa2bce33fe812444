"""Segue's entry among a Linux desktop's applications. Without one, Plasma's list drops its notifications."""

import io
import os
import re
import sys
from pathlib import Path

import platformdirs

from converters.support import files
from watcher.home import paths

from . import COMMAND, NAME, SUMMARY, environment

_MARK = "X-Segue-Installed=true"  # an entry without it is the person's own
_ICON_SIZE = 256


def location() -> Path:
    return paths.data_folder().parent / "applications" / f"{COMMAND}.desktop"


def install() -> None:
    """Write the entry, or bring it up to date. One that the person or a package made is left to serve."""
    if sys.platform != "linux" or _is_provided():
        return
    if not _icon().exists():
        from tray.ui import icon

        picture = io.BytesIO()
        icon.draw("calm", _ICON_SIZE).save(picture, "PNG")
        files.publish(_icon(), [picture.getvalue()], overwrite=True)
    more = f"StartupNotify=false\nCategories=Development;\nX-GNOME-UsesNotifications=true\n{_MARK}\n"
    content = os.fsencode(text(str(_icon())) + more)
    if files.read_small(location()) != content:
        files.publish(location(), [content], overwrite=True)


def remove() -> bool:
    """False if Segue had installed none."""
    files.delete(_icon())
    if not _is_ours():
        return False
    files.delete(location())
    return True


def text(icon: str = COMMAND) -> str:
    """All that an entry in the autostart folder needs."""
    return f"""\
[Desktop Entry]
Type=Application
Name={NAME}
Comment={SUMMARY}
Icon={_escaped(icon)}
{exec_line()}
Terminal=false
"""


def exec_line() -> str:
    def quoted(word: str) -> str:
        return '"' + _escaped(re.sub(r'([\\"`$])', r"\\\1", word)).replace("%", "%%") + '"'

    return "Exec=" + " ".join(map(quoted, command_without("%")))


def command_without(refused: str) -> list[str]:
    """Some characters pass in an argument but not in the program's own path, which `env` makes one."""
    words = environment.own_command()
    return ["/usr/bin/env", *words] if set(words[0]) & set(refused) else words


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n")


def _icon() -> Path:
    return paths.data_folder() / "icon.png"


def _is_ours() -> bool:
    return _MARK.encode() in (files.read_small(location()) or b"").splitlines()


def _is_provided() -> bool:
    if os.path.lexists(location()):
        return not _is_ours()
    shared = platformdirs.site_data_dir("applications", multipath=True).split(os.pathsep)
    return any(os.path.lexists(Path(folder, location().name)) for folder in shared)
