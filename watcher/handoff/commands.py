"""The command that opens a session: a placed one, or the source itself again."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from converters import marks, pipeline
from converters.agents.contract import Agent, Launch, Ref, Store
from converters.agents.kit.unattended import Opening
from converters.agents.launching import launch_of
from converters.errors import SegueError
from converters.support import programs
from converters.text import is_plain_word
from watcher.handoff import cautions, chain, collisions, goals, permissions, refusals, setups, stop
from watcher.handoff.cautions import Caution
from watcher.handoff.context import Context
from watcher.handoff.plan import as_left, has_moved_on, project_folder, wants_prompt
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import NOBODY, Command, Terms, Witness
from watcher.home import launches, locks, paths
from watcher.home.records import Handoff
from watcher.sessions.state import Status
from watcher.settings.catalog import Catalog

_SHELL = "/bin/sh"


def command_for(store: Store, agent: Agent, launch: Launch, cwd: str, name: str | None) -> Command:
    env = {variable: store.env.get(variable) for variable in agent.variables} | dict(launch.env)
    argv, program = (*store.command, *launch.args), programs.installed(store)
    if program and not programs.which(argv[0], store.env):  # it lies inside an editor or an application
        argv = (program, *argv[1:])
    if launch.before:
        found = (program or store.command[0], *store.command[1:])
        script = f"{shlex.join((*found, *launch.before))} && exec {shlex.join((*found, *launch.args))}"
        argv, program = (_SHELL, "-c", script), _SHELL
    return Command(argv=argv, cwd=cwd, env=env, program=program, name=name)


def plain(catalog: Catalog, label: str, cwd: str) -> Command:
    """An account's agent with no session, for the person to answer what it asks."""
    agent, store = catalog.account(label)
    return command_for(store, agent, Launch((), submits=False), cwd, None)


def opening(
    handoff: Handoff, request: pipeline.Request, ref: Ref | None, wanted: Opening | None, *, prompt: bool
) -> tuple[Command, list[Caution]]:
    agent, store, cwd = request.target, request.store, Path(handoff.cwd)
    wanted = replace(wanted, cwd=cwd) if wanted else Opening(store=store, cwd=cwd)
    if ref:
        wanted = replace(wanted, ref=ref, prompt=marks.FIRST_PROMPT if prompt else None)
    else:
        brief = paths.brief_file(handoff.id)
        wanted = replace(wanted, prompt=marks.SEED_PROMPT.format(brief=brief), brief=brief.parent)
    launch = launch_of(agent, wanted)
    command = command_for(store, agent, launch, handoff.cwd, handoff.id)
    found: list[Caution] = [cautions.WaitsForPerson(store.label)] if prompt and not launch.submits else []
    if launch.before and wanted.allow in ("own", "ask", "edit"):
        found.append(cautions.HeadlessFirst(store.label))
    try:
        command = setups.with_lent_servers(command, handoff, request)
    except SegueError as error:  # the session is placed, and can go on without them
        found.append(cautions.Remark(f"No MCP server was lent. {error}"))
    return command, found


def reopening(context: Context, shown: Status, terms: Terms, witness: Witness = NOBODY) -> Command | Refusal:
    """To go on in the very same session, as after its limit has reset."""
    catalog = context.catalog
    with locks.exclusively("handoff"):
        context.reload_lineage()
        status, agent = (
            as_left(context.again(shown), ended=bool(terms.consent.ended)),
            catalog.agent(shown.label),
        )
        if has_moved_on(shown, status):
            return refusals.MovedOn(status)
        if refusal := _in_task(context, status, terms):
            return refusal
        store = status.ref.store
        if not is_plain_word(status.ref.id):  # it came from a file, and is about to be an argument
            raise SegueError(
                "That session's id is not one that its agent would give.", "Hand it off instead."
            )
        programs.command(store)
        cwd = project_folder(None, status.cwd)
        if not isinstance(cwd, str):
            return cwd
        task = context.lineage.task(status.key)
        session = pipeline.read(status.ref, agent, pipeline.keep_for(0))
        planning = permissions.is_planning(session, task)
        permit = permissions.permit(context, status, store, cwd, terms, planning=planning)
        if not isinstance(permit, permissions.Permit):
            return permit
        if refusal := _vacate(context, status, terms, witness):
            return refusal
        if permit.unkept:
            witness.cautioned(cautions.NotHeld(store.label, permissions.listed(permit.unkept)))
        if planning:
            permissions.hold_read_only(task)
        limited = (terms.consent.ended or status.reason) == "usage-limit"
        words = marks.RESET_PROMPT if limited else marks.RETRY_PROMPT
        prompt = words if wants_prompt(context, terms, planning=planning) else None
        launch = launch_of(agent, replace(permit.opening, ref=status.ref, prompt=prompt))
        if prompt and not planning:
            # Its caution is dropped, since the report tells of a goal that stays unmet.
            goals.keep(agent, status.ref, session, is_its_own=True)
        launches.announce(status.key)
        return command_for(store, agent, launch, cwd, status.key)


def _in_task(context: Context, status: Status, terms: Terms) -> Refusal | None:
    for one in chain.successors(context, status.key):
        if one.status and one.status.active:
            return refusals.SuccessorAtWork(one.status)
        if terms.consent.unattended and one.handoff.ending == status.mark:
            return refusals.AlreadyHandedOn(one.handoff.target.label)
        if terms.consent.unattended and (one.problem or (one.status and one.status.may_wake)):
            return refusals.MayCollide(one.handoff.target.label)
    for other in chain.relatives(context, status.key) if terms.consent.unattended else ():
        if other.active or other.may_wake:
            return refusals.MayCollide(other.label)
    return None


def _vacate(context: Context, status: Status, terms: Terms, witness: Witness) -> Refusal | None:
    """Ends the process that has the session, if the terms allow that. Two must not write to one session."""
    if not witness.still_wants():
        return refusals.Withdrawn()
    if has_moved_on(status, now := as_left(context.again(status), ended=bool(terms.consent.ended))):
        return refusals.MovedOn(now)
    status = replace(status, owner=context.owner(status))
    if collisions.stops(status, terms):
        stop.stop(context, status, witness)
        return None
    if status.owner and status.owner.unknown and terms.consent.unattended:
        return refusals.OwnerUnknown(status)
    if status.stoppable or launches.is_open(status.key):
        return refusals.AlreadyOpen(status.label)
    if terms.consent.unattended and status.owner and not terms.consent.ended:
        return refusals.CannotStop(status)
    return None
