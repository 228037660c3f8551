"""Schedules."""

import re
from datetime import datetime, time, timedelta

from .errors import ConfigError

LIMITS = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]


def _field(text, low, high):
    values = set()
    for item in text.split(","):
        match = re.fullmatch(r"(\d+)|(?:\*|(\d+)-(\d+))(?:/(\d+))?", item)
        if not match:
            raise ConfigError(f"bad cron field: {text}")
        first, last, step = (
            int(match[1] or match[2] or low),
            int(match[1] or match[3] or high),
            int(match[4] or 1),
        )
        if not (low <= first <= last <= high and step):
            raise ConfigError(f"bad cron range: {item}")
        values.update(range(first, last + 1, step))
    return sorted(values)


def next_run(expression, after):
    fields = expression.split()
    if len(fields) != 5:
        raise ConfigError("a schedule has five fields")
    minutes, hours, days, months, weekdays = (
        _field(text, *limits) for text, limits in zip(fields, LIMITS)
    )
    combine = all if "*" in (fields[2], fields[4]) else any
    weekdays = {day % 7 for day in weekdays}
    # Leap days can be eight years apart.
    for offset in range(8 * 366 + 1):
        day = after.date() + timedelta(offset)
        if day.month in months and combine([day.day in days, day.isoweekday() % 7 in weekdays]):
            for moment in (datetime.combine(day, time(h, m)) for h in hours for m in minutes):
                if moment > after:
                    return moment
    raise ConfigError("this schedule never fires")
