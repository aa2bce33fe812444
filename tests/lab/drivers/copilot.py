"""Copilot CLI. Its retries have no setting, so a usage limit takes about a minute."""

from ..script import Call
from .common import MODEL, NPM, Driver, renamed, write_json

TOOLS = {"read": "view", "write": "create", "edit": "edit"}
ARGUMENTS = {"content": "file_text", "old": "old_str", "new": "new_str"}


def configure(setup):
    write_json(setup.home / ".copilot/config.json", {"trustedFolders": [str(setup.project)]})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{setup.url}/v1",
        "COPILOT_PROVIDER_API_KEY": "lab",
        "COPILOT_MODEL": setup.model or MODEL,
        "COPILOT_AUTO_UPDATE": "false",
    }


def native(_, call):
    if call.name == "shell":
        return Call("bash", {**call.args, "description": "Run a command"})
    return renamed(call, TOOLS, ARGUMENTS)


DRIVER = Driver(
    program=NPM / "copilot",
    configure=configure,
    start=lambda prompt: ["copilot", "--allow-all-tools", "-p", prompt],
    resume=lambda session_id, prompt: [
        "copilot",
        "--allow-all-tools",
        f"--resume={session_id}",
        "-p",
        prompt,
    ],
    interactive=["copilot", "--allow-all-tools"],
    resume_word="--resume",
    ready="commands",
    native=native,
    sessions=lambda home: [file.parent.name for file in home.glob(".copilot/session-state/*/events.jsonl")],
)
