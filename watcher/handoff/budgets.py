"""How much a placement may hold: what the target's model has room for, and less where that has overflowed."""

from converters import pipeline, tokens
from converters.agents.contract import Model, Store
from converters.agents.kit.models import window_in_error
from watcher.handoff import chain
from watcher.handoff.context import Context
from watcher.handoff.steps import Terms
from watcher.sessions.state import Status
from watcher.settings.shape import AgentSettings

LEAST = 2000  # tokens. Where a history this short overflows, the history is not the cause


def wanted(context: Context, store: Store, model: Model, terms: Terms) -> int:
    own = context.settings.agents.get(store.agent, AgentSettings()).budget
    given = terms.content.budget or own or context.settings.budget
    return given or pipeline.default_budget(context.catalog.agent(store.agent), model.window)


def for_task(context: Context, source: Status, store: Store, model: Model, terms: Terms) -> int:
    """Smaller than each of the task's placements that has overflowed in that store, unless the person insists."""
    limits = [wanted(context, store, model, terms)]
    if not (terms.content.budget and terms.consent.force):
        for handoff in context.lineage.descendants(context.lineage.task(source.key)):
            placed = chain.successor(context, handoff) if handoff.target.label == store.label else None
            if placed and placed.status and overflowed(placed.status):
                limits.append(max(_smaller(context, placed.status), LEAST))
    return min(limits)


def overflowed(status: Status | None) -> bool:
    return status is not None and status.reason == "context-overflow"


def can_shrink(context: Context, status: Status) -> bool:
    """Whether it is a placement that overflowed, and handing it to the same agent again may cure that."""
    return overflowed(status) and bool(context.lineage.into(status.key)) and _smaller(context, status) > LEAST


def _smaller(context: Context, status: Status) -> int:
    """Half of what overflowed, and no more than suits the true window, where the error names that."""
    agent = context.catalog.agent(status.label)
    session = pipeline.read(status.ref, agent, pipeline.keep_for(pipeline.MAX_BUDGET))
    half = sum(map(tokens.of_message, session.messages)) // 2
    window = window_in_error(status.glance.detail)
    return min(half, pipeline.default_budget(agent, window)) if window else half
