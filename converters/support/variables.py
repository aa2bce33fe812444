"""Environment variables on their way from one agent to the next. Nothing here prints one."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

# Names the variables that Segue set or removed for one launch, so that the next can be without that.
_CHANGED = "SEGUE_CHANGED"
_OF_A_TERMINAL = (
    "TERM COLORTERM COLORFGBG TERMINFO TERMCAP TERM_PROGRAM* TERM_SESSION_ID LC_TERMINAL* COLUMNS LINES SSH_TTY "
    "TMUX TMUX_PANE STY WINDOW WINDOWID ZELLIJ ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME VTE_VERSION XTERM_VERSION "
    "ALACRITTY_* GHOSTTY_* GNOME_TERMINAL_* ITERM_* KITTY_* KONSOLE_* TERMINATOR_* TILIX_ID WEZTERM_* "
    "WT_PROFILE_ID WT_SESSION"
).split()


def named(environment: Mapping[str, str], patterns: Iterable[str]) -> set[str]:
    return {name for pattern in patterns for name in environment if fnmatchcase(name, pattern)}


def without(environment: Mapping[str, str], patterns: Iterable[str]) -> dict[str, str]:
    gone = named(environment, patterns)
    return {name: value for name, value in environment.items() if name not in gone}


def for_launch(
    changes: Mapping[str, str | None], cwd: str | None = None, base: Mapping[str, str] | None = None
) -> dict[str, str]:
    """With `changes`, in which None removes a variable, laid over `base` or else over this process's own."""
    base = os.environ if base is None else base
    changed = " ".join(name for name, value in changes.items() if base.get(name) != value)
    added = {name: _added(base[name], value) for name, value in changes.items() if value and name in base}
    merged = {**base, **changes, **added, _CHANGED: changed or None, **({"PWD": cwd} if cwd else {})}
    return {name: value for name, value in merged.items() if value is not None}


def _added(old: str, new: str) -> str:
    """Where both are a table of settings in JSON, the person's are kept, and the new ones go last."""
    if old == new or not (old.lstrip().startswith("{") and new.startswith("{")):
        return new
    import json

    try:
        settings, more = json.loads(old), json.loads(new)
    except (ValueError, RecursionError):
        return new
    for key, value in more.items():
        match settings.pop(key, None), value:
            case dict(had), dict():
                settings[key] = had | value
            case list(had), list():
                settings[key] = had + [one for one in value if one not in had]
            case _:
                settings[key] = value
    return json.dumps(settings)


def as_before_launch(started: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str]:
    """The person's part of an agent's environment. What Segue changed in it is taken from `before`."""
    changed = started.get(_CHANGED, "").split()
    own = without(started, [_CHANGED, *changed]) | {name: before[name] for name in changed if name in before}
    return without(own, [*_OF_A_TERMINAL, "PWD", "_"])


def in_this_terminal(inherited: Mapping[str, str]) -> dict[str, str]:
    """With the variables that describe this process's terminal."""
    own = {name: os.environ[name] for name in named(os.environ, _OF_A_TERMINAL)}
    if "GPG_TTY" in inherited and hasattr(os, "ttyname") and os.isatty(0):  # a profile sets it, and none runs
        own["GPG_TTY"] = os.ttyname(0)
    return {**inherited, **own}
