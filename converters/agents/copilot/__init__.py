"""GitHub Copilot CLI."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.copilot import store
from converters.agents.copilot.tools import TOOLS
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.copilot import hooks as _hooks
    from converters.agents.copilot import model as _model
    from converters.agents.copilot import owner as _owner
    from converters.agents.copilot import probe as _probe
    from converters.agents.copilot import reader as _reader
    from converters.agents.copilot import setup as _setup
    from converters.agents.copilot import unattended as _unattended
    from converters.agents.copilot import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="copilot",
    name="Copilot CLI",
    program="copilot",
    tested_version="1.0.102",
    window=128_000,
    own_prompt=10_000,
    alternates=True,
    model=_model.model,
    variables=("COPILOT_HOME",),
    instruction_files=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
    marks_scripted_runs=False,
    tools=TOOLS,
    imports=True,
    result_images=False,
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
    new_id=new_uuid,
    place=_writer.place,
    remove=store.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
