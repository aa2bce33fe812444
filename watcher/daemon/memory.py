"""Keeping a process that lasts for weeks small."""

import gc
import sys
from contextlib import suppress

_MOST_ARENAS = -8  # glibc's M_ARENA_MAX


def _glibc(function: str, *args: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with suppress(OSError, AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*args)


def prepare() -> None:
    """Before any thread starts: each would get a heap of its own, which cannot be given back."""
    gc.enable()
    _glibc("mallopt", _MOST_ARENAS, 1)


def give_back() -> None:
    """The peak of a scan or a handoff would otherwise stay for good."""
    gc.collect()
    trim()


def trim() -> None:
    """Gives back only what is already free, which is much quicker."""
    _glibc("malloc_trim", 0)
