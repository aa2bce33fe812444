"""`settings`, `autostart`, `doctor` and `completion`."""

import os
import re
import sys
from pathlib import Path

import click
import msgspec

from tray.cli import options
from tray.cli.output import Style, print_json, progress, say, table, warn
from tray.cli.working import working


@click.command()
@click.option("--edit", is_flag=True, help="Open it in your editor.")
def settings(*, edit: bool) -> None:
    """Print the path of the settings file, and check it.

    The file is made if there is none, with every setting explained.
    """
    from watcher.settings.parsing import SettingsWarning
    from watcher.settings.settings_file import ensure_file, load

    path = ensure_file()
    if edit:
        click.edit(filename=str(path))
    say(str(path))
    problem = load(look_on_disk=True)[1]
    if isinstance(problem, SettingsWarning):
        warn(str(problem).split("\n"))
    elif problem:
        raise problem


@click.command()
@click.argument("wish", type=click.Choice(["on", "off", "status"]))
@click.option(
    "--systemd", is_flag=True, help="Use a user unit that runs `segue watch`, where there is no desktop."
)
@options.as_json
def autostart(wish: str, *, systemd: bool, as_json: bool) -> None:
    """Start Segue at login, or stop doing so."""
    from tray.desktop import autostart as login

    status = login.enable(systemd) if wish == "on" else login.disable() if wish == "off" else login.status()
    if as_json:
        print_json(msgspec.to_builtins(status))
    else:
        say(f"Start at login is on: {status.location}" if status.enabled else "Start at login is off.")
    warn([status.problem] if status.problem else [])


@click.command()
@click.option("--notify", is_flag=True, help="Also send a test to notify.command and notify.urls.")
@click.option("--try", "trying", is_flag=True, help="Try a notification, the tray and a terminal by hand.")
@click.option("--answer-trial", hidden=True)  # what the terminal of --try runs
@options.as_json
def doctor(*, notify: bool, trying: bool, answer_trial: str | None, as_json: bool) -> None:
    """Check what works here, and say how to mend the rest.

    --try ends with a report that holds nothing private, to paste into a bug report.
    """
    if trying and notify:
        raise click.UsageError("Give --try or --notify, not both.")
    if trying or answer_trial:
        from tray.cli import trial

        if answer_trial:
            trial.answer_from_terminal(answer_trial)
        else:
            trial.run(as_json=as_json)
        return
    from tray.doctor import examine

    with working() as core, progress("Asking each agent for its version"):
        report = examine(core, send_test=notify)
        core.warnings.clear()  # the report has them
    if as_json:
        print_json(msgspec.to_builtins(report))
        return
    rows = [
        [
            a.agent,
            a.version or ("unknown" if a.program else "not installed"),
            a.tested_version or a.tested or "",
            str(a.sessions),
            a.store,
        ]
        for a in report.agents
    ]
    _wrapped_table(["AGENT", "VERSION", "TESTED", "SESSIONS", "STORE"], rows, [None] * len(rows))
    say()
    colours: dict[str, Style] = {"working": "green", "fault": "red"}
    checks = report.checks
    _wrapped_table(
        ["CHECK", "STATUS", "DETAIL"],
        [[c.name, c.status, c.detail] for c in checks],
        [colours.get(c.status) for c in checks],
    )
    advice = [(a.agent, a.advice) for a in report.agents] + [(c.name, c.advice) for c in checks]
    told = [f"{name}: {line}" for name, text in advice if text for line in text.splitlines()]
    if told:
        say("\n" + "\n".join(line for text in told for line in _fitted(text, indent="  ")))


def _wrapped_table(heading: list[str], rows: list[list[str]], colours: list[Style | None]) -> None:
    """The last column goes on over as many lines as it needs."""
    taken = sum(max(len(row[column]) for row in (heading, *rows)) + 2 for column in range(len(heading) - 1))
    lines, line_colours = [], []
    for (*fixed, last), colour in zip(rows, colours, strict=True):
        for number, part in enumerate(_fitted(last, less=taken)):
            lines.append([*fixed, part] if number == 0 else [*("" for _ in fixed), part])
            line_colours.append(colour)
    table(heading, lines, line_colours)


def _fitted(text: str, *, less: int = 0, indent: str = "") -> list[str]:
    import shutil
    import textwrap

    if os.name == "posix":
        text = re.sub(rf"(?<!\S){re.escape(str(Path.home()))}/", "~/", text)
    width = max(shutil.get_terminal_size().columns - 1 - less, 20)
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script for a shell's tab completion.

    For example, put this in ~/.bashrc: eval "$(segue completion bash)"
    """
    from click.shell_completion import shell_complete

    root = click.get_current_context().find_root().command
    sys.exit(shell_complete(root, {}, "segue", "_SEGUE_COMPLETE", f"{shell}_source"))
