"""The same small piece of work, ended in each of the ways that a session ends."""

from pathlib import Path

from .script import Call, Step

PROMPT = "Add a greeting module and make it say héllo 世界. Codeword: marmalade."
RUNNING = "slow-build.started"  # the slow command creates this file once it runs
ENDINGS = {
    "finished": Step(text="Done: greet() now says héllo 世界."),
    "killed-mid-tool": Step(
        text="Now the slow build.",
        calls=(Call("shell", {"command": f"touch {RUNNING} && tail -f /dev/null"}),),
    ),
    "killed-mid-reply": Step(hang=True),
    "usage-limit": Step(fail="usage-limit"),
    "overloaded": Step(fail="overloaded"),
    "auth": Step(fail="auth"),
    "context-overflow": Step(fail="context-overflow"),
}
ENDINGS["user-interrupt"] = ENDINGS["killed-mid-tool"]
SCENARIOS = tuple(ENDINGS)
CUT_OFF = ("killed-mid-tool", "killed-mid-reply", "user-interrupt")  # these end only by a signal


# How a subscriber's limit often ends a turn in Claude Code: with an ordinary reply.
WRAP_UP = [
    Step(calls=(Call("shell", {"command": "echo listing-$((40+2))"}),), in_grace=True),
    Step(text="Left: modules 3 to 40.", in_grace=True),
]


def steps(scenario: str, cwd: Path) -> list[Step]:
    path = str(cwd / "greet.py")
    return [
        Step(
            text="I will look around first.",
            thinking="List the folder before writing.",
            calls=(
                Call("shell", {"command": "echo listing-$((40+2))"}),
                Call("shell", {"command": "ls no-such-file"}),
            ),
        ),
        Step(calls=(Call("write", {"path": path, "content": 'def greet():\n    return "hello"\n'}),)),
        Step(calls=(Call("read", {"path": path}),)),
        Step(
            text="Changing the greeting.",
            calls=(
                Call("edit", {"path": path, "old": '    return "hello"', "new": '    return "héllo 世界"'}),
            ),
        ),
        ENDINGS[scenario],
    ]


def prepare(scenario: str, cwd: Path) -> list[Step]:
    """Clear away what an earlier scenario left in the project, and return this one's steps."""
    for name in (RUNNING, "greet.py"):
        (cwd / name).unlink(missing_ok=True)
    return steps(scenario, cwd)


def at_ending(scenario: str, cwd: Path, requests: int) -> bool:
    if ENDINGS[scenario].calls:
        return (cwd / RUNNING).exists()
    return requests >= len(steps(scenario, cwd))
