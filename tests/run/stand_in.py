"""Stands in for Claude Code. Each launch takes the next line of `script` in its store, and does what that says.

With `keys` last, it obeys keys in raw mode, and prints what it is sent.
"""

import json
import os
import signal
import subprocess
import sys
import termios
import time
import tty
from pathlib import Path
from uuid import uuid4

from tests.transcripts import ARMED, Transcript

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


def prompt(session, **fields):
    fields.setdefault("permissionMode", value("--permission-mode") or "auto")
    return session.prompt(ARGS[-1] if "--" in ARGS else f"Task {session.id}.", **fields)


def work(session, **fields):
    prompt(session, **fields).call(command="make").result(f"made in {ROOT.name}")


def wrap_up(session):
    reset = time.strftime("%I:%M%p", time.localtime(time.time() + 7200)).lstrip("0").lower()
    session.wrap_up().reply("Half of it is done.").notice(ARMED.replace("1:02pm", reset))


def await_file(name):
    while not Path(name).exists():
        time.sleep(0.02)


# A word of a script is a name, or `name:value`. `work`, `plan` and `stop` take up the launch's prompt.
WORDS = {
    "work": work,
    "plan": lambda session: work(session, permissionMode="plan"),
    "stop": prompt,
    "type": lambda session: session.prompt("The person has more to say."),
    "wake": lambda session: session.prompt("Reset.", isMeta=True, origin={"kind": "auto-continuation"}),
    "long": lambda session: session.reply("The totals were checked again. " * 2000),
    "done": lambda session: session.reply(f"Done in {ROOT.name}."),
    # Of the limits, only `limit` and `wrap-up` have the agent go on by itself at the reset.
    "limit": lambda session, seconds=7200: session.limit(int(seconds)),
    "unarmed-limit": lambda session, seconds=7200: session.limit(int(seconds), armed=False),
    "undated-limit": lambda session: session.failure("You've hit your limit", apiError="usage_limit_reached"),
    "model-limit": lambda session: session.limit(7200, armed=False, apiErrorParams={"limit_kind": "model"}),
    "wrap-up": wrap_up,
    "auth": lambda session: session.failure("Please run /login", error="authentication_failed"),
    "overload": lambda session: session.failure("API Error: 529 Overloaded"),
    "command": lambda session: session.prompt("<command-name>/model</command-name>"),
    "edit": lambda _: subprocess.Popen(["vim", "600"], executable="sleep"),
    "suspend": lambda _: os.kill(os.getpid(), signal.SIGSTOP),
    "overflow": lambda session: session.failure("Prompt is too long"),
    "cancel": lambda session: session.prompt("[Request interrupted by user]"),
    "rest": lambda _, seconds: time.sleep(int(seconds)),
    "await": lambda _, name="go": await_file(name),
    "touch": lambda _, name: Path(name).touch(),
    "deaf": lambda _: signal.signal(signal.SIGTERM, signal.SIG_IGN),
    "exit": lambda _, status: sys.exit(int(status)),
}


def act(session, word):
    name, *values = word.split(":")
    WORDS[name](session, *values)


def others_here():
    """The stand-ins that still run in this folder."""
    logs = Path.home().glob("*/launches")
    pids = [json.loads(line)["pid"] for log in logs for line in log.read_text().splitlines()]
    return [pid for pid in pids if is_here(pid)]


def is_here(pid):
    try:
        return Path(f"/proc/{pid}/cwd").samefile(".")
    except OSError:  # one that has ended has no folder, even before it is reaped
        return False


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
    if rest:  # the last line serves every later launch
        (ROOT / "script").write_text("\n".join(rest))
    session_id = value("--resume") or value("--session-id") or str(uuid4())
    launch = {"args": ARGS, "pid": os.getpid(), "at": time.time(), "cwd": str(Path.cwd())}
    with (ROOT / "launches").open("a") as log:
        print(json.dumps(launch | {"session": session_id, "beside": others_here()}), file=log)
    session = opened(session_id)
    for word in first.removesuffix("keys").split():
        act(session, word)
    if first.endswith("keys"):
        obey(session)
    elif "--print" not in ARGS:
        say(f"idle in {ROOT.name}")
        time.sleep(600)


if __name__ == "__main__":
    main()
