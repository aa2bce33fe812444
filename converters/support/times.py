"""Times, as epoch seconds inside and ISO 8601 outside."""

from datetime import UTC, datetime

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
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
