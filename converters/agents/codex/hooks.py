"""Entries in the person's hooks.json. Codex runs them only once the person has reviewed them there."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from converters.agents.contract import Store
from converters.agents.kit import configs
from converters.agents.kit.hooks import Hooks, Insertion, command, handlers, is_segues

_NOTICE = (
    "Codex has no drop-in folder, so Segue adds its entries to your hooks file and keeps yours. "
    'Codex will then stop at "Hooks need review" when it starts, even for a handoff, until you have '
    "trusted them there. Segue never does that for you."
)
_REVIEW = (
    'Start Codex now, and trust the hooks at "Hooks need review". Until then it stops there at each start.'
)
_MOVED = "Codex may ask you to review the hooks that you added after Segue's, since they have moved up."
_TIMEOUT = 3  # seconds; the most that Codex allows at an interrupt or an exit


def hooks(store: Store) -> Hooks:
    file = store.root / "hooks.json"
    return Hooks(
        place=file,
        entry=Insertion(file, lambda text: bool(_positions(text)), _add, _remove, after_change=_MOVED),
        notice=_NOTICE,
        pending=lambda: _pending(file),
        command_mark=lambda session: ("CODEX_THREAD_ID", session),
        watched_approvals=("Bash", "apply_patch"),
    )


def _commands(recorder: Path) -> dict[str, str]:
    """Trust is a hash of each definition: a change here stops everyone's Codex for another review."""
    return {
        "UserPromptSubmit": command(recorder, "working"),
        "PermissionRequest": command(recorder, "asked"),
        "PreModelRequest": command(recorder, "working"),  # comes once every call is answered and done
        "PostModelRequest": command(recorder, "failed", "status:failed"),
        "Stop": command(recorder, "idle"),
        "Interrupt": command(recorder, "idle"),
        "SessionEnd": command(recorder, "closed"),
    }


def _parsed(text: str) -> dict[str, Any]:
    document = json.loads(text.strip() or "{}")
    events = document.setdefault("hooks", {}) if isinstance(document, dict) else None
    if not isinstance(events, dict) or not all(isinstance(groups, list) for groups in events.values()):
        raise ValueError("it is not a table of hooks")
    return dict(document)


def _written(document: dict[str, Any], like: str) -> str:
    indent = re.search(r"\n([ \t]+)", like)
    return json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _handlers_in(group: object) -> list[Any]:
    found = group.get("hooks") if isinstance(group, dict) else None
    return found if isinstance(found, list) else []


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and is_segues(str(handler.get("command")))


def _handlers(text: str) -> Iterator[tuple[tuple[str, int, int], object]]:
    for name, groups in _parsed(text)["hooks"].items():
        for group_index, group in enumerate(groups):
            for index, handler in enumerate(_handlers_in(group)):
                yield (name, group_index, index), handler


def _positions(text: str) -> list[tuple[str, int, int]]:
    return [position for position, handler in _handlers(text) if _is_ours(handler)]


def _add(text: str, recorder: Path) -> str:
    """Last in each list, since Codex keeps its trust in the person's own hooks by their positions."""
    wanted = handlers(_commands(recorder), _TIMEOUT)
    present = _parsed(text)["hooks"]
    if all(groups[0] in present.get(name, ()) for name, groups in wanted.items()):
        return text
    document = _parsed(_remove(text))
    for name, groups in wanted.items():
        document["hooks"].setdefault(name, []).extend(groups)
    return _written(document, text)


def _remove(text: str) -> str:
    document = _parsed(text)
    events = document["hooks"]
    for name, group_index, index in reversed(_positions(text)):
        del events[name][group_index]["hooks"][index]
        if not events[name][group_index]["hooks"]:
            del events[name][group_index]
        if not events[name]:
            del events[name]
    return _written(document, text)


def _pending(file: Path) -> str:
    config = file.with_name("config.toml")
    with configs.noting() as faults:
        layer = configs.toml_file(config)
    if faults:
        return f"{faults[0]} Mend it."
    return _REVIEW if any(ours for _, ours in unreviewed([(config, layer)], off_too=True)) else ""


def unreviewed(
    layers: list[tuple[Path, configs.Table]], *, off_too: bool = False
) -> Iterator[tuple[str, bool]]:
    """The event of each hook beside those settings that was never trusted, and whether it is Segue's."""
    states = {
        key: state for _, layer in layers for key, state in configs.table(layer, "hooks", "state").items()
    }
    for file in {path.with_name("hooks.json") for path, _ in layers}:
        paths = {file, file.resolve(), file.parent.resolve() / file.name}
        with suppress(ValueError):
            for (name, group_index, index), handler in _handlers(configs.text_of(file)):
                found = [
                    configs.table(states, f"{path}:{_snake_case(name)}:{group_index}:{index}")
                    for path in paths
                ]
                is_off = any(state.get("enabled") is False for state in found)
                if off_too if is_off else not any(state.get("trusted_hash") for state in found):
                    yield name, _is_ours(handler)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
