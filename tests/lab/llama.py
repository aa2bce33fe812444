"""llama.cpp's real server inside a lab, and agents set up as for a local model."""

import json

from . import needs
from .drivers.common import INSTALLED, write, write_json
from .waiting import wait_until

SERVER = INSTALLED / "llama/bin/llama-server"
MODELS = INSTALLED / "models"
ANSWER = "History accepted"  # all that the weightless model ever says
QWEN, MISTRAL = "Qwen-Qwen2.5-7B-Instruct", "mistralai-Ministral-3-14B-Reasoning-2512"
PORT = 8080  # in the lab's own network
URL = f"http://127.0.0.1:{PORT}/v1"
CODEX = f"""\
model = "local"
model_provider = "llama"
check_for_update_on_startup = false
{{window}}
analytics.enabled = false
features.plugins = false
features.daemon_updates = false
[model_providers.llama]
name = "llama"
base_url = "{URL}"
request_max_retries = 0
stream_max_retries = 0
[projects.{{project}}]
trust_level = "trusted"
"""


def serve(lab, window, template=QWEN, model="weightless"):
    """Returns the server's process once it is ready. Its log is on `stderr`."""
    needs.programs(SERVER)
    options = ["--port", PORT, "--ctx-size", window, "--parallel", 1, "--temp", 0, "--predict", 80]
    chat = ["--jinja", "--chat-template-file", MODELS / f"templates/{template}.jinja"]
    # Threads that spin for each other crawl when the cores are shared.
    server = lab.spawn([SERVER, "--model", MODELS / f"{model}.gguf", "--threads", 1, *options, *chat])
    wait_until(lambda: server.poll() is not None or "is listening" in server.stderr, explain=server.describe)
    assert server.poll() is None, server.describe()
    return server


def use(lab, agent, window=None):
    """Point an agent at the server. With no window, its settings state none."""
    lab.use(agent)
    {"pi": _pi, "opencode": _opencode, "codex": _codex}[agent](lab, window)


def _pi(lab, window):
    model = {"id": "local"} | ({"contextWindow": window} if window else {})
    provider = {"baseUrl": URL, "api": "openai-completions", "apiKey": "none", "models": [model]}
    write_json(lab.home / ".pi/agent/models.json", {"providers": {"llama": provider}})
    write_json(lab.home / ".pi/agent/settings.json", {"defaultProvider": "llama", "defaultModel": "local"})


def _opencode(lab, window):
    model = {"limit": {"context": window, "output": 4096}} if window else {}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": URL}, "models": {"local": model}}
    config = {"model": "llama/local", "provider": {"llama": provider}, "enabled_providers": ["llama"]}
    write_json(lab.home / ".config/opencode/opencode.json", config)


def _codex(lab, window):
    stated = f"model_context_window = {window}" if window else ""
    project = json.dumps(str(lab.project), ensure_ascii=False)
    write(lab.home / ".codex/config.toml", CODEX.format(window=stated, project=project))
    (lab.home / ".codex/auth.json").unlink(missing_ok=True)
