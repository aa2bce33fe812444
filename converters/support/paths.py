"""Project paths, which may have been recorded on another operating system."""

import ntpath
import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path, PurePath

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home())


def from_variable(env: Mapping[str, str], name: str, default: Path) -> Path:
    """The folder that a variable names, or the default."""
    value = env.get(name)
    if not value:
        return default
    return home(env) / value[2:] if value[:2] in ("~", "~/", "~\\") else Path(value).absolute()


def is_windows(path: str) -> bool:
    return _WINDOWS.match(path) is not None


def plain(path: str) -> str:
    r"""Without Windows's `\\?\` prefix."""
    return "\\\\" + path[8:] if path.startswith("\\\\?\\UNC\\") else path.removeprefix("\\\\?\\")


def comparable(path: str) -> str:
    """Equal for two spellings of one path."""
    return ntpath.normcase(ntpath.normpath(plain(path))) if is_windows(path) else posixpath.normpath(path)


def as_recorded(path: str) -> str:
    """As agents write a name that is not UTF-8."""
    return path.encode(errors="surrogateescape").decode(errors="replace")


def same_folder(one: str | None, other: str | None) -> bool:
    return bool(one and other and comparable(one) == comparable(other))


def absolute(path: str, cwd: str | None) -> str:
    flavour = ntpath if is_windows(path) or is_windows(cwd or "") else posixpath
    joined: str = flavour.normpath(flavour.join(plain(cwd or ""), plain(path)))
    return joined


def inside(path: str, cwd: str | None) -> str | None:
    """An absolute path relative to the project, with forward slashes; None if it lies elsewhere."""
    if not cwd:
        return None
    separator = "\\" if is_windows(cwd) else "/"
    prefix = comparable(cwd).rstrip(separator) + separator
    if not comparable(path).startswith(prefix):
        return None
    return absolute(path, cwd)[len(prefix) :].replace(separator, "/")


def utf16_units(text: str) -> memoryview:
    """A string as JavaScript counts it."""
    return memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("H")


def dashed(path: str) -> str:
    """A folder name in which every UTF-16 unit but an ASCII letter or digit is a dash."""
    return "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in utf16_units(path))


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, as one for `\\\\wsl.localhost` does, so the host goes in the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
