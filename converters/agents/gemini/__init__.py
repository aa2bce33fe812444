"""Gemini CLI."""

from typing import TYPE_CHECKING

from converters.agents.contract import Agent
from converters.agents.gemini import store
from converters.agents.gemini.tools import TOOLS
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.gemini import hooks as _hooks
    from converters.agents.gemini import owner as _owner
    from converters.agents.gemini import probe as _probe
    from converters.agents.gemini import quota_dialog as _quota_dialog
    from converters.agents.gemini import reader as _reader
    from converters.agents.gemini import setup as _setup
    from converters.agents.gemini import unattended as _unattended
    from converters.agents.gemini import writer as _writer
else:
    _hooks, _owner, _probe, _quota_dialog, _reader, _setup, _unattended, _writer = lazy_modules(
        __name__, "hooks", "owner", "probe", "quota_dialog", "reader", "setup", "unattended", "writer"
    )

AGENT = Agent(
    id="gemini",
    name="Gemini CLI",
    program="gemini",
    tested_version="0.72.0",
    also_tested=("0.47.0",),
    window=524_288,  # half its model's: from there 0.72.0 summarises before it sends
    own_prompt=12_000,
    variables=("GEMINI_CLI_HOME", "GEMINI_SANDBOX"),
    instruction_files=("GEMINI.md",),
    marks_scripted_runs=False,
    tools=TOOLS,
    result_images=False,  # Gemini 3 wants them inside a response, older models refuse that, and either may run
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=store.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    on_screen=_quota_dialog.on_screen,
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
