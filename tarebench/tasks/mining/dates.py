"""Dates as people type them. Git's own parser takes any text that it does not know for the present."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, timedelta

from tarebench.core.errors import InputError

_AGO = re.compile(r"(\d{1,4}|an?|one|last) ?(d|days?|w|weeks?|m|mo|months?|y|yrs?|years?)(?: ago)?")
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")


def parse_day(text: str, *, last: bool = False, today: date | None = None) -> date:
    """A month or a year gives its first day, or with `last` its last."""
    today = today or date.today()
    words = " ".join(re.sub(r"[-/.,_]|(?<=\d)(?:st|nd|rd|th)\b", " ", text.lower()).split())
    if words in ("now", "today", "yesterday"):
        return today - timedelta(days=words == "yesterday")
    with suppress(ValueError):
        return datetime.fromisoformat(text.strip()).date()
    with suppress(ValueError):
        if ago := _AGO.fullmatch(words):
            return _before(today, int(ago[1]) if ago[1].isdigit() else 1, ago[2][0])
        if re.fullmatch(r"\d{4}", words):
            return date(int(words), 12, 31) if last else date(int(words), 1, 1)
    if days := _readings(words, _DAYS) or _readings(words, ("%d %m %Y", "%m %d %Y")):
        if len(days) > 1:
            raise InputError(f"{text!r} may be {min(days)} or {max(days)}. Write one of those.")
        return days.pop()
    for first in _readings(words, _MONTHS):
        return first.replace(day=monthrange(first.year, first.month)[1]) if last else first
    raise InputError(f"{text!r} is not a date. Write one like 2026-03-31, 2026-03, 2026 or '6 months ago'.")


def _readings(words: str, formats: tuple[str, ...]) -> set[date]:
    days = set()
    for form in formats:
        with suppress(ValueError):
            days.add(datetime.strptime(words, form).date())
    return days


def _before(today: date, number: int, unit: str) -> date:
    if unit in "dw":
        return today - timedelta(days=number * (7 if unit == "w" else 1))
    year, month = divmod(today.year * 12 + today.month - 1 - number * (12 if unit == "y" else 1), 12)
    return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))
