"""How Segue was installed, and the variables that the programs it starts should have."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from converters.support import files
from watcher.home.paths import state_folder

from . import COMMAND, wsl

LOGIN_SECONDS = 10
_USUAL_FOLDERS = ("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin")


def has_desktop() -> bool:
    if sys.platform in ("darwin", "win32"):
        return not os.environ.get("SSH_CONNECTION")
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) or wsl.is_inside()


def desktop_names() -> list[str]:
    """In lower case, the most exact first. Started from a console, sway names itself only by its socket."""
    names = [name for name in os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":") if name]
    if os.environ.get("SWAYSOCK") and "sway" not in names:
        names.append("sway")
    return names


def own_command(*, windowless: bool = False) -> list[str]:
    """The words that start this Segue from anywhere. Links stay unresolved: a venv's lead out of it."""
    name = COMMAND
    if sys.platform == "win32":
        name += "-tray.exe" if windowless else ".exe"
    interpreter = Path(sys.executable)
    if getattr(sys, "frozen", False):
        return [str(sibling if (sibling := interpreter.with_name(name)).is_file() else interpreter)]

    import sysconfig

    folders = [Path(sysconfig.get_path("scripts"))]
    if sys.prefix == sys.base_prefix and Path(sys.argv[0]).stem.startswith(COMMAND):
        folders.insert(0, Path(sys.argv[0]).absolute().parent)  # as after `pip install --user`
    for folder in folders:
        if (folder / name).is_file():
            return [str(folder / name)]
    if sys.platform == "win32":
        interpreter = interpreter.with_name("pythonw.exe" if windowless else "python.exe")
    return [str(interpreter), "-P", "-c", "from _segue_start import main; main()"]  # -P: not from the project


def leave_bundle() -> None:
    """Take PyInstaller's variables out of the environment, so that children load the system's libraries."""
    if not (bundle := getattr(sys, "_MEIPASS", None)):
        return
    for name in [name for name in os.environ if name.startswith("_PYI_") or name == "LD_LIBRARY_PATH_ORIG"]:
        del os.environ[name]
    folders = os.environ.pop("LD_LIBRARY_PATH", "").split(os.pathsep)
    if original := os.pathsep.join(folder for folder in folders if folder != bundle):
        os.environ["LD_LIBRARY_PATH"] = original


def login_shell(script: str) -> list[str]:
    """The command that runs `script` in the person's shell. Interactive, since nvm hides behind that test."""
    shell = os.environ.get("SHELL")
    if not shell and sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            shell = pwd.getpwuid(os.getuid()).pw_shell
    shell = shell or "/bin/sh"
    login = [] if Path(shell).name in ("csh", "tcsh") else ["-l"]  # they take -l only by itself
    return [shell, "-i", *login, "-c", script]


def login_environment(names: Iterable[str] = ()) -> dict[str, str]:
    """PATH, and those of `names` that are set, as a new terminal would have them.

    A variable that Segue itself was started with wins. This can take LOGIN_SECONDS, so ask once.
    """
    wanted = [name for name in names if name != "PATH" and name.isascii() and name.isidentifier()]
    own = {name: os.environ[name] for name in wanted if os.environ.get(name)}
    own_path = os.environ.get("PATH", os.defpath)
    if sys.platform == "win32":
        return own | {"PATH": own_path}
    found = _ask_login_shell(["PATH", *wanted])
    if "PATH" in found:
        paths = [found["PATH"], own_path]
    else:
        usual = [str(folder) for name in _USUAL_FOLDERS if (folder := Path(name).expanduser()).is_dir()]
        paths = [os.fsdecode(files.read_small(_saved_path()) or b""), own_path, *usual]
    folders = dict.fromkeys(folder for path in paths for folder in path.split(os.pathsep) if folder)
    return found | own | {"PATH": os.pathsep.join(folders)}


def _ask_login_shell(names: list[str]) -> dict[str, str]:
    """Nothing, if the shell fails or hangs."""
    import signal
    import subprocess
    import tempfile

    leave_bundle()
    marker = os.urandom(8).hex()
    script = "".join(f"echo {marker}; printenv {name}; " for name in names) + f"echo {marker}"
    # A file and not a pipe, which a daemon started by the profile would hold open.
    with suppress(OSError), tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(
            login_shell(script),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            shell.wait(LOGIN_SECONDS)
        except subprocess.TimeoutExpired:
            if sys.platform != "win32":
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        output.seek(0)
        values = [part.removesuffix("\n") for part in os.fsdecode(output.read()).split(f"{marker}\n")[1:-1]]
        if len(values) == len(names):
            return {name: value for name, value in zip(names, values, strict=True) if value}
    return {}


def _saved_path() -> Path:
    return state_folder() / "login-path"


def remember_path() -> None:
    """Keep today's PATH, for a start at login when the shell gives no answer."""
    files.publish(_saved_path(), [os.fsencode(os.environ.get("PATH", ""))], overwrite=True)


def forget_path() -> None:
    files.delete(_saved_path())
