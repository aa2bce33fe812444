"""Runs under Wine: stops two stand-in agents, reads a database on a share, and prints what it saw."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from converters.agents.kit import databases
from converters.support import processes
from tests.app.sessions import Claude
from watcher.core import Core
from watcher.handoff import stop

AGENT = """
import os, pathlib, subprocess, sys, time
try:
    pathlib.Path(sys.argv[1] + ".pid").write_text(str(os.getpid()))
    for _ in range(6000):
        time.sleep(0.1)
except KeyboardInterrupt:
    pathlib.Path(sys.argv[1] + ".saved").touch()
"""
BOTH = (
    "import subprocess as s, sys; [p.wait() for p in [s.Popen([*sys.argv[1:], n]) for n in ('one', 'other')]]"
)


def outcome(name, argv):
    subprocess.Popen(argv, creationflags=subprocess.CREATE_NEW_CONSOLE)
    while not (Path(name + ".pid").exists() and Path(name + ".pid").read_text()):
        time.sleep(0.1)
    pid, session = int(Path(name + ".pid").read_text()), Claude(Path.home() / ".claude", Path.cwd()).ask()
    note = {"pid": pid, "sessionId": session.id, "status": "busy", "startedAt": time.time() * 1000}
    (session.root / f"sessions/{pid}.json").write_text(json.dumps(note))
    with Core(os.environ) as core:
        seen = [core.find(session.id).state]
        try:
            stop.stop(core, core.find(session.id))
        except stop.StillRunningError as stubborn:
            seen.append(core.find(session.id).state)
            stop.end_by_force(stubborn)
        return [*seen, core.find(session.id).reason, Path(name + ".saved").exists()]


agent = [sys.executable, "-c", AGENT]
seen = {
    "alone": outcome("alone", [*agent, "alone"]),
    "shared": outcome("one", [sys.executable, "-c", BOTH, *agent]),
}
other = int(Path("other.pid").read_text())
seen["other"] = [processes.identity(other) is not None, processes.has_open(other, Path("other.pid"))]
with databases.reading(Path(sys.argv[1])) as db:
    seen["database"] = db.execute("SELECT word FROM words").fetchone()[0]
print(json.dumps(seen))
