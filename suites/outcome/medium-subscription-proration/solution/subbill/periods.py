import calendar


def add_months(day, count):
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return day.replace(year=year, month=month + 1, day=min(day.day, last))


def period(signup, n):
    """Return (start, end) of period n."""
    return add_months(signup, n), add_months(signup, n + 1)
