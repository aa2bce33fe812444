"""The command line."""

import gc
import os
import sys


def main() -> None:
    gc.disable()  # a command is over before collecting would pay; one that lasts turns it on again
    if getattr(sys, "frozen", False):
        from tray.desktop.environment import leave_bundle

        leave_bundle()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # segue-tray on Windows has no console
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        getattr(sys, name).reconfigure(errors="replace")
    try:
        if sys.argv[1:2] == ["run"]:
            from tray.cli.run_start import start_if_plain

            start_if_plain(sys.argv[2:])
        elif sys.argv[1:2] in (["list"], ["search"], ["status"]):
            from tray.cli.plain import show_if_plain

            show_if_plain(sys.argv[1], sys.argv[2:])
        from tray.cli.root import cli

        cli(prog_name="segue")
    finally:
        gc.freeze()  # so that the exit does not collect either
