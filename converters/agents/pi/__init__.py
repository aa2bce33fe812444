"""pi."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.pi import layout, store
from converters.agents.pi.tools import TOOLS
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.pi import hooks as _hooks
    from converters.agents.pi import model as _model
    from converters.agents.pi import owner as _owner
    from converters.agents.pi import probe as _probe
    from converters.agents.pi import reader as _reader
    from converters.agents.pi import setup as _setup
    from converters.agents.pi import unattended as _unattended
    from converters.agents.pi import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="pi",
    name="pi",
    program="pi",
    tested_version="1.10.0",
    window=200_000,
    own_prompt=1_500,
    alternates=True,
    model=_model.model,
    variables=layout.VARIABLES,
    instruction_files=("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),
    tools=TOOLS,
    result_images=False,  # 1.10.0 would send Anthropic a failed result with its image, which is refused
    stores=store.stores,
    sessions=store.LAYOUT.sessions,
    watched=store.LAYOUT.watched,
    touched=store.LAYOUT.touched,
    recognise=store.LAYOUT.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    hooks=_hooks.hooks,
    read=_reader.read,
    recent=_reader.recent,
    new_id=new_uuid,
    place=_writer.place,
    remove=store.LAYOUT.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
