"""When a limit ends, from the words of the error that announced it."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from converters.support.times import epoch

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_SECONDS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_HOURS_EAST: dict[str, float] = (
    {"utc": 0, "gmt": 0, "z": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "ist": 5.5}
    | {"sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}
    | {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
)
_CHINA = timezone(timedelta(hours=8))
_LEAD = (
    r"\b(?:resets?|resetting|try again|retry|refresh(?:es|ed)?|renews?|regain access|available again"
    r"|(?:wait|limited|blocked|paused|unavailable|exhausted|reached) until)\b"
)
_SPAN = (
    r"(\d{1,9}(?:\.\d{1,9})?|\b(?:an?|one)\b) ?"
    r"(weeks?|days?|d|hours?|hrs?|h|minutes?|mins?|ms|m|seconds?|secs?|s)(?![a-z])"
)
_SPANS = rf"(?:(?:about|approximately|at least|up to|under|less than|another) |~ ?)?((?:{_SPAN}(?:,? and |, | )?)+)"

_EPOCH = r"""(?:\||(?:resets?_?at|ratelimit-reset)[\\"']*: ?[\\"']*)(\d{10,13})\b"""
_IN_SECONDS = r"""(?:resets_in_seconds|retry_after_seconds|retryDelay)[\\"']*: ?[\\"']*(\d{1,9})"""
_RELATIVE = rf"{_LEAD} (?:in|after) {_SPANS}"
_WAIT = rf"(?:\bwait(?: for)?|等待|稍等) ?{_SPANS}"
_ZONES = "|".join(_HOURS_EAST)
_ZONE = rf"(?: ?\((?P<place>[\w/+:-]{{1,40}})\)| ?(?P<offset>(?:utc|gmt|z)?[+-]\d\d?(?::?\d\d)?|{_ZONES})\b)?"
_ABSOLUTE = (
    rf"{_LEAD} (?:at |on |after )?"
    rf"(?:(?P<weekday>{'|'.join(_DAYS)})[a-z]*,? )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]*\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year>\d{{4}}))?"
    r"|(?:(?P<iso_year>\d{4})-)?(?P<iso_month>\d\d)-(?P<iso_day>\d\d))?"
    r"(?:,? at |, | |t)?"
    r"(?:(?P<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?"
    rf"(?: ?(?P<half>[ap])m)?)?{_ZONE}"
)
# Z.ai and other Chinese vendors give a full date and time in their own zone, without naming it.
_CHINESE_TIME = r"limit will reset at \d{4}-\d\d-\d\d \d\d:\d\d:\d\d|[\u4e00-\u9fff]"
# Other forms, each with the English that it is read as.
_REWORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(\d{4})[年/](\d\d?)[月/](\d\d?)日? ?", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2} "),
    (r"[将將]?[在于於] ?(\d[\d :-]{3,20}?) ?[后後]?(?:重置|恢复|恢復|刷新)", r" reset at \1 "),
    (r"(?:重置|恢复|刷新)时间[:：为 ]*", " reset at "),
    (r"(\d) ?个?(?:小时|小時|時間|시간)", r"\1 hours "),
    (r"(\d) ?(?:分钟|分鐘|分|분)", r"\1 minutes "),
    (r"(\d) ?天", r"\1 days "),
    (r"(\d) ?秒", r"\1 seconds "),
    (r"(?<!\d)((?:\d{1,9} [a-z]{4,7} {1,2}){1,4})[后後후]", r" retry in \1"),
    (r"""reset_?time(?:stamp)?[\\"']*: ?[\\"']*""", " reset at "),
)
_HOURS_IN = {"hour": 1, "h": 1, "day": 24, "week": 168}
_COUNTED_WINDOW = r"(?<![\d.:])(\d{1,3}|five|seven)[ _-]?(hour|h|day|week)s?(?![a-z])"
_NAMED_WINDOWS = {"daily|每日": 24, "week|每周": 168, "month|每月": 744}


def reset_time(message: str, at: float | None, window: float | None = None) -> float | None:
    """`at` is when the error was recorded: relative and clock-only wordings count from it.

    A time on the clock is no further off than the limit's window: the one that the words name, else `window`
    seconds.
    """
    text = message[:4000]
    for pattern, english in _REWORDINGS:
        text = re.sub(pattern, english, text, flags=re.IGNORECASE)
    text = " ".join(text.split())
    if match := re.search(_EPOCH, text, re.IGNORECASE):
        return epoch(int(match[1]))
    if at is None:
        return None
    if match := re.search(_RELATIVE, text, re.IGNORECASE):
        return epoch(at + _duration(match[1].lower()))
    for match in re.finditer(_ABSOLUTE, text, re.IGNORECASE):
        if match["hour"] or match["day"] or match["iso_day"]:
            try:
                moments = [_moment(match, at, zone) for zone in _zones(match, text)]
            except (ValueError, OverflowError, OSError, KeyError):
                return None  # no such date or zone
            return epoch(_likeliest(moments, at, _window(text) or window))
    if match := re.search(_IN_SECONDS, text):
        return epoch(at + int(match[1]))
    # Last, since advice to wait a little may stand beside the limit's own end.
    match = re.search(_WAIT, text, re.IGNORECASE)
    return epoch(at + _duration(match[1].lower())) if match else None


def _window(text: str) -> float | None:
    """In seconds, the longest that the words name."""
    text = text.lower()
    hours = [
        int({"five": "5", "seven": "7"}.get(count, count)) * _HOURS_IN[unit]
        for count, unit in re.findall(_COUNTED_WINDOW, text)
    ]
    hours += [length for name, length in _NAMED_WINDOWS.items() if re.search(name, text)]
    return max(hours) * 3600 if hours else None


def _likeliest(moments: list[float], at: float, window: float | None) -> float:
    """The first that falls inside the window. Failing that, the limit is over by the window's end."""
    if window is None:
        return moments[0]
    inside = (moment for moment in moments if at - 60 < moment <= at + window + 60)
    return next(inside, min(moments[0], at + window))


def _duration(text: str) -> float:
    return sum(
        (1 if count.isalpha() else float(count)) * (0.001 if unit == "ms" else _SECONDS[unit[0]])
        for count, unit in re.findall(_SPAN, text)
    )


def _moment(match: re.Match[str], at: float, zone: tzinfo | None) -> float:
    """The first such moment that is not before the error."""
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0))
    days = _days(match, datetime.fromtimestamp(at, zone).date())
    moments = [datetime.combine(day, clock, zone).timestamp() for day in days]
    # Wordings round down to the minute, and a date without a time means any time that day.
    slack = 60 if match["hour"] else 86400
    return next((moment for moment in moments if moment > at - slack), max(moments))


def _days(match: re.Match[str], today: date) -> list[date]:
    if not (day := match["day"] or match["iso_day"]):
        week = [today + timedelta(ahead) for ahead in range(8)]
        return [d for d in week if not match["weekday"] or _DAYS[d.weekday()] == match["weekday"].lower()]
    month = _MONTHS.index(match["month"].lower()) + 1 if match["month"] else int(match["iso_month"])
    if year := match["year"] or match["iso_year"]:
        return [date(int(year), month, int(day))]
    # No limit lasts half a year, so the nearest such date is meant.
    months_ahead = month - today.month
    return [date(today.year + (months_ahead < -6) - (months_ahead > 6), month, int(day))]


def _zones(match: re.Match[str], text: str) -> list[tzinfo | None]:
    """Those that may be meant, the likeliest first. None is this machine's."""
    name = match["place"] or match["offset"] or ""
    lowered = name.lower()
    if lowered in _HOURS_EAST:
        named = timezone(timedelta(hours=_HOURS_EAST[lowered]))
        return [named, _CHINA] if lowered == "cst" else [named]
    if offset := re.fullmatch(r"(?:utc|gmt|z)?([+-])(\d\d?):?(\d\d)?", lowered):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return [timezone(-span if offset[1] == "-" else span)]
    if "/" in name:
        from zoneinfo import ZoneInfo

        return [ZoneInfo(name)]
    if re.search(_CHINESE_TIME, text, re.IGNORECASE):
        return [_CHINA, None, UTC]
    # An agent words a time in this machine's zone. A date in figures is a server's.
    return [None, UTC, _CHINA] if match["iso_day"] else [None]
