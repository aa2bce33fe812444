"""The report as a page, in a real browser."""

import os
import re

import pytest

from tests.bundles.machines import write
from tests.lab import needs
from tests.morning.nights import Night, repository, settle
from tests.transcripts import Transcript

TOKEN = "ghp_" + "a1B2" * 9
MARKUP = "<img src=x onerror=alert(1)><script>document.title='ran'</script>"


def bad_night(night):
    night.first.call(command="make").result()
    night.hand_off().call(command="pytest").result("1 failed", error=True)
    night.wipe(), write(night.folder, {"<b>.py": f"{MARKUP}\ntoken = '{TOKEN}'\n", "id_rsa": "sesame\n"})
    night.end(f"{MARKUP} Shall I go ahead?")
    Transcript(night.folder.parent).prompt(MARKUP).limit()


def test_it_is_private_masked_and_loads_nothing(night, tmp_path):
    settle("mask_secrets = false"), bad_night(night)
    night.segue("report", "--html", page := tmp_path / "night.html")
    text = page.read_text()
    assert (page.stat().st_mode & 0o777, TOKEN in text, "sesame" in text, "id_rsa" in text) == (
        0o600,
        False,
        False,
        True,
    )
    assert re.findall(r'<(?:img|script|link)|href="[^#]|url\(', text) == []
    assert (
        text.index("Needs you")
        < text.index("Timeline")
        < text.index("segue restore claude@b", text.index("Timeline"))
    )


def test_a_huge_diff_makes_a_small_page(night, tmp_path):
    night.hand_off()
    write(night.folder, {f"many/{n}.py": "a line\n" * 500 for n in range(300)} | {"long.js": "x" * 2_000_000})
    night.end()
    night.segue("report", "--html", page := tmp_path / "night.html")
    assert (page.stat().st_size < 400_000, "101 more files" in page.read_text()) == (True, True)


@pytest.mark.desktop
def test_chromium_shows_markup_as_text(lab, segue):
    needs.programs("chromium")
    bad_night(Night(repository(lab.project / "app"), segue))
    lab.segue("report", "--html", page := lab.home / "night.html", check=True)
    browser = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
    browser += ["--no-sandbox"] * (os.geteuid() == 0)
    shown = lab.run([*browser, "--dump-dom", page.as_uri()], check=True).stdout
    assert ("<title>Segue: last night</title>" in shown, "<img" in shown) == (True, False)
    assert (shown.count("&lt;script&gt;") >= 3, shown.count('class="lane"')) == (True, 2)
