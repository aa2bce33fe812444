"""Claude Code."""

from typing import TYPE_CHECKING

from converters.agents.claude import store
from converters.agents.claude.tools import TOOLS
from converters.agents.contract import Agent
from converters.agents.kit.ids import new_uuid
from converters.support.lazy_imports import lazy_modules

if TYPE_CHECKING:
    from converters.agents.claude import hooks as _hooks
    from converters.agents.claude import model as _model
    from converters.agents.claude import owner as _owner
    from converters.agents.claude import probe as _probe
    from converters.agents.claude import reader as _reader
    from converters.agents.claude import setup as _setup
    from converters.agents.claude import skim as _skim
    from converters.agents.claude import steps as _steps
    from converters.agents.claude import unattended as _unattended
    from converters.agents.claude import writer as _writer
else:
    _hooks, _model, _owner, _probe, _reader, _setup, _skim, _steps, _unattended, _writer = lazy_modules(
        __name__,
        "hooks",
        "model",
        "owner",
        "probe",
        "reader",
        "setup",
        "skim",
        "steps",
        "unattended",
        "writer",
    )

AGENT = Agent(
    id="claude",
    name="Claude Code",
    program="claude",
    bundled=(
        "{extensions}/anthropic.claude-code-*/resources/native-binary/claude",
        "{app_data}/Claude/claude-code/*/claude.app/Contents/MacOS/claude",
        "{app_data}/Claude/claude-code/*/claude",
    ),
    tested_version="2.1.358",
    also_tested=("2.1.63",),
    window=200_000,
    own_prompt=12_300,
    model=_model.model,
    variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"),
    instruction_files=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
    tools=TOOLS,
    stores=store.stores,
    sessions=store.sessions,
    watched=store.watched,
    touched=store.touched,
    recognise=store.recognise,
    probe=_probe.probe,
    owner=_owner.owner,
    hooks=_hooks.hooks,
    usage_from_hook=True,
    read=_reader.read,
    recent=_reader.recent,
    steps=_steps.steps,
    skim=_skim.skim,
    new_id=new_uuid,
    place=_writer.place,
    remove=store.remove,
    resume=store.resume,
    start=store.start,
    setup=_setup.setup,
    unattended=_unattended.unattended,
)
