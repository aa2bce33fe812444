"""Claude Code to Codex at 5 and 50 MB, or at the sizes given, beside harness-convert.

Each is installed by pip into an environment of its own, and they take turns as whole processes on one generated
session in a git project. The figures are medians, after a round that warms the caches.
"""

import json
import shutil
import subprocess
import sys

from . import stores
from .measuring import MB, against, compared, describe_machine, medians, peer, run, scratch_home, segue

ROUNDS = {5: 15, 50: 15, 500: 3}
TARGETS = {5: 1.25, 50: 0.5}  # of the peer's time


def repository(home):
    """A project under git, so that the handshake asks it."""
    (project := home / "billing").mkdir()
    (project / "src").mkdir()
    for name in stores.WORDS[:20]:
        for number in range(4):
            (project / f"src/{name}_{number}.py").write_text("\n".join(stores.code_lines()[:200]))
    who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for args in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Start"]):
        subprocess.run(
            ["git", *args], cwd=project, env={"HOME": str(home), "PATH": "/usr/bin:/bin"}, check=True
        )
    return project


def measure(size, rival):
    with scratch_home() as home:
        project = repository(home)
        session, _ = stores.write_session(home, project, size * MB)

        def placing(*argv):
            shutil.rmtree(home / ".codex", ignore_errors=True)
            (home / ".codex").mkdir()
            measured = run(argv, home, project)
            (placed,) = home.glob(".codex/sessions/*/*/*/*.jsonl")
            assert stores.LAST_PROMPT.encode() in placed.read_bytes()
            return measured

        def ours():
            measured = placing(
                segue(), "resume", f"claude:{session}", "--to", "codex", "--no-launch", "--json"
            )
            outcome = json.loads(measured[2])
            assert (outcome["fidelity"], outcome["reopened"]) == ("native", False)
            return measured

        def theirs():
            return placing(rival, "--from", "claude", "--to", "codex", session, "-y")

        own, rivals = medians(ROUNDS.get(size, 5), ours, theirs)
        compared(f"Hand off {size} MB", own, rivals, "harness-convert")
        if size in TARGETS:
            against("  The ratio of times", own[0] / rivals[0], TARGETS[size])


if __name__ == "__main__":
    describe_machine()
    for megabytes in map(int, sys.argv[1:]) if sys.argv[1:] else TARGETS:
        measure(megabytes, peer("harness-convert==0.6.0", "hc"))
