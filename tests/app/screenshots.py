"""Makes docs/screenshot.png and docs/morning.png, with made-up sessions.

Once `./dev test --all` has installed the desktop, run: .venv/bin/pytest --all tests/app/screenshots.py
"""

import os
import time
from pathlib import Path

import pytest
from PIL import Image

from tests.bundles.machines import commit, write
from tests.cli.conftest import Segue
from tests.morning.nights import Night, repository
from tests.transcripts import Transcript

from .test_menu import busy_day

pytestmark = pytest.mark.desktop

DOCS = Path(__file__).parents[2] / "docs"
CART = "def total(items):\n    return {}\n"


def test_the_tray(lab, desktop, person):
    busy_day(lab, person)
    desktop.wait_for_notification("2 sessions")
    desktop.open_menu("shop ·")
    time.sleep(1)
    desktop.image().crop((0, 0, 1280, 480)).save(DOCS / "screenshot.png")


def test_the_morning(lab, monkeypatch):
    shop, now = repository(lab.scratch / "shop"), time.time()
    commit(shop, {"cart.py": CART.format("sum(item.price for item in items)")})

    clock = [now - 6 * 3600]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    monkeypatch.setitem(Transcript.__init__.__kwdefaults__, "clock", time.time)
    night = Night(shop, Segue())
    second = night.hand_off()
    clock[0] = now - 4 * 3600
    write(shop, {"cart.py": CART.format("round(sum(item.price for item in items), 2)")})
    (shop / "notes.txt").unlink()
    second.call(command="pytest -q").result("12 passed")
    night.end("Totals now round to whole cents. I also tidied the folder.")
    clock[0] = now
    night.segue("report", "--html", page := lab.home / "night.html")
    browser = ["chromium", "--headless", "--disable-gpu", "--hide-scrollbars", "--window-size=900,1150"]
    browser += ["--no-sandbox"] * (os.geteuid() == 0)
    lab.run([*browser, f"--screenshot={lab.home / 'night.png'}", page.as_uri()], check=True)
    Image.open(lab.home / "night.png").convert("RGB").quantize(128).save(DOCS / "morning.png")
