"""Move a session to another project folder, perhaps on another operating system."""

import re

from msgspec.structs import replace

from converters.ir import Session
from converters.support import paths
from converters.walk import rewritten

_REST = r"((?:{0}[^\s\"'`<>|;&:,()]*)?)"


def relocate(session: Session, cwd: str) -> Session:
    old = paths.plain(session.cwd or "").rstrip("/\\")
    if len(old) < 3 or paths.same_folder(old, cwd):  # a root would match everywhere
        return replace(session, cwd=cwd)
    windows = paths.is_windows(old)
    separator = r"[\\/]+" if windows else "/"
    spelled = separator.join(map(re.escape, re.split(separator, old)))
    flags = re.IGNORECASE if windows else re.NOFLAG
    inline = re.compile(rf"(?<![\w./-])(?:\\\\\?\\)?{spelled}(?![\w-]|\.\w){_REST.format(separator)}", flags)
    whole = re.compile(rf"{spelled}({separator}[^\n\"'|;&]*)", flags)  # a bare path may hold spaces
    new_separator = "\\" if paths.is_windows(cwd) else "/"

    def moved(match: re.Match[str]) -> str:
        return cwd + new_separator.join(re.split(separator, match[1]))

    def change(text: str) -> str:
        bare = whole.fullmatch(text)
        return moved(bare) if bare and len(inline.findall(text)) == 1 else inline.sub(moved, text)

    session = replace(rewritten(session, change), cwd=cwd)
    return _with_forward_slashes(session) if windows and new_separator == "/" else session


def _with_forward_slashes(session: Session) -> Session:
    """For the relative paths that calls name. Elsewhere a backslash may mean anything."""
    actions = [call.action for message in session.earlier + session.messages for call in message.calls]
    named = [change.path for action in actions for change in getattr(action, "changes", ())]
    named += [getattr(action, "path", "") for action in actions]
    relative = {
        path: path.replace("\\", "/") for path in named if "\\" in path and not paths.is_windows(path)
    }
    return rewritten(session, lambda text: relative.get(text, text)) if relative else session
