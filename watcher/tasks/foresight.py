"""The terms on which the engine starts an agent, and whether that would work. It changes nothing."""

from pathlib import Path

from msgspec.structs import replace

from converters.errors import SegueError
from watcher.handoff import checkpointing, permissions, refusals
from watcher.handoff.carry import needs_checkpoint
from watcher.handoff.context import Context
from watcher.handoff.permissions import Permit
from watcher.handoff.plan import plan
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Consent, Plan, Start, Terms
from watcher.tasks.facts import Facts
from watcher.tasks.policy import Policy


class QuestionError(SegueError):
    """An agent would open on a question, which going on without its interface would answer."""


def terms(context: Context, facts: Facts, policy: Policy, to: str, *, headless: bool) -> Terms:
    agent, store = context.catalog.account(to)
    asked = None if policy.once else agent.question(store, Path(facts.status.cwd or "."))
    if asked and not asked.skippable:
        raise QuestionError(f"It would stop at “{asked.words}”. Start it there once, and answer that.", "")
    ended = facts.case.reason if facts.task.stop or policy.owns_agent else None
    stopping = Consent(unchanged=True, stop_idle=True, stop_source=facts.case.unanswered, ended=ended)
    return Terms(
        to=to,
        consent=replace(stopping, unattended=not policy.once),
        start=Start(
            allow=policy.allow or context.settings.allowed(to),
            headless=headless or asked is not None or to in facts.task.asking,
        ),
    )


def foresee(context: Context, facts: Facts, wanted: Terms, *, reopening: bool) -> Plan | Permit | Refusal:
    status = facts.status
    if reopening:
        return permissions.permit(context, status, status.ref.store, status.cwd or "", wanted)
    planned = plan(context, status, wanted)
    if isinstance(planned, Plan) and needs_checkpoint(status, wanted):
        if problem := checkpointing.obstacle(context.catalog, planned.handoff.cwd):
            return refusals.NoCheckpoint(problem)
    return planned
