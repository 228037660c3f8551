"""Arithmetic on office hours."""

from datetime import UTC, datetime

DAY = 86400
OPENS, CLOSES = 9 * 3600, 17 * 3600


def is_workday(moment, holidays):
    day = datetime.fromtimestamp(moment, UTC).date()
    return day.weekday() < 5 and day not in holidays


def add(start, seconds, holidays):
    midnight = start - start % DAY
    while True:
        begin, end = max(start, midnight + OPENS), midnight + CLOSES
        if is_workday(midnight, holidays) and begin < end:
            if seconds <= end - begin:
                return begin + seconds
            seconds -= end - begin
        midnight += DAY


def between(start, end, holidays):
    return sum(
        max(0, min(end, day + CLOSES) - max(start, day + OPENS))
        for day in range(start - start % DAY, end, DAY)
        if is_workday(day, holidays)
    )
