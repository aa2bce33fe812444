"""The table of commands. Each imports what it needs only when it runs, to keep start-up quick."""

from importlib import import_module
from typing import Any

import click

# By job: each command's module, and its name there.
_JOBS = {
    "Hand work on": {
        "resume": ("resume", "resume"),
        "undo": ("resume", "undo"),
        "pack": ("bundles", "pack"),
        "unpack": ("bundles", "unpack"),
    },
    "In the evening": {"auto": ("auto", "auto"), "run": ("run", "run"), "watch": ("watch", "watch")},
    "In the morning": {
        "report": ("report", "report"),
        "diff": ("review", "diff"),
        "restore": ("review", "restore"),
        "open": ("open_task", "open_task"),
    },
    "Look things up": {
        "list": ("listing", "list_"),
        "search": ("listing", "search"),
        "status": ("status", "status"),
        "show": ("show", "show"),
        "edits": ("edits", "edits"),
    },
    "Quieten notifications": {name: ("mutes", name) for name in ("dismiss", "snooze", "pause", "ignore")},
    "Set up": {
        "demo": ("demo", "demo"),
        **{name: ("setup", name) for name in ("doctor", "settings", "autostart", "completion")},
        **{name: ("connect", name) for name in ("connect", "disconnect")},
        "uninstall": ("uninstall", "uninstall"),
        **{name: ("launch", name) for name in ("launch", "answer")},
    },
}
_COMMANDS = {name: place for job in _JOBS.values() for name, place in job.items()}


class _Commands(click.Group):
    def list_commands(self, _context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, _context: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        module, attribute = _COMMANDS[name]
        command: click.Command = getattr(import_module(f"tray.cli.{module}"), attribute)
        return command

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _JOBS.items():
            found = filter(None, (self.get_command(context, name) for name in names))
            rows = [
                (str(one.name).ljust(width), one.get_short_help_str(200)) for one in found if not one.hidden
            ]
            with formatter.section(job):
                formatter.write_dl(rows)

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
