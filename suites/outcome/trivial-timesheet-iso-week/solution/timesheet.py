"""Hours per payroll week. Labels look like 2024-W07."""

from collections import Counter
from datetime import datetime


def week_label(day):
    return day.strftime("%G-W%V")


def week_start(label):
    """Return the Monday of a labelled week."""
    return datetime.strptime(label + "-1", "%G-W%V-%u").date()


def weekly_hours(entries):
    """Sum (date, hours) pairs into (label, hours) pairs, oldest first."""
    totals = Counter()
    for day, hours in entries:
        totals[week_label(day)] += hours
    return sorted(totals.items())
