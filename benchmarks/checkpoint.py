"""A checkpoint of 50,000 files, 100 of them changed, against `git status`; and its memory with a large file.

Both are timed within one process, in turns. Each checkpoint is a task's first, so it reads every changed file.
The memory is the peak of a whole `segue resume --no-launch`, git's processes included.
"""

import os
import statistics
import subprocess
import time
from random import Random
from unittest import mock

from watcher.checkpoints import capture
from watcher.handoff import checkpointing

from . import stores
from .measuring import against, describe_machine, run, scratch_home, segue

FILES, CHANGED, ROUNDS = 50_000, 100, 11


def timed(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def main():
    describe_machine()
    program = segue()
    with (
        scratch_home() as home,
        mock.patch.dict(os.environ, {"HOME": str(home), "PATH": os.defpath}, clear=True),
    ):
        project = home / "billing"
        names = [project / f"p{n % 50}/m{n % 2000}/f{n}.py" for n in range(FILES)]
        for name in names:
            name.parent.mkdir(parents=True, exist_ok=True)
            name.write_text(f"# {name.name}\n" * 100)

        def git(*args):
            who = ["-c", "user.name=Segue", "-c", "user.email=segue@example.invalid", "-c", "gc.auto=0"]
            subprocess.run(["git", *who, *args], cwd=project, check=True, capture_output=True)

        def take(task):
            checkpointing.add(task, "handoff", "pi", capture.take(task, project, os.environ))

        git("init"), git("add", "."), git("commit", "-m", "Start")
        for name in Random(0).sample(names, CHANGED):
            name.write_text(name.read_text() + "changed\n")
        time.sleep(2), git("status")
        rounds = [(timed(take, str(number)), timed(git, "status")) for number in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        against(f"A checkpoint, {ours:.3f} s, against git status, {theirs:.3f} s", ours / theirs, 2)
        for size in (0, 40, 400):
            with (project / "data.bin").open("wb") as file:
                file.writelines(Random(number).randbytes(1 << 20) for number in range(size))
            session, _ = stores.write_session(home, project, 10_000)
            seconds, memory, _ = run(
                [program, "resume", f"claude:{session}", "--to", "pi", "--no-launch"], home
            )
            print(f"A handoff beside an untracked file of {size} MiB: {seconds:.2f} s, {memory:.0f} MiB")


if __name__ == "__main__":
    main()
