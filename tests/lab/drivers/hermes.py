"""Hermes."""

import time

from ..script import Call
from .common import INSTALLED, MODEL, Driver, column, renamed, write_json

VENV = INSTALLED / "hermes"
TOOLS = {"shell": "terminal", "read": "read_file", "write": "write_file", "edit": "patch"}
ARGUMENTS = {"old": "old_string", "new": "new_string"}


def configure(setup):
    model = {
        "provider": "custom",
        "base_url": f"{setup.url}/v1",
        "api_key": "lab",
        "default": setup.model or MODEL,
    }
    config = {
        "model": model | {"context_length": 200000, "supports_vision": True},
        "agent": {"api_max_retries": 2, "verify_on_stop": False},
        "approvals": {"mode": "manual"},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
        "curator": {"enabled": False},
        "lsp": {"enabled": False},
    }
    folder = setup.home / ".hermes"
    write_json(folder / "config.yaml", config)  # JSON is YAML
    # Fresh caches stand in for the update check and the model registry, which have no switch.
    (installed,) = VENV.glob("lib/*/site-packages/hermes_agent-*.dist-info")
    version = installed.stem.partition("-")[2]
    write_json(folder / ".update_check", {"ts": time.time(), "behind": 0, "ver": version})
    write_json(folder / "models_dev_cache.json", {"lab": {"models": {}}})
    return {"AWS_EC2_METADATA_DISABLED": "true"}


def native(_, call):
    if call.name == "edit":
        call = Call("edit", {"mode": "replace", **call.args})
    return renamed(call, TOOLS, ARGUMENTS)


def sessions(home):
    return column(home / ".hermes/state.db", "SELECT id FROM sessions WHERE parent_session_id IS NULL")


DRIVER = Driver(
    program=VENV / "bin/hermes",
    configure=configure,
    start=lambda prompt: ["hermes", "chat", "--yolo", "-q", prompt],
    resume=lambda session_id, prompt: [
        "hermes",
        "chat",
        "--yolo",
        "-Q",
        "--resume",
        session_id,
        "-q",
        prompt,
    ],
    interactive=["hermes", "chat", "--yolo", "--tui"],
    resume_word="--resume",
    ready="ready",
    native=native,
    sessions=sessions,
)
