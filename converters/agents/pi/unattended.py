"""pi with nobody at the keyboard. It asks for no approval, so its own level is `all`."""

from collections.abc import Mapping
from pathlib import Path

from converters.agents.contract import Launch, Store
from converters.agents.kit.configs import Allows, json_file, string
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    after_dashes,
    for_plugin,
    noted,
    restraints_of,
    words,
)
from converters.agents.pi.store import trust
from converters.support import paths

_LEVELS = {
    "own": (),
    "read": ("--tools", "read,grep,find,ls"),
    "edit": ("--tools", "read,grep,find,ls,edit,write"),
    "all": (),
}
_NEED_TRUST = words("settings.json mcp.json extensions skills prompts themes SYSTEM.md APPEND_SYSTEM.md")
_PLUGIN = Path(__file__).with_name("unattended_plugin.js")


def unattended() -> Unattended:
    return Unattended(
        launch=launch,
        would_ask_trust=_would_ask_trust,
        restraints=restraints_of("pi"),
        level_options=words("-t --tools -nt --no-tools"),
        errands=words(
            "-p --print --mode -h --help -v --version --export --list-models "
            "install remove uninstall update list config auth mcp"
        ),
        held=noted,
        denial=r"Tool (bash|edit|write) not found|Segue denied this",
    )


def launch(opening: Opening, levels: Mapping[str, tuple[str, ...]] = _LEVELS) -> Launch:
    ref, prompt = opening.ref, opening.prompt
    # By id, pi finds a session only from its own folder, and elsewhere offers to fork it.
    session = ("--session", str(ref.path.absolute())) if ref else ()
    # Even after the dashes, a word that starts with @ names a file.
    said = after_dashes(f" {prompt}" if prompt and prompt.startswith("@") else prompt)
    plugin = ("--extension", str(_PLUGIN)) if opening.unattended or opening.guards else ()
    mode = ("--print",) if opening.headless else ()
    return Launch(
        (*plugin, *levels[opening.allow], *opening.arguments, *mode, *session, *said),
        bool(prompt),
        for_plugin(opening.guards),
    )


def _would_ask_trust(store: Store, folder: Path) -> bool:
    """Only of a project with resources of its own. Once told no, it runs without them."""
    folders = (folder, *folder.parents)
    skills = (above / ".agents/skills" for above in folders if above != paths.home(store.env))
    if not any(path.exists() for path in (*(folder / ".pi" / name for name in _NEED_TRUST), *skills)):
        return False
    if trust(store, folder) is not None:
        return False
    settings = json_file(store.root / "settings.json", Allows.PLAIN)
    return string(settings, "defaultProjectTrust") not in ("always", "never")
