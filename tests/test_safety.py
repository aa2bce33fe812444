"""The suite's own guards, tried on a stand-in for the real home."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.lab import guard

TRESPASSERS = """
import contextlib, os, sqlite3, subprocess
from pathlib import Path
import pytest

REAL = Path({real!r})

@pytest.mark.parametrize("reach", [
    lambda: (REAL / ".claude/secret").read_text(),
    lambda: os.listdir(REAL / ".codex"),
    lambda: sqlite3.connect(REAL / ".local/share/segue/records.sqlite"),
    lambda: subprocess.run(["true"], env={{"HOME": str(REAL)}}),
])
def test_trespass(reach):
    with contextlib.suppress(Exception):
        reach()

def test_innocent():
    assert Path.home() != REAL and "SOME_API_KEY" not in os.environ
"""


def test_a_test_that_reaches_for_the_callers_home_fails_even_if_it_hides_the_error(tmp_path):
    (real := tmp_path / "real").mkdir()
    (tmp_path / "test_inner.py").write_text(TRESPASSERS.format(real=str(real)))
    env = os.environ | {"HOME": str(real), "SOME_API_KEY": "dummy", "PYTHONPATH": str(guard.CHECKOUT)}
    argv = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-q", "test_inner.py"]
    printed = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True, check=False).stdout
    assert "4 failed, 1 passed" in printed
    assert "reached for the real home" in printed


def test_the_home_is_a_scratch_one(home):
    assert Path.home() == home != guard.login_home()
    assert list(home.iterdir()) == []


def test_the_lab_has_only_loopback_and_its_own_processes(lab):
    script = "import json, os, socket; print(json.dumps([socket.if_nameindex(), os.listdir('/proc')]))"
    interfaces, entries = json.loads(lab.run([sys.executable, "-c", script], check=True).stdout)
    assert "lo" in [name for _, name in interfaces]
    assert lab.run(["cat", "/proc/net/route"]).stdout.splitlines()[1:] == []
    assert len([entry for entry in entries if entry.isdigit()]) == 2
