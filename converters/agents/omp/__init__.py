"""oh-my-pi, a fork of pi. Only what differs is here."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.agents.omp import store
from converters.agents.omp.tools import TOOLS
from converters.agents.pi.layout import VARIABLES
from converters.agents.pi.store import resume, start
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.omp import hooks as _hooks
    from converters.agents.omp import model as _model
    from converters.agents.omp import owner as _owner
    from converters.agents.omp import probe as _probe
    from converters.agents.omp import reader as _reader
    from converters.agents.omp import setup as _setup
    from converters.agents.omp import unattended as _unattended
    from converters.agents.omp import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="omp",
    name="oh-my-pi",
    program="omp",
    tested_version="18.2.3",
    window=200_000,
    own_prompt=15_000,
    alternates=True,
    model=_model.model,
    variables=(*VARIABLES, "OMP_PROFILE", "PI_PROFILE", "PI_CONFIG_DIR"),
    instruction_files=("AGENTS.md", "CLAUDE.md"),
    tools=TOOLS,
    result_images=False,  # pi's writer places none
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
    resume=resume,
    start=start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
