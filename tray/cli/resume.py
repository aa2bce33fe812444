"""`resume` and `undo`."""

from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from converters.errors import SegueError
from tray import words
from tray.cli import options, outcomes
from tray.cli.output import can_ask, print_json, progress, say, tell
from tray.cli.working import find, working
from tray.words import verdicts
from watcher.core import Core
from watcher.handoff import cautions, refusals
from watcher.handoff.plan import plan
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Plan, Terms
from watcher.sessions.state import Status

if TYPE_CHECKING:
    from tray.next_terminal import NextTerminal


@click.command()
@options.sessions
@click.option("--all", "everything", is_flag=True, help="Every session that the latest limit stopped.")
@options.to
@click.option("--cwd", type=click.Path(), help="The project folder, if it has moved.")
@click.option("--latest", is_flag=True, help="If it was handed on, take the session where it went on last.")
@options.fidelity
@options.budget
@click.option("--dry-run", is_flag=True, help="Show the handshake, size and losses. Writes nothing.")
@options.no_launch
@click.option("--force", is_flag=True, help="Place anew, even if the source is at work or was placed before.")
@click.option("--stop-source", is_flag=True, help="First stop the source's process, if it can be proven.")
@click.option("--worktree", is_flag=True, help="Go on in a new git worktree, with the uncommitted work.")
@click.option(
    "--with-mcp/--without-mcp",
    default=None,
    help="Lend the MCP servers that you had approved, for this launch.",
)
@click.option(
    "--at-reset", is_flag=True, help="Hand nothing off: go on in the same session once its limit resets."
)
@click.option("--wait", is_flag=True, hidden=True)  # keeps the menu's preview on screen
@options.yes
@options.mask
@options.as_json
def resume(
    sessions: tuple[str, ...],
    *,
    everything: bool,
    no_launch: bool,
    at_reset: bool,
    wait: bool,
    yes: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Continue a session in another agent.

    With no SESSION, on a terminal, a picker lets you search for one.

    The source is never changed. On a terminal the target starts there; otherwise in the source's tmux
    pane, or a new window. Several sessions each get a terminal of their own.
    """
    terms = options.terms(given, launch=not no_launch)
    if not (sessions or everything or as_json) and can_ask():
        from tray.cli.picker import pick

        if (choice := pick(terms)) is None:
            return
        sessions, terms = (choice.session.key,), replace(terms, to=choice.to)
    if everything == bool(sessions):
        raise click.UsageError("Name a SESSION, such as `last`, or give --all.")
    if at_reset:
        if len(sessions) != 1 or terms != Terms():
            raise click.UsageError("--at-reset takes one SESSION, and no other option but --json.")
        _at_reset(sessions[0], as_json=as_json)
        return
    if everything or len(sessions) > 1:
        from tray.cli.resume_several import resume_several

        resume_several(sessions, terms, as_json=as_json)
        return
    asking = can_ask() and not (yes or as_json or terms.dry_run)
    with working(read_only=terms.dry_run) as core:
        source = find(core, sessions[0], terms.cwd)
        with progress("Handing off"):
            planned = plan(core, source, terms)
        if asking:
            planned = _after_questions(core, source, terms, planned)
        if not isinstance(planned, Plan):
            raise verdicts.as_error(planned, core.catalog)
        if terms.dry_run:
            outcomes.preview(core, planned, as_json=as_json)
        else:
            planned, terminal = _with_terminal(core, planned, asking=asking, as_json=as_json)
            telling = outcomes.Telling(core, planned, asking=asking, fields={} if as_json else None)
            outcomes.carry_out(core, planned, terminal, telling)
    if wait:
        click.pause("\nPress any key to close.")


def _at_reset(session: str, *, as_json: bool) -> None:
    from tray.cli import check
    from watcher.handoff import chain
    from watcher.settings import standing_order

    with working() as core:
        status = chain.latest(core, find(core, session))
        if status.reason != "usage-limit":
            raise SegueError("That session has not stopped at a usage limit.", "Leave out --at-reset.")
        standing_order.take_up([status], "at-reset")
        row = check.row(core, status, list(check.of_the_machine(core)))
        if as_json:
            print_json(row.as_json())
        else:
            check.show(core, [row])
            say(f"To cancel: segue dismiss {status.key}")


def _after_questions(core: Core, source: Status, terms: Terms, planned: Plan | Refusal) -> Plan | Refusal:
    """Offer the task's newest session, and then to stop the source."""
    from tray.next_terminal import NextTerminal

    name = core.catalog.name
    if (latest := _later_session(planned)) and not terms.latest:
        say(f"This task went on in {name(latest.label)}: {words.cause(latest)}, {words.last_change(latest)}.")
        if click.confirm("Continue from there, with the work done since?", default=True):
            source = latest
            with progress("Handing off"):
                planned = plan(core, source, terms)
    running = _running_source(planned)
    if (
        running
        and running.stoppable
        and not terms.consent.stop_source
        and not NextTerminal(core, running).takes_over
    ):
        if running.active:
            say(f"{name(running.label)} is still {running.state} in that session.")
        else:
            say(verdicts.warning(cautions.MayWake(running, is_source=True), core.catalog))
        if click.confirm(f"Stop that {name(running.label)} first?", default=not running.active):
            with progress("Handing off"):
                planned = plan(core, running, replace(terms.with_consent(stop_source=True), latest=False))
    return planned


def _with_terminal(
    core: Core, planned: Plan, *, asking: bool, as_json: bool
) -> tuple[Plan, "NextTerminal | None"]:
    """Where the target is to start; None for this terminal. A stopped agent in a tmux pane gives up its pane."""
    terms, source = planned.terms, planned.source
    if not terms.start.wanted or source is None:
        return planned, None
    from tray.next_terminal import NextTerminal

    terminal = NextTerminal(core, source, from_shell=True)
    in_pane = terminal.pane is not None and terms.consent.stop_source
    if terminal.pane and terminal.takes_over and not (terms.consent.stop_source or terms.worktree):
        where = f"{core.catalog.name(source.label)} is still open in tmux pane {terminal.pane.id}."
        in_pane = not asking or click.confirm(f"{where} Stop it, and continue there?", default=True)
        if in_pane:
            stopping = plan(core, source, terms.with_consent(stop_idle=True))
            if not isinstance(stopping, Plan):
                raise verdicts.as_error(stopping, core.catalog)
            planned = stopping
    return planned, terminal if in_pane or as_json or not can_ask() else None


def _later_session(planned: Plan | Refusal) -> Status | None:
    found = planned.cautions if isinstance(planned, Plan) else ()
    return next((caution.latest for caution in found if isinstance(caution, cautions.HandedOn)), None)


def _running_source(planned: Plan | Refusal) -> Status | None:
    if isinstance(planned, refusals.SourceAtWork):
        return planned.source
    found = planned.cautions if isinstance(planned, Plan) and planned.terms.start.wanted else ()
    return next((c.status for c in found if isinstance(c, cautions.MayWake) and c.is_source), None)


@click.command()
@click.argument("handoff", required=False)
@options.as_json
def undo(handoff: str | None, *, as_json: bool) -> None:
    """Remove a placed session that has not been used.

    HANDOFF is the id that `resume` printed. By default, the latest.
    """
    from watcher.handoff import undo as undoing

    with working() as core:
        undone = undoing.undo(core, handoff)
        if as_json:
            print_json({"handoff": undone.id, "agent": undone.target.label, "id": undone.target.id})
        else:
            tell(
                f"Removed “{words.own_title(undone.title, 80)}” from {core.catalog.name(undone.target.label)}."
            )
            if undone.forked:
                tell(f"Its worktree is still there: {undone.cwd}")
