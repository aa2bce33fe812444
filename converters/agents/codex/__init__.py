"""Codex."""

from typing import TYPE_CHECKING

from converters.agents.codex import store
from converters.agents.codex.tools import TOOLS
from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.codex import hooks as _hooks
    from converters.agents.codex import model as _model
    from converters.agents.codex import owner as _owner
    from converters.agents.codex import picker as _picker
    from converters.agents.codex import probe as _probe
    from converters.agents.codex import reader as _reader
    from converters.agents.codex import setup as _setup
    from converters.agents.codex import steps as _steps
    from converters.agents.codex import unattended as _unattended
    from converters.agents.codex import writer as _writer
else:
    _hooks, _model, _owner, _picker, _probe, _reader, _setup, _steps, _unattended, _writer = lazy_modules(
        __name__,
        "hooks",
        "model",
        "owner",
        "picker",
        "probe",
        "reader",
        "setup",
        "steps",
        "unattended",
        "writer",
    )

AGENT = Agent(
    id="codex",
    name="Codex",
    program="codex",
    bundled=(
        "{applications}/Codex.app/Contents/Resources/codex",
        "{applications}/ChatGPT.app/Contents/Resources/codex",
        "{local_app_data}/OpenAI/Codex/bin/*/codex",
        "{extensions}/openai.chatgpt-*/bin/{platform}/codex",
    ),
    tested_version="0.177.3",
    also_tested=("0.106.0",),
    window=258_400,
    own_prompt=5_000,
    model=_model.model,
    variables=("CODEX_HOME", "CODEX_SQLITE_HOME"),
    instruction_files=("AGENTS.md", "AGENTS.override.md"),
    tools=TOOLS,
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=store.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    hooks=_hooks.hooks,
    read=_reader.read,
    recent=_reader.recent,
    steps=_steps.steps,
    new_id=new_uuid,
    place=_writer.place,
    remove=_picker.remove,
    register=_picker.register,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
