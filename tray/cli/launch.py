"""What a new terminal runs."""

import sys

import click

from tray.desktop.launch import run_launch


@click.command(hidden=True)
@click.argument("launch_id")
def launch(launch_id: str) -> None:
    sys.exit(run_launch(launch_id))
