"""OpenCode. Its retries have no setting, so a usage limit or an overload takes about 90 seconds."""

from ..script import Step
from .common import MODEL, NPM, TITLE, Driver, column, renamed, write_json

TOOLS = {"shell": "bash", "read": "read", "write": "write", "edit": "edit"}
ARGUMENTS = {"path": "filePath", "old": "oldString", "new": "newString"}


def configure(setup, program="opencode"):
    name = setup.model or MODEL
    model = {
        "limit": {"context": 200000, "output": 8000},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{setup.url}/v1", "apiKey": "lab"},
        "models": {name: model},
    }
    # Other agents' keys share the environment, and would each bring a provider.
    config = {"model": f"lab/{name}", "provider": {"lab": provider}, "enabled_providers": ["lab"]}
    if program == "kilo":  # on a busy machine it would ask whether to go on waiting for one
        config["snapshot"] = False
    write_json(setup.home / f".config/{program}/{program}.json", config)
    switches = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
    return {f"{program.upper()}_DISABLE_{switch}": "1" for switch in switches}


def sessions(home, program="opencode"):
    return column(
        home / f".local/share/{program}/{program}.db", "SELECT id FROM session WHERE parent_id IS NULL"
    )


def side_reply(heard):
    # Compaction has no tools either, but must share the scenario's failure:
    # if summaries succeed while replies overflow, OpenCode alternates between them for ever.
    titling = not heard.tools and "title generator" in heard.items[0].text
    return Step(text=TITLE) if titling else None


DRIVER = Driver(
    program=NPM / "opencode",
    configure=configure,
    start=lambda prompt: ["opencode", "run", prompt],
    resume=lambda session_id, prompt: ["opencode", "run", "--session", session_id, prompt],
    interactive=["opencode"],
    resume_word="--session",
    ready="ctrl+p",
    native=lambda _, call: renamed(call, TOOLS, ARGUMENTS),
    sessions=sessions,
    side_reply=side_reply,
)
