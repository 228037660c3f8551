import calendar


def add_months(day, count):
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return day.replace(year=year, month=month + 1, day=min(day.day, last))


def period(signup, n):
    """Return (start, end) of period n."""
    start = signup
    for _ in range(n):
        start = add_months(start, 1)
    return start, add_months(start, 1)
