"""An import by the real OpenCode that is cut short. It writes row by row, with no transaction."""

import json
import sys

import pytest

from tests.lab import wait_until

pytestmark = pytest.mark.agents

TURNS = 150
COUNT = """
import sqlite3, sys
db = sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True)
print(*[db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("session", "message")])
"""
# Starts Segue, and kills it as soon as its import has written a message. With `both`, the import too.
KILL = """
import psutil, sqlite3, subprocess, sys, time
database, victims, *command = sys.argv[1:]
segue = subprocess.Popen(command)
db = sqlite3.connect(f"file:{database}?mode=ro", uri=True)
while not db.execute("SELECT 1 FROM message").fetchall():
    assert segue.poll() is None
    time.sleep(0.002)
importers = psutil.Process(segue.pid).children(recursive=True)
segue.kill()
for importer in importers if victims == "both" else ():
    importer.kill()
assert importers
"""


def long_session(lab):
    file = lab.home / ".copilot/session-state/long/events.jsonl"
    file.parent.mkdir(parents=True)
    events = [("session.start", {"sessionId": "long", "context": {"cwd": str(lab.project)}})]
    for turn in range(TURNS):
        events.append(("user.message", {"content": f"Step {turn}"}))
        events.append(("assistant.message", {"content": f"Did {turn}. " * 60}))
    lines = [{"type": kind, "data": data, "timestamp": "2026-01-05T10:00:00Z"} for kind, data in events]
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return "copilot:long"


def test_neither_a_full_disk_nor_a_kill_leaves_half_a_session(lab):
    lab.use("opencode")
    (root := lab.home / ".local/share/opencode").mkdir(parents=True, exist_ok=True)
    database = root / "opencode.db"
    resume = ["segue", "resume", long_session(lab), "--to", "opencode", "--no-launch", "--json"]

    def resize(kilobytes):
        lab.run(["mount", "-o", f"remount,size={kilobytes}k", root], check=True)

    def used():
        return int(lab.run(["du", "-sk", root], check=True).stdout.split()[0])

    def stored():
        return tuple(map(int, lab.run([sys.executable, "-c", COUNT, database], check=True).stdout.split()))

    def listed():
        rows = json.loads(lab.segue("list", "--all", "--json").stdout)
        return [row["state"] for row in rows if row["agent"] == "opencode"]

    lab.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", root], check=True)  # only the lab sees it
    lab.run(["opencode", "session", "list"], check=True)
    before = used()
    resize(before + 1400)  # enough for a part of it
    full = lab.run(resume)
    assert used() > before  # so the import had begun
    assert (full.returncode, stored()) == (1, (0, 0))
    assert "Free some space" in full.stderr
    resize(64_000)

    lab.run([sys.executable, "-c", KILL, database, "both", *resume], check=True)
    assert 0 < stored()[1] < 2 * TURNS
    assert (listed(), stored()) == ([], (0, 0))

    lab.run([sys.executable, "-c", KILL, database, "segue", *resume], check=True)
    wait_until(lambda: listed() == ["ready"], explain=listed)
    lab.run(resume, check=True)
    assert stored() == (1, 2 * TURNS + 2)  # with the handshake, and the line after it
