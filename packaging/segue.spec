# A one-folder bundle, and on macOS an application: `.venv/bin/pyinstaller packaging/segue.spec`.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
MACOS, WINDOWS = sys.platform == "darwin", sys.platform == "win32"


def modules_in(folder):
    names = (".".join(file.relative_to(ROOT).with_suffix("").parts) for file in (ROOT / folder).rglob("*.py"))
    return sorted(name.removesuffix(".__init__") for name in names)


# Agents and commands are imported by name, which the analysis cannot follow.
hidden = [*modules_in("converters/agents"), *modules_in("tray/cli")]
data = [(str(ROOT / "watcher/settings/template.toml"), "watcher/settings"), (str(ROOT / "LICENSE"), "."), *copy_metadata("segue")]
# What `segue connect` copies into the agents.
scripts = [*ROOT.glob("converters/agents/*/hooks_plugin.*"), *ROOT.glob("converters/agents/kit/hooks_record.*")]
scripts += ROOT.glob("converters/agents/*/unattended_*")  # and what a launch names
scripts += ROOT.glob("tray/page/report.*")
data += [(str(file), str(file.parent.relative_to(ROOT))) for file in scripts]
data += copy_metadata("pystray")  # which holds its licence, the LGPL
unused = ["tkinter", "gi", "Xlib", "qtpy", "PyQt5", "cffi", "setuptools", "numpy", "mypy", "pytest"]
if MACOS or WINDOWS:
    hidden += [f"pystray._{sys.platform}", *(collect_submodules("winrt") if WINDOWS else [])]
    data += collect_data_files("desktop_notifier", include_py_files=True)
else:
    hidden += ["pystray._dummy", *collect_submodules("dbus_fast")]
    unused += ["desktop_notifier"]

analysis = Analysis(
    [str(HERE / "entry.py")], pathex=[str(ROOT)], hiddenimports=hidden, datas=data, excludes=unused
)
archive = PYZ(analysis.pure)


def program(name, *, console):
    icon = str(HERE / "icons/segue.ico") if WINDOWS else None
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On macOS a program without a console still prints when it is run from a terminal.
programs = [program("segue", console=not MACOS)]
if WINDOWS:
    programs.append(program("segue-tray", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="segue")

if MACOS:
    # The notification centre gives buttons only to a signed bundle. PyInstaller signs this one ad hoc.
    BUNDLE(
        folder,
        name="Segue.app",
        icon=str(HERE / "icons/segue.icns"),
        bundle_identifier="app.segue.tray",
        version=version("segue"),
        info_plist={"LSUIElement": True, "NSUserNotificationAlertStyle": "alert"},
    )
