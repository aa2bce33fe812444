"""Failures that a person can act on."""


class SegueError(Exception):
    """What went wrong and what to do about it, worded for a terminal and a notification alike."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem = problem
        self.advice = advice


class PlacementError(SegueError):
    """The target did not take this rendering of a session. A plainer one may still work."""
