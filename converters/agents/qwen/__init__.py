"""Qwen Code."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.qwen import store
from converters.agents.qwen.tools import TOOLS
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.qwen import hooks as _hooks
    from converters.agents.qwen import model as _model
    from converters.agents.qwen import owner as _owner
    from converters.agents.qwen import probe as _probe
    from converters.agents.qwen import reader as _reader
    from converters.agents.qwen import setup as _setup
    from converters.agents.qwen import unattended as _unattended
    from converters.agents.qwen import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="qwen",
    name="Qwen Code",
    program="qwen",
    tested_version="0.24.4",
    window=200_000,
    own_prompt=17_000,
    alternates=True,
    model=_model.model,
    variables=("QWEN_HOME", "QWEN_RUNTIME_DIR"),
    instruction_files=("QWEN.md", "AGENTS.md"),
    marks_scripted_runs=False,
    tools=TOOLS,
    result_images=False,  # 0.24.4 would send Anthropic a failed result with its image, which is refused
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
