"""Hermes Agent."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.hermes import store
from converters.agents.hermes.tools import TOOLS
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.hermes import hooks as _hooks
    from converters.agents.hermes import model as _model
    from converters.agents.hermes import owner as _owner
    from converters.agents.hermes import probe as _probe
    from converters.agents.hermes import reader as _reader
    from converters.agents.hermes import setup as _setup
    from converters.agents.hermes import unattended as _unattended
    from converters.agents.hermes import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="hermes",
    name="Hermes",
    program="hermes",
    tested_version="0.19.0",
    window=200_000,
    own_prompt=13_000,
    alternates=True,
    model=_model.model,
    variables=("HERMES_HOME",),
    instruction_files=(".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules"),
    tools=TOOLS,
    imports=True,
    one_database=True,
    result_images=False,
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=store.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    interface_of=_owner.interface_of,
    hooks=_hooks.hooks,
    read=_reader.read,
    recent=_reader.recent,
    new_id=_writer.new_id,
    place=_writer.place,
    remove=_writer.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
