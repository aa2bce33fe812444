"""`status`: who has quota."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from converters.text import printable
from tray import words
from tray.cli import options
from tray.cli.output import Style, print_json, progress, say, table, wrapped
from tray.cli.working import working
from tray.words import figures
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.hooks import connections
from watcher.sessions.accounts import Account, in_use
from watcher.sessions.quota import Window
from watcher.settings import standing_order

_COLOURS: dict[str, Style] = {"nearly spent": "yellow", "limited": "red"}
_IN_LINE = 3  # accounts
_NAMED = 3  # projects of an account's live sessions


@click.command()
@click.option("--line", is_flag=True, help="One short line, for a tmux or panel status bar.")
@options.as_json
def status(*, line: bool, as_json: bool) -> None:
    """Show which agents can take work, and how much each has used.

    The figures are the agents' own, as of their last reply on this machine.
    Segue reads no credential and makes no connection.
    """
    if line and as_json:
        raise click.UsageError("Give --line or --json, not both.")
    with working() as core:
        with progress("Looking"):
            accounts, catalog, now = core.accounts(), core.catalog, time.time()
        if line:
            say(status_line(core, accounts))
        elif as_json:
            connected = (connections.is_connected(catalog.agent(a.label), a.store) for a in accounts)
            print_json([a.as_json(connected=yes) for a, yes in zip(accounts, connected, strict=True)])
        else:
            shown = [a for a in accounts if a.standing != "not installed" or a.last_used_at or a.store.name]
            if shown:
                _table(shown, now)
            unconnected = [
                account.label
                for account in shown
                if (agent := catalog.agent(account.label)).usage_from_hook
                and not account.windows
                and connections.connection(agent, account.store).state == "disconnected"
            ]
            _footnotes(shown, [a.label for a in accounts if a not in shown], unconnected)


def status_line(core: Core, accounts: Sequence[Account]) -> str:
    core.warnings.clear()  # a status bar has no room for them
    unwatched = standing_order.is_on(core.settings.auto) and not heartbeat.of_live_watcher()
    return printable(_line(accounts, time.time()) + " | autopilot: no watcher" * unwatched)


def _line(accounts: Sequence[Account], now: float) -> str:
    """The account in use comes first, and then the fullest."""
    first = in_use(accounts)
    known = [a for a in accounts if a.used_percent is not None and a.standing != "ignored"]
    known.sort(key=lambda account: (account is not first, -(account.used_percent or 0)))
    parts = []
    for account in known[:_IN_LINE]:
        if account.limit:
            parts.append(f"{account.label} {words.limited(account.limit, now)}")
        else:
            parts.append(f"{account.label} {figures.used(account.used_percent or 0)}")
    if waiting := sum(status.state == "waiting" for account in accounts for status in account.live):
        parts.append(f"{waiting} waiting")
    return " | ".join(parts) or "no usage figures"


def _table(accounts: Sequence[Account], now: float) -> None:
    rows, colours, remarks = [], [], []
    for account in accounts:
        lines = [_figure(window, now) for window in figures.current(account)]
        lines = lines or [["", "" if account.limit else "no figure", "", ""]]
        for number, cells in enumerate(lines):
            rows.append([account.label, account.standing, *cells] if number == 0 else ["", "", *cells])
            colours.append(_COLOURS.get(account.standing))
            remarks.append("; ".join(_remarks(account, now)) if number == len(lines) - 1 else "")
    table(["AGENT", "STATE", "WINDOW", "USED", "RESETS", "AS OF"], rows, colours, remarks=remarks)


def _figure(window: Window, now: float) -> list[str]:
    cells = "█░" if (sys.stdout.encoding or "").lower().startswith("utf") else "#."
    # A model's own window is marked, and named below the rows, where there is room.
    return [
        figures.span(window) + ("*" if window.model else ""),
        f"{figures.bar(window.used_percent, cells)} {figures.used(window.used_percent)}",
        words.clock(window.resets_at, now) if window.resets_at else "unknown",
        words.age(now - window.observed_at),
    ]


def _remarks(account: Account, now: float) -> Iterator[str]:
    if account.limit:
        yield words.limited(account.limit, now) + ("" if account.limit.resets_at else ", with no reset time")
    for state in ("waiting", "working"):
        projects = Counter(words.project(status) for status in account.live if status.state == state)
        if projects:
            more = ", …" if len(projects) > _NAMED else ""
            yield f"{projects.total()} {state} in {', '.join(list(projects)[:_NAMED])}{more}"
    if models := dict.fromkeys(window.model for window in account.windows if window.model):
        yield f"* only for {', '.join(models)}"


def _footnotes(shown: Sequence[Account], absent: Sequence[str], unconnected: Sequence[str]) -> None:
    notes = []
    if unconnected:
        notes.append(f"Run `segue connect {' '.join(unconnected)}` to get figures from the next reply on.")
    if not shown:
        notes.append("No agent is installed. `segue doctor` shows what Segue looked for.")
    elif absent:
        notes.append(f"Not installed: {', '.join(absent)}.")
    if shown and notes:
        say()
    for note in notes:
        say(wrapped(note))
