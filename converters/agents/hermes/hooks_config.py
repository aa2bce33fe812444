"""Segue's name in `plugins.enabled` of config.yaml.

`hermes plugins enable` writes the whole file anew, without its comments. This changes one place in the text, and
raises ValueError unless the result reads as the same settings with only that difference.
"""

import re
from typing import Any

import yaml
from yaml import MappingNode, Node, SequenceNode

_NAME = "segue"


def is_enabled(text: str) -> bool:
    settings = _parsed(text)
    return _NAME in _names(settings, "enabled") and _NAME not in _names(settings, "disabled")


def enable(text: str) -> str:
    if is_enabled(text):
        return text
    settings = _parsed(text)
    if _NAME in _names(settings, "disabled"):
        raise ValueError("it disables the plug-in")
    return _checked(_inserted(text), settings, [_NAME, *_names(settings, "enabled")])


def remove(text: str) -> str:
    settings = _parsed(text)
    key, listed = _child(_child(_tree(text), "plugins")[1], "enabled")
    items = [item for item in listed.value if item.value == _NAME] if isinstance(listed, SequenceNode) else []
    if not (key and items and isinstance(listed, SequenceNode)):
        raise ValueError("its list of plug-ins is unusual")
    before, after = text[: items[0].start_mark.index], text[items[0].end_mark.index :]
    if not listed.flow_style:
        changed = before[: before.rfind("\n") + 1] + after.partition("\n")[2]
        if len(listed.value) == 1:
            changed = _spliced(changed, changed.index(":", key.end_mark.index) + 1, " []")
    elif comma := re.match(r"\s*,\s*", after):
        changed = before + after[comma.end() :]
    else:
        changed = re.sub(r",\s*\Z", "", before) + after
    return _checked(changed, settings, [name for name in _names(settings, "enabled") if name != _NAME])


def _inserted(text: str) -> str:
    """In a flow, the names are quoted, so that a file of JSON stays one."""
    root = _tree(text)
    plugins = _child(root, "plugins")[1]
    listed = _child(plugins, "enabled")[1]
    if isinstance(listed, SequenceNode):
        return _first_in(listed, text, f'"{_NAME}"', [f"- {_NAME}"])
    if isinstance(plugins, MappingNode):
        return _first_in(plugins, text, f'"enabled": ["{_NAME}"]', ["enabled:", f"  - {_NAME}"])
    if isinstance(root, MappingNode) and root.flow_style:
        return _first_in(root, text, f'"plugins": {{"enabled": ["{_NAME}"]}}', [])
    if plugins is not None:
        raise ValueError("its list of plug-ins is unusual")
    ended = text + "\n" if text and not text.endswith("\n") else text
    return f"{ended}plugins:\n  enabled:\n    - {_NAME}\n"


def _first_in(node: MappingNode | SequenceNode, text: str, flow: str, lines: list[str]) -> str:
    at = node.start_mark.index
    if node.flow_style:
        return _spliced(text, at + 1, f"{flow}, " if node.value else flow)
    return _spliced(text, at, "".join(line + "\n" + " " * node.start_mark.column for line in lines))


def _tree(text: str) -> Node | None:
    try:
        root: Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:
        raise ValueError("it is not YAML") from None
    return root


def _child(node: Node | None, name: str) -> tuple[Node | None, Node | None]:
    """A key and its value."""
    pairs = node.value if isinstance(node, MappingNode) else []
    return next(((key, value) for key, value in pairs if key.value == name), (None, None))


def _checked(changed: str, settings: dict[str, Any], enabled: list[Any]) -> str:
    plugins = settings.get("plugins")
    wanted = settings | {"plugins": (plugins if isinstance(plugins, dict) else {}) | {"enabled": enabled}}
    if _parsed(changed) != wanted:
        raise ValueError("its layout is unusual")
    return changed


def _parsed(text: str) -> dict[str, Any]:
    try:
        settings = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError:
        raise ValueError("it is not YAML") from None  # the error quotes the file, which may hold keys
    if not isinstance(settings, dict):
        raise ValueError("it is not a table of settings")
    return settings


def _names(settings: dict[str, Any], key: str) -> list[Any]:
    plugins = settings.get("plugins")
    names = plugins.get(key) if isinstance(plugins, dict) else None
    return names if isinstance(names, list) else []


def _spliced(text: str, at: int, new: str) -> str:
    return text[:at] + new + text[at:]
