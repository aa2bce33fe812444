"""Failures, as a person is told of them."""

from converters.errors import SegueError


def explain(error: BaseException) -> str:
    """One message for any failure, and never a traceback."""
    if isinstance(error, SegueError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Segue ran out of memory. Close something, or try a smaller --budget."
    if isinstance(error, OSError):
        return f"{error}. Check that file and the free space, then try again."
    from watcher.home.logs import where

    return f"Segue met a fault of its own, or of a plug-in: {where(error)}. Please report it."
