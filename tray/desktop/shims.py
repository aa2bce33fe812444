"""Finding a program, and getting past Windows' .cmd shims, which parse their arguments a second time."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from converters.errors import SegueError
from converters.support import files
from converters.support.programs import which

_NPM_TARGET = re.compile(r'"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*')
_CMD_SYNTAX = re.compile(r'["%&|<>^!()\r\n]')


def _locate(program: str, env: Mapping[str, str]) -> Path:
    if found := which(program, env):
        return found
    raise SegueError(f"The program {program} was not found.", "Install it, or put its folder on the PATH.")


def direct_command(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """`argv` with its program's full path, in a form whose arguments no shell will read."""
    program, arguments = _locate(argv[0], env), argv[1:]
    if sys.platform != "win32" or program.suffix.lower() not in (".cmd", ".bat"):
        return [str(program), *arguments]
    if found := _NPM_TARGET.search((files.read_small(program) or b"").decode(errors="replace")):
        target = program.parent.joinpath(*found[1].split("\\"))
        if target.suffix.lower() == ".exe":
            return [str(target), *arguments]
        if target.suffix.lower() in ("", ".js", ".mjs", ".cjs"):
            beside = program.with_name("node.exe")
            return [str(beside if beside.is_file() else _locate("node.exe", env)), str(target), *arguments]
    if any(map(_CMD_SYNTAX.search, arguments)):
        raise SegueError(
            f"{program} is a batch file, which would run parts of its arguments as commands.",
            "In Segue's settings, name the program that it starts instead.",
        )
    return [str(program), *arguments]
