"""Stands in for an agent's program: `agent.py FILE NAME ARGUMENTS...` adds how it was started to FILE."""

import json
import os
import sys
from pathlib import Path

file, name, *argv = sys.argv[1:]
if argv == ["--version"]:
    print("0.0.1")
elif argv[:1] == ["app-server"]:  # Codex's picker
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps({"id": request["id"], "result": {}}), flush=True)
else:
    start = {"name": name, "argv": argv, "cwd": str(Path.cwd()), "env": dict(os.environ), "tty": os.isatty(0)}
    with Path(file).open("a", encoding="utf-8") as starts:
        print(json.dumps(start), file=starts)
