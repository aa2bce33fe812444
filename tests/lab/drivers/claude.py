"""Claude Code."""

import json

from .common import NPM, Driver, renamed, write_json

ALLOWED = "--allowedTools=Bash,Read,Write,Edit"
ASKING = ["claude", "--permission-mode=default", "--allowedTools=Bash"]  # asks before it changes a file
TOOLS = {"shell": "Bash", "read": "Read", "write": "Write", "edit": "Edit"}
ARGUMENTS = {"path": "file_path", "old": "old_string", "new": "new_string"}


def configure(setup):
    file = setup.home / ".claude.json"
    state = json.loads(file.read_bytes()) if file.exists() else {}
    state["hasCompletedOnboarding"] = True
    state.setdefault("projects", {}).setdefault(str(setup.project), {})["hasTrustDialogAccepted"] = True
    write_json(file, state)
    return {
        "ANTHROPIC_BASE_URL": setup.url,
        "CLAUDE_CODE_OAUTH_TOKEN": "lab",  # not an API key: only subscribers get the usage-limit wording
        "CLAUDE_CODE_MAX_RETRIES": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(setup.runtime),  # else its sockets lie among the machine's own
    } | ({"ANTHROPIC_MODEL": setup.model} if setup.model else {})


DRIVER = Driver(
    program=NPM / "claude",
    configure=configure,
    start=lambda prompt: ["claude", ALLOWED, "-p", "--", prompt],
    resume=lambda session_id, prompt: ["claude", ALLOWED, "--resume", session_id, "-p", "--", prompt],
    interactive=["claude", ALLOWED],
    resume_word="--resume",
    ready="shift+tab",
    native=lambda _, call: renamed(call, TOOLS, ARGUMENTS),
    sessions=lambda home: [file.stem for file in home.glob(".claude/projects/*/*.jsonl")],
)
