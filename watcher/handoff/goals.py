"""Setting a task's goal going again, in the agent's own way."""

from converters.agents.contract import Agent, Ref
from converters.errors import SegueError
from converters.ir import Goal, Session
from watcher.handoff.cautions import Caution, Remark


def going(history: Session) -> Goal | None:
    goal = history.pending.goal
    return goal if goal and goal.state == "open" else None


def keep(agent: Agent, ref: Ref | None, session: Session, *, is_its_own: bool = False) -> list[Caution]:
    """Before the session is opened."""
    try:
        if (goal := going(session)) and ref and agent.keep_goal:
            agent.keep_goal(ref, None if is_its_own else goal.objective)
    except SegueError as error:
        return [
            Remark(f"{agent.name} did not take the goal, so it will stop after one turn. {error.problem}")
        ]
    return []
