from datetime import time, timedelta
from typing import NamedTuple

from .timesheet import minutes_by_day


class Totals(NamedTuple):
    regular: int
    overtime: int
    double: int


def _week(days):
    regular = double = 0
    for index, minutes in enumerate(days):
        regular_cap, overtime_cap = (0, 480) if index == 6 else (480, 720)
        regular += min(minutes, regular_cap)
        double += max(0, minutes - overtime_cap)
    regular = min(regular, 2400)
    return Totals(regular, sum(days) - regular - double, double)


def weekly_totals(shifts, day_start=time(0), week_start=0):
    weeks = {}
    for day, minutes in sorted(minutes_by_day(shifts, day_start).items()):
        first = day - timedelta(days=(day.weekday() - week_start) % 7)
        weeks.setdefault(first, []).append(minutes)
    return {first: _week(days) for first, days in weeks.items()}
