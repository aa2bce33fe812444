"""Segue's Python API. Nothing else in the distribution is public.

    import segue

    for session in segue.list_sessions():
        if session["state"] == "interrupted":
            print(segue.hand_off(f"{session['agent']}:{session['id']}", to="codex")["argv"])

The three functions return what the commands print with `--json`, and raise `SegueError`.
The other names are the contract for a plug-in agent: see docs/architecture.md.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from converters import markdown, pipeline
from converters.agents.contract import CONTRACT, Agent, Glance, Launch, Owner, Ref, Store, file_ref
from converters.agents.kit.history import History
from converters.agents.kit.toolbox import Toolbox, mapped
from converters.errors import PlacementError, SegueError
from converters.ir import (
    Edit,
    Image,
    Message,
    Read,
    Session,
    Shell,
    Text,
    ToolCall,
    ToolResult,
    Write,
)
from converters.marks import is_handshake
from converters.support.files import publish
from tray.words import verdicts
from watcher.core import Core
from watcher.handoff import carry, conversations, steps
from watcher.handoff.plan import plan
from watcher.sessions import json_fields
from watcher.sessions.listing import Filter

__all__ = [
    "CONTRACT",
    "Agent",
    "Edit",
    "Glance",
    "History",
    "Image",
    "Launch",
    "Message",
    "Owner",
    "PlacementError",
    "Read",
    "Ref",
    "SegueError",
    "Session",
    "Shell",
    "Store",
    "Text",
    "ToolCall",
    "ToolResult",
    "Toolbox",
    "Write",
    "file_ref",
    "hand_off",
    "is_handshake",
    "list_sessions",
    "mapped",
    "publish",
    "read_session",
]


@contextmanager
def _core(*, read_only: bool = False) -> Iterator[Core]:
    with Core(dict(os.environ), read_only=read_only) as core:
        yield core
    for warning in core.warnings:
        warnings.warn(warning, stacklevel=4)


def list_sessions(
    *, everything: bool = False, agent: str | None = None, cwd: str | None = None, limit: int | None = None
) -> list[dict[str, Any]]:
    """Recent sessions, interrupted ones first. `everything` lifts the limits on age and count."""
    with _core() as core:
        folder = cwd and os.path.realpath(cwd)
        found = core.sessions(Filter(everything=everything, agent=agent, cwd=folder, limit=limit))
        return [core.as_json(status) for status in found]


def read_session(session: str) -> dict[str, Any]:
    """One conversation. `session` is `agent:id`, a unique start of an id, `last`, or a transcript's path."""
    with _core(read_only=True) as core:
        status = core.find(session)
        found = conversations.masked(core, status, conversations.read(core, status))
        return core.as_json(status) | json_fields.conversation(found, list(markdown.numbered(found.messages)))


def hand_off(
    session: str,
    *,
    to: str | None = None,
    cwd: str | None = None,
    fidelity: pipeline.Fidelity | None = None,
    budget: int | None = None,
    dry_run: bool = False,
    force: bool = False,
) -> dict[str, Any]:
    """Place a session in another agent. Nothing is started: run the result's `argv` in its `cwd`, with its `env`."""
    if fidelity not in (None, *pipeline.TIERS):
        raise SegueError(
            f"There is no fidelity called {fidelity!r}.", f"Choose from {', '.join(pipeline.TIERS)}."
        )
    if budget is not None and budget < pipeline.MIN_BUDGET:
        raise SegueError(
            f"A budget of {budget} tokens is too small.", f"Give at least {pipeline.MIN_BUDGET}."
        )
    terms = steps.Terms(
        to=to,
        cwd=cwd,
        dry_run=dry_run,
        content=steps.Content(fidelity=fidelity, budget=budget),
        consent=steps.Consent(force=force),
        start=steps.Start(wanted=False),
    )
    with _core(read_only=dry_run) as core:
        source = core.find(session, moving_to=cwd)
        result = plan(core, source, terms) if dry_run else carry.hand_off(core, source, terms, None)
        if not isinstance(result, steps.Plan | carry.Carried):
            raise verdicts.as_error(result, core.catalog)
        outcome = result if isinstance(result, steps.Plan) else result.placement
        assert outcome
        return steps.as_json(
            outcome, [verdicts.warning_with_options(c, core.catalog) for c in result.cautions]
        )
