"""A small application on the desktop layer. It prints a line for everything that happens to it.

Its first argument is a file of commands, one Python expression a line, which it runs as they arrive.
Run with `launch`, it stands in for that command instead.
"""

import sys
import time
from pathlib import Path

from tray.desktop import environment

environment.own_command = lambda **_: [sys.executable, "-P", __file__]


def say(*words):
    sys.stdout.write(" ".join(map(str, words)) + "\n")
    sys.stdout.flush()


def main(commands):
    from tray.desktop.menu import SEPARATOR, MenuItem
    from tray.desktop.notices import Button, Notice
    from tray.desktop.notifier import Notifier
    from tray.desktop.terminals import open_terminal
    from tray.desktop.tray import has_tray_host, make_tray

    tray = make_tray()
    notifier = Notifier(tray.balloon)

    def entry(label, **options):
        return MenuItem(label, label, lambda: say("chose", label), **options)

    def show(*labels, mood="attention", tooltip="One <session> waits"):
        older = [
            entry("First"),
            SEPARATOR,
            entry("Second"),
            MenuItem("deeper", "Deeper", children=[entry("Third")]),
        ]
        fixed = [
            MenuItem("older", "Older", children=older),
            SEPARATOR,
            entry("Start at login", checked=True),
            MenuItem("fail", "Fail", lambda: 1 / 0),
            MenuItem("quit", "Quit", tray.stop),
        ]
        tray.show(
            mood, tooltip, [entry("my_app_v2 & R&D\x1b[31m\n✓", enabled=False), *map(entry, labels), *fixed]
        )

    def notify(key, title, body="", *labels):
        buttons = [Button(label, lambda label=label: say("pressed", key, label)) for label in labels]
        return notifier.show(Notice(key, title, body, buttons)).result()

    def obey():
        names = {"tray": tray, "notifier": notifier, "show": show, "notify": notify}
        names |= {"open_terminal": open_terminal, "has_tray_host": has_tray_host}
        obeyed = 0
        while not finished:
            for line in commands.read_text(encoding="utf-8").split("\n")[obeyed:-1]:
                if line == "done":
                    return
                say("answer", repr(eval(line, names)))
                obeyed += 1
            time.sleep(0.05)

    finished = False
    show("Resume here", mood="calm")
    tray.run(obey)
    finished = True
    notifier.close()


if __name__ == "__main__":
    if sys.argv[1] == "launch":
        from tray.desktop.launch import run_launch

        sys.exit(run_launch(sys.argv[2]))
    main(Path(sys.argv[1]))
