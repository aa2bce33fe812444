"""Stands in for Claude Code. Each launch takes the next line of `script` in its store, and does what that says.

With `keys`, it obeys keys in raw mode, and prints what it is sent.
"""

import json
import os
import signal
import sys
import termios
import time
import tty
from pathlib import Path

from tests.transcripts import Transcript

ROOT = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
ARGS = sys.argv[1:]


def say(text):
    os.write(1, f"{text}\r\n".encode())  # print would raise if a signal handler interrupted it to print


def value(option):
    words = [part for word in ARGS for part in word.split("=", 1)]
    return words[words.index(option) + 1] if option in words else None


def opened(session_id):
    session = Transcript(Path.cwd(), root=ROOT, session_id=session_id)
    if session.path.exists():
        records = map(json.loads, session.path.read_bytes().splitlines())
        session.last = [record["uuid"] for record in records if "uuid" in record][-1]
    (ROOT / "sessions").mkdir(exist_ok=True)
    return session.owned_by(os.getpid(), "idle")


def act(session, word):
    name, _, number = word.partition(":")
    if name in ("work", "stop"):
        session.prompt(ARGS[-1] if "--" in ARGS else f"Task {session.id}.")
    if name == "work":
        session.call(command="make").result(f"made in {ROOT.name}")
    if name == "limit":
        session.limit(int(number or 7200))
    if name == "auth":
        session.failure("Please run /login", error="authentication_failed")
    if name == "long":
        session.reply("The totals were checked again. " * 2000)
    if name == "overflow":
        session.failure("Prompt is too long")
    if name == "done":
        session.reply(f"Done in {ROOT.name}.")
    if name == "rest":
        time.sleep(int(number or 0))
    while name == "await" and not Path("go").exists():
        time.sleep(0.02)
    if name == "deaf":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if name == "exit":
        sys.exit(int(number))


def obey(session):
    tty.setraw(0)
    say("\x1b[?1049hlistening")
    signal.signal(signal.SIGWINCH, lambda *_: say(f"columns {os.get_terminal_size().columns}"))
    signal.signal(signal.SIGCONT, lambda *_: (tty.setraw(0, termios.TCSANOW), say("continued")))
    while (key := os.read(0, 1)) != b"q":
        say(f"key {key.hex()}")
        if key == b"\x1a":
            os.kill(os.getpid(), signal.SIGSTOP)
        if key == b"c":
            session = opened(None)
        if key == b"l":
            act(session, "work")
            act(session, "limit")
    os.system("stty sane; printf '\\033[?1049l'")


def main():
    first, *rest = (ROOT / "script").read_text().splitlines()
    (ROOT / "script").write_text("\n".join(rest or [first]))
    with (ROOT / "launches").open("a") as log:
        print(json.dumps({"args": ARGS, "pid": os.getpid(), "at": time.time()}), file=log)
    session = opened(value("--resume") or value("--session-id"))
    for word in first.split():
        act(session, word)
    if "keys" in first:
        obey(session)
    elif "--print" not in ARGS:
        say(f"idle in {ROOT.name}")
        time.sleep(600)


if __name__ == "__main__":
    main()
