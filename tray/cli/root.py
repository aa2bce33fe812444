"""The table of commands. Each imports what it needs only when it runs, to keep start-up quick."""

from importlib import import_module
from typing import Any

import click

# Each command's module, and its name there.
_COMMANDS = {
    "list": ("listing", "list_"),
    "search": ("listing", "search"),
    "status": ("status", "status"),
    "show": ("show", "show"),
    "resume": ("resume", "resume"),
    "run": ("run", "run"),
    "undo": ("resume", "undo"),
    "edits": ("edits", "edits"),
    "pack": ("bundles", "pack"),
    "unpack": ("bundles", "unpack"),
    "auto": ("auto", "auto"),
    "report": ("report", "report"),
    "diff": ("review", "diff"),
    "restore": ("review", "restore"),
    "open": ("open_task", "open_task"),
    "watch": ("watch", "watch"),
    "dismiss": ("mutes", "dismiss"),
    "snooze": ("mutes", "snooze"),
    "pause": ("mutes", "pause"),
    "ignore": ("mutes", "ignore"),
    "connect": ("connect", "connect"),
    "disconnect": ("connect", "disconnect"),
    "settings": ("setup", "settings"),
    "autostart": ("setup", "autostart"),
    "doctor": ("setup", "doctor"),
    "completion": ("setup", "completion"),
    "uninstall": ("uninstall", "uninstall"),
    "demo": ("demo", "demo"),
    "launch": ("launch", "launch"),
    "answer": ("launch", "answer"),
}


class _Commands(click.Group):
    def list_commands(self, _context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, _context: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        module, attribute = _COMMANDS[name]
        command: click.Command = getattr(import_module(f"tray.cli.{module}"), attribute)
        return command

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from tray.cli.output import error_text

            raise click.ClickException(error_text(error)) from error


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="segue", message="segue %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Notice when a coding agent is cut off, and continue the conversation in another.

    With no command, Segue sits in the tray and watches.

    SESSION is agent:id, a unique start of an id, `last`, or the path of a transcript.
    """
    if context.invoked_subcommand is None:
        from tray.cli.watch import run_in_tray

        run_in_tray()
