"""Qwen Code. Seven attempts at a 429 or 503 are built in, and take about 85 seconds."""

from .common import MODEL, NPM, Driver, renamed, write, write_json

TOOLS = {"shell": "run_shell_command", "read": "read_file", "write": "write_file", "edit": "edit"}
ARGUMENTS = {"path": "file_path", "old": "old_string", "new": "new_string"}


def configure(setup):
    model = setup.model or MODEL
    settings = {
        "general": {"enableAutoUpdate": False},
        "memory": {
            "enableManagedAutoMemory": False,
            "enableManagedAutoDream": False,
            "enableAutoSkill": False,
        },
        "model": {"name": model, "generationConfig": {"maxRetries": 0, "modalities": {"image": True}}},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "openai"}},
        "ui": {"enableFollowupSuggestions": False},
    }
    write_json(setup.home / ".qwen/settings.json", settings)
    # In a file of its own, since the other agents would obey these variables too.
    write(
        setup.home / ".qwen/.env",
        f"OPENAI_API_KEY=lab\nOPENAI_BASE_URL={setup.url}/v1\nOPENAI_MODEL={model}\n",
    )
    return {}


DRIVER = Driver(
    program=NPM / "qwen",
    configure=configure,
    start=lambda prompt: ["qwen", "--yolo", "-p", prompt],
    resume=lambda session_id, prompt: ["qwen", "--yolo", "--resume", session_id, "-p", prompt],
    interactive=["qwen", "--yolo"],
    resume_word="--resume",
    ready="Type your message",
    native=lambda _, call: renamed(call, TOOLS, ARGUMENTS),
    sessions=lambda home: [f.stem for f in home.glob(".qwen/projects/*/chats/*.jsonl") if "." not in f.stem],
)
