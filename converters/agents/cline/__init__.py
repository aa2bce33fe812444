"""Cline: its command line, and the editor extensions that share its store."""

from typing import TYPE_CHECKING

from converters.agents.cline import store
from converters.agents.cline.tools import TOOLS
from converters.agents.contract import Agent
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.cline import model as _model
    from converters.agents.cline import owner as _owner
    from converters.agents.cline import probe as _probe
    from converters.agents.cline import reader as _reader
    from converters.agents.cline import setup as _setup
    from converters.agents.cline import unattended as _unattended
    from converters.agents.cline import writer as _writer
else:
    _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="cline",
    name="Cline",
    program="cline",
    tested_version="3.0.76",
    window=200_000,
    own_prompt=6_000,
    alternates=True,
    model=_model.model,
    variables=("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR"),
    instruction_files=("AGENTS.md",),
    tools=TOOLS,
    result_images=False,
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=_probe.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    read=_reader.read,
    recent=_reader.recent,
    new_id=_writer.new_id,
    place=_writer.place,
    remove=store.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
