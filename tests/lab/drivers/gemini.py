"""Gemini CLI."""

import re

from ..script import Call
from .common import NPM, Driver, renamed, write_json

TOOLS = {"shell": "run_shell_command", "read": "read_file", "write": "write_file", "edit": "replace"}
ARGUMENTS = {"path": "file_path", "old": "old_string", "new": "new_string"}


def configure(setup):
    settings = {
        "general": {"maxAttempts": 1, "enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "model": {"name": setup.model or "gemini-2.5-pro"},  # named, so that no routing request is made
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    write_json(setup.home / ".gemini/settings.json", settings)
    return {
        "GEMINI_API_KEY": "lab",
        "GOOGLE_GEMINI_BASE_URL": setup.url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def native(_, call):
    if call.name == "edit":
        call = Call("edit", {**call.args, "instruction": "Change the greeting."})
    return renamed(call, TOOLS, ARGUMENTS)


def sessions(home):
    files = home.glob(".gemini/tmp/*/chats/session-*.json*")
    found = (re.search(rb'"sessionId":\s*"([^"]+)"', file.read_bytes()) for file in files)
    return sorted({match[1].decode() for match in found if match})


DRIVER = Driver(
    program=NPM / "gemini",
    configure=configure,
    start=lambda prompt: ["gemini", "--yolo", "-p", prompt],
    resume=lambda session_id, prompt: ["gemini", "--yolo", "--resume", session_id, "-p", prompt],
    interactive=["gemini", "--yolo"],
    resume_word="--resume",
    ready="Type your message",
    native=native,
    sessions=sessions,
)
