"""Claude Code to Codex at three sizes, beside harness-convert."""

import json
import shutil
import subprocess
import sys

from . import stores
from .measuring import MB, compared, describe_machine, medians, peer, run, scratch_home, segue

ROUNDS = {5: 15, 50: 7, 500: 3}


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

        compared(f"Hand off {size} MB", *medians(ROUNDS.get(size, 5), ours, theirs), "harness-convert")


if __name__ == "__main__":
    describe_machine()
    for megabytes in map(int, sys.argv[1:]) if sys.argv[1:] else ROUNDS:
        measure(megabytes, peer("harness-convert==0.6.0", "hc"))
