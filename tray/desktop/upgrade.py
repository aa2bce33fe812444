"""Restarting a watcher that has been upgraded. Its lazy imports would otherwise mix two versions."""

import logging
import subprocess
import sys
import threading
import time
from pathlib import Path

from converters.support.files import entries, fingerprint
from converters.support.programs import DETACHED

from . import foreground
from .environment import own_command

log = logging.getLogger("segue")

_QUIET = 2  # seconds without a change, after which an installer is taken to have finished
_PATIENCE = 600  # seconds for the install to become whole


class Upgrade:
    """An installer removes the command with the old files, and writes it anew after the new ones."""

    def __init__(self) -> None:
        self._command = own_command(windowless=Path(sys.argv[0]).stem.endswith("-tray"))
        self._installed = fingerprint(self._command[0])
        self._called_off = threading.Event()
        self.noticed = False

    def has_begun(self) -> bool:
        self.noticed = self.noticed or fingerprint(self._command[0]) != self._installed
        return self.noticed

    def call_off(self) -> None:
        """The person wants Segue to end."""
        self._called_off.set()

    def restart(self) -> None:
        """Once the watcher has ended. It returns only if there was no upgrade, or that was called off."""
        if not self.noticed:
            return
        log.info("Segue is being upgraded, and restarts when that is done")
        deadline, before = time.monotonic() + _PATIENCE, self._look()
        while not self._called_off.wait(_QUIET):
            if self._starts() and self._look() == before and not self._called_off.is_set():
                sys.stdout.flush()
                foreground.become([*self._command, *sys.argv[1:]], {})
            if time.monotonic() > deadline:
                log.error("The upgrade did not finish")
                # Not an error for the command line to word, since that would import more.
                sys.exit("Error: Segue was removed, or its upgrade did not finish. Install it again.")
            before = self._look()

    def _look(self) -> object:
        """The command, and the packages beside Segue, which may be installed after it."""
        return fingerprint(self._command[0]), {e.path for folder in sys.path for e in entries(folder)}

    def _starts(self) -> bool:
        """The help imports every command."""
        argv = [*self._command, "--help"]
        try:
            subprocess.run(argv, input=b"", capture_output=True, timeout=60, check=True, **DETACHED)
        except (OSError, subprocess.SubprocessError):
            return False
        return True
