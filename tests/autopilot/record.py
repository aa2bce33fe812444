"""Records docs/autopilot.gif from the real agents, against the lab's scripted model.

Once `./dev test --all` has installed them, run: .venv/bin/python -m tests.autopilot.record
"""

import os
import threading
import time
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageChops

from tests.lab import Call, Lab, Step, wait_until

from .panes import Panes

OUTPUT = Path(__file__).resolve().parents[2] / "docs/autopilot.gif"
TASKS = {"shop": "Round the cart's totals.", "blog": "Add an RSS feed."}
ANSWERS = {"shop": "Totals now round half up.", "blog": "The feed is at /feed.xml."}
FILES = {"shop": "cart.py", "blog": "feed.py"}
COLUMNS, ROWS = 132, 40
LONGEST_FRAME = 1500  # milliseconds, so that waits are cut short


def script(lab):
    def task_of(heard):
        return next(name for name, prompt in TASKS.items() if prompt in heard.text)

    def claude(heard):
        if heard.of("result"):
            return Step(fail="usage-limit")
        return Step(text="I will look around first.", calls=(Call("shell", {"command": "ls"}),))

    def codex(heard):
        name = task_of(heard)
        if "Carrying on" in heard.text:
            return Step(text=ANSWERS[name])
        write = Call("write", {"path": str(lab.home / name / FILES[name]), "content": "DONE = True\n"})
        return Step(text="Carrying on from Claude Code.", calls=(write,))

    lab.respond("claude", claude), lab.respond("codex", codex)


def play(lab, panes, agents, below):
    panes.submit(below, "segue auto on --to codex")
    panes.wait_for(below, "Switch it on?")
    time.sleep(2)
    panes.tmux("send-keys", "-t", below, "y", "Enter")
    for question in ("Connect Codex?", "Start a watcher"):
        panes.wait_for(below, question)
        panes.tmux("send-keys", "-t", below, "n", "Enter")
    time.sleep(2)
    panes.submit(below, "clear; segue watch")
    panes.wait_for(below, "Watching")
    for pane, prompt in zip(agents, TASKS.values(), strict=True):
        panes.submit(pane, prompt)
    wait_until(lambda: panes.screen(below).count("Codex finished.") == len(TASKS), 100, panes.describe)
    time.sleep(2)
    panes.tmux("send-keys", "-t", below, "C-c")
    panes.submit(below, "clear; segue report")
    panes.wait_for(below, "Last answer")
    time.sleep(2)


def film(lab, frames, over):
    shot = lab.scratch / "frame.png"
    while not over.wait(0.3):
        lab.run(["import", "-window", "root", shot], check=True)
        frame = Image.open(shot).convert("RGB")
        if not frames or ImageChops.difference(frame, frames[-1][1]).getbbox():
            frames.append((time.monotonic(), frame))


def save(frames):
    times, images = zip(*frames, strict=True)
    lasts = [min(1000 * (later - at), LONGEST_FRAME) for at, later in pairwise(times)]
    first, *rest = (image.quantize(64, dither=Image.Dither.NONE) for image in images)
    first.save(OUTPUT, save_all=True, append_images=rest, duration=[*lasts, 6000], loop=0, optimize=True)


def main():
    with Lab() as outer, Lab(outer.home, outer.home) as lab:
        os.environ.clear()
        os.environ.update(HOME=str(lab.home), PATH="/usr/bin:/bin")
        lab.env |= {"DISPLAY": ":7", "PS1": "$ "}
        script(lab)
        (lab.home / ".config/segue").mkdir(parents=True)
        (lab.home / ".config/segue/settings.toml").write_text("[auto]\ngrace_seconds = 3\n")
        for name in TASKS:
            (lab.home / name).mkdir()
            (lab.home / name / "README").touch()
        panes = Panes(lab)
        left = panes.open(cwd=lab.home / "shop")
        split = ("split-window", "-P", "-F", "#{pane_id}", "-t", left)
        below = panes.tmux(*split, "-v", "-l", "17", "-c", lab.home)
        right = panes.tmux(*split, "-h", "-c", lab.home / "blog")
        lab.spawn(
            [
                "Xvfb",
                ":7",
                "-screen",
                "0",
                f"{COLUMNS * 8 + 4}x{ROWS * 15 + 4}x24",
                "-nolisten",
                "unix",
                "-nolock",
            ]
        )
        wait_until(lambda: lab.run(["xdpyinfo"]).returncode == 0)
        look = ["-fa", "DejaVu Sans Mono", "-fs", "9", "-bg", "#16181d", "-fg", "#d8dee9", "-bw", "0"]
        lab.spawn(["xterm", *look, "-geometry", f"{COLUMNS}x{ROWS}+0+0", "-e", "tmux", "-u", "attach"])
        wait_until(lambda: panes.tmux("list-clients"))
        panes.tmux("resize-pane", "-t", below, "-y", "17")
        for pane in (left, right):
            panes.submit(pane, "claude --permission-mode=acceptEdits")
            panes.wait_for(pane, "shift+tab")
        frames, over = [], threading.Event()
        camera = threading.Thread(target=film, args=(lab, frames, over))
        camera.start()
        try:
            play(lab, panes, (left, right), below)
        finally:
            over.set()
            camera.join()
    save(frames)


if __name__ == "__main__":
    main()
