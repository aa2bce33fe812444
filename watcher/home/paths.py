"""Where Segue keeps its own files."""

from pathlib import Path

import platformdirs

_FOLDERS = platformdirs.PlatformDirs("segue", appauthor=False)


def own_folders() -> list[Path]:
    """On macOS and Windows, several are one."""
    return list(dict.fromkeys([settings_file().parent, data_folder(), state_folder(), index_file().parent]))


def desktop_settings_folder() -> Path:
    """On Linux, where other programs keep their settings."""
    return _FOLDERS.user_config_path.parent


def settings_file() -> Path:
    return _FOLDERS.user_config_path / "settings.toml"


def data_folder() -> Path:
    """What cannot be made again: the record of handoffs, briefs and patches."""
    return _FOLDERS.user_data_path


def state_folder() -> Path:
    return _FOLDERS.user_state_path


def hooks_folder() -> Path:
    """A folder for each installed hook, with its reports."""
    return data_folder() / "hooks"


def checkpoints_folder() -> Path:
    return data_folder() / "checkpoints"


def index_file() -> Path:
    return _FOLDERS.user_cache_path / "index.sqlite"


def search_file() -> Path:
    return _FOLDERS.user_cache_path / "search.sqlite"


def lent_folder() -> Path:
    """It has a folder for each handoff whose target was lent MCP servers."""
    return data_folder() / "lent"


def brief_file(handoff_id: str) -> Path:
    """In a folder of its own, which is all that a target need be shown."""
    return data_folder() / "briefs" / handoff_id / "brief.md"
