"""Runs under Wine: starts a script or `segue`, and says where the rows of its open menus lie.

Wine shows a menu only to the process that owns it, so this cannot be done from outside.
"""

import ctypes
import json
import os
import runpy
import sys
import threading
import time
from ctypes import wintypes
from pathlib import Path

MENU_CLASS, MN_GETHMENU, MF_BYPOSITION = "#32768", 0x01E1, 0x400


def rows_of(window):
    user = ctypes.WinDLL("user32")
    menu = wintypes.HMENU(user.SendMessageW(window, MN_GETHMENU, 0, 0))
    for index in range(user.GetMenuItemCount(menu)):
        text, box = ctypes.create_unicode_buffer(512), wintypes.RECT()
        user.GetMenuStringW(menu, index, text, len(text), MF_BYPOSITION)
        user.GetMenuItemRect(window, menu, index, ctypes.byref(box))
        yield {"label": text.value, "x": box.left + 30, "y": (box.top + box.bottom) // 2}


def report_menus(report):
    user, last = ctypes.WinDLL("user32"), []
    while True:
        menus, window = [], None
        while window := user.FindWindowExW(None, window, MENU_CLASS, None):
            if user.IsWindowVisible(window) and (rows := list(rows_of(window))):
                menus.insert(0, rows)
        if menus != last:
            last = menus
            with report.open("a", encoding="utf-8") as file:
                file.write(json.dumps(menus) + "\n")
        time.sleep(0.1)


if __name__ == "__main__":
    threading.Thread(target=report_menus, args=[Path(os.environ["MENU_REPORT"])], daemon=True).start()
    del sys.argv[0]
    if sys.argv[0] == "segue":
        from tray.cli import main

        main()
    elif sys.argv[0] == "-c":
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")
