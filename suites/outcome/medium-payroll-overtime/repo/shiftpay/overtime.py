from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from .timesheet import minutes_by_day


class Totals(NamedTuple):
    regular: int
    overtime: int
    double: int


def weekly_totals(shifts):
    weeks = Counter()
    for day, minutes in minutes_by_day(shifts).items():
        weeks[day - timedelta(days=day.weekday())] += minutes
    return {week: Totals(min(total, 2400), max(0, total - 2400), 0) for week, total in weeks.items()}
