"""Reading, placing and launching, each as OpenCode does it with Kilo's differences added."""

from pathlib import Path

from msgspec.structs import replace

from converters.agents.contract import Model, Ref, Store
from converters.agents.kilo.program import KILO
from converters.agents.kit import setups
from converters.agents.kit.hooks import Hooks
from converters.agents.kit.setups import Setup
from converters.agents.kit.unattended import Unattended, words
from converters.agents.opencode import hooks as parents_hooks
from converters.agents.opencode import model as parents_model
from converters.agents.opencode import reader, writer
from converters.agents.opencode import setup as parents_setup
from converters.agents.opencode import unattended as parents_unattended
from converters.ir import Block, Other, Session, ToolCall
from converters.support import paths

# These look like an MCP server's, and are its own.
_OWN_TOOLS = ("background_process", "board_", "cancel_wakeup", "kilo_", "schedule_wakeup")
# An import would otherwise upload the session, for a person who is signed in.
_OFFLINE = {"KILO_DISABLE_SESSION_INGEST": "1", "KILO_TELEMETRY_LEVEL": "off"}


def read(ref: Ref, keep: int | None) -> Session:
    session = reader.read(ref, keep)
    messages = (
        replace(message, blocks=tuple(map(_as_kilos, message.blocks))) for message in session.messages
    )
    return replace(session, messages=tuple(messages))


def _as_kilos(block: Block) -> Block:
    if not isinstance(block, ToolCall):
        return block
    return replace(block, agent="kilo", action=Other() if block.name.startswith(_OWN_TOOLS) else block.action)


def place(store: Store, session: Session) -> Ref:
    return replace(writer.place(replace(store, env={**store.env, **_OFFLINE}), session, KILO), store=store)


def model(store: Store, folder: Path) -> Model:
    return parents_model.model(store, folder, KILO)


def hooks(store: Store) -> Hooks:
    return parents_hooks.hooks(store, KILO)


def setup(store: Store, folder: Path) -> Setup:
    shared = parents_setup.setup(store, folder, KILO)
    places = [
        base / name / "rules" for base in (paths.home(store.env), folder) for name in KILO.project_folders
    ]
    rules = setups.unlinked(path for place in places for path in setups.below(place, ".md", depth=0))
    project = setups.from_root(folder)[0]

    def leaves(path: Path) -> bool:
        return path.is_relative_to(project) and not setups.stays_in(path, project)

    return replace(
        shared,
        instructions=[*shared.instructions, *setups.plain(rules)],
        bars=lambda given: leaves(given.path),
        skills=[path for path in shared.skills if not leaves(path)],
    )


def unattended() -> Unattended:
    shared = parents_unattended.unattended(KILO)
    errands = words("cloud config console daemon help pr profile remote roll-call worktree")
    denial = (
        r"Model tried to call unavailable tool '(bash|edit|write|apply_patch)'"
        r"|The user has specified a rule which prevents|Segue denied this"
    )
    return replace(shared, errands=shared.errands | errands, denial=denial)
