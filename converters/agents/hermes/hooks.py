"""A plug-in that runs inside Hermes, which loads only those that its config.yaml enables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from converters.agents.contract import Ref, Store
from converters.agents.hermes.database import Database, reading
from converters.agents.kit.hooks import ABOUT, MANIFEST, Hooks, Insertion, runs, source
from converters.support.lazy_imports import LazyModule

if TYPE_CHECKING:
    from converters.agents.hermes import hooks_config as _config
else:
    _config = LazyModule(__package__, "hooks_config")

_SERVERS = ("gateway", "acp", "dashboard", "serve", "cron", "mcp")
_NOTICE = (
    "Hermes loads only plug-ins that are enabled, so Segue adds its own to `plugins.enabled` in config.yaml."
)
_BY_HAND = "Run `hermes plugins enable segue`: Segue cannot safely change this config.yaml."


def hooks(store: Store) -> Hooks:
    folder = store.root / "plugins/segue"

    def drop_ins(recorder: Path) -> dict[Path, str]:
        plugin = source("converters.agents.hermes", "hooks_plugin.py")
        filled = plugin.replace('RECORDER = ""', f"RECORDER = {str(recorder)!a}", 1)
        return {
            folder / "__init__.py": f"# {ABOUT}\n{filled}",
            folder / "plugin.yaml": "".join(
                f"{key}: {json.dumps(value)}\n" for key, value in MANIFEST.items()
            ),
        }

    entry = Insertion(
        store.root / "config.yaml",
        _config.is_enabled,
        lambda text, _: _config.enable(text),
        _config.remove,
        _BY_HAND,
    )
    return Hooks(
        place=folder,
        drop_ins=drop_ins,
        entry=entry,
        notice=_NOTICE,
        stoppable=_is_front_end,
        helper="tui_gateway.slash_worker",
        session_ids=_lineage,
    )


def _is_front_end(argv: Sequence[str]) -> bool:
    return runs(argv, "hermes", _SERVERS) or runs(argv, "tui_gateway.entry")


def _lineage(ref: Ref) -> list[str]:
    """Compression moves a conversation to a new session, whose id is then the one reported."""
    if ref.path.suffix != ".db":
        return [ref.id]
    with reading(ref.path) as db:
        database = Database(db, ref.path)
        record = database.record(ref.id) if database.is_hermes else None
        return [member.id for member in database.lineage(record)] if record else [ref.id]
