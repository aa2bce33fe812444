"""The manual names all that the program has, and its links lead somewhere."""

import re
from pathlib import Path

import click
import msgspec

from tray.cli.root import cli
from watcher.settings.shape import Settings

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/commands.md").read_text(encoding="utf-8")


def test_the_reference_names_every_command_and_option():
    context, names = click.Context(cli), []
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        names.append(f"segue {name}")
        if not command.hidden:
            options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
            names += [flag for one in options for flag in (*one.opts, *one.secondary_opts)]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", REFERENCE)] == []


def test_the_reference_names_every_setting():
    keys = []
    for key, value in msgspec.to_builtins(Settings()).items():
        keys += [key, *value] if isinstance(value, dict) else [key]
    settings = REFERENCE.partition("\n## Settings\n")[2]
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]", settings)] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
