"""What the commands run first. A project on `PYTHONPATH` may have a `tray` or a `json`, but nothing of this name.

It imports only what Python has loaded already.
"""

import os
import sys


def leave_the_project() -> None:
    """Take `PYTHONPATH`'s folders off the import path. The variable stays, since the agent needs it."""
    if not (given := os.environ.get("PYTHONPATH")):
        return
    # Python lists a folder once, so one that Segue needs has no other entry to fall back on.
    own, standard = os.path.dirname(__file__), os.path.dirname(os.__file__)
    for named in given.split(os.pathsep):
        folder = os.path.abspath(named)
        if folder in sys.path and folder != own and not (folder + os.sep).startswith(standard + os.sep):
            sys.path.remove(folder)
            if os.path.isabs(named) and _has_installed_packages(folder):
                sys.path.append(folder)  # a plug-in or a dependency; from last place it can shadow nothing


def _has_installed_packages(folder: str) -> bool:
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))
    except OSError:
        return False


def main() -> None:
    leave_the_project()
    from tray import cli

    cli.main()
