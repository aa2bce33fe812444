"""OpenCode."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from converters.agents.contract import Agent
from converters.agents.opencode import store
from converters.agents.opencode.program import OPENCODE
from converters.agents.opencode.tools import TOOLS
from converters.agents.opencode2 import with_version_2
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.opencode import hooks as _hooks
    from converters.agents.opencode import model as _model
    from converters.agents.opencode import owner as _owner
    from converters.agents.opencode import probe as _probe
    from converters.agents.opencode import reader as _reader
    from converters.agents.opencode import setup as _setup
    from converters.agents.opencode import unattended as _unattended
    from converters.agents.opencode import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "model", "owner", "probe", "reader", "setup", "unattended", "writer"
    )

VERSION_1 = Agent(
    id="opencode",
    name=OPENCODE.name,
    program="opencode",
    tested_version=OPENCODE.version,
    window=200_000,
    own_prompt=7_500,
    alternates=True,
    model=_model.model,
    variables=("XDG_DATA_HOME", "OPENCODE_DB"),
    instruction_files=("AGENTS.md", "CLAUDE.md"),
    tools=TOOLS,
    imports=True,
    result_images=False,  # 1.19.5 would send them as a prompt straight after the result, which Mistral refuses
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
    new_id=_writer.new_id,
    place=_writer.place,
    remove=store.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
AGENT = replace(with_version_2(VERSION_1), also_tested=("1.17.11", "2.2.5"))
