"""Times, as epoch seconds inside and ISO 8601 outside."""

import time
from datetime import datetime
from functools import lru_cache

_LATEST = 32_503_680_000  # the year 3000, the last that every platform can convert


def epoch(value: object) -> float | None:
    """From ISO 8601 (local time if it has no zone), seconds or milliseconds. None for anything else."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
    elif isinstance(value, bool) or not isinstance(value, int | float):
        return None
    elif _LATEST < value < _LATEST * 1000:
        value /= 1000
    return float(value) if 0 < value <= _LATEST else None


def stamp(seconds: float | None) -> str:
    """As agents write it: `2026-01-05T10:00:00.000Z`. None is now."""
    whole, milliseconds = divmod(round((time.time() if seconds is None else seconds) * 1e6) // 1000, 1000)
    day, second = divmod(whole, 86400)
    return f"{_date(day)}T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.{milliseconds:03}Z"


@lru_cache
def _date(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * 86400))
