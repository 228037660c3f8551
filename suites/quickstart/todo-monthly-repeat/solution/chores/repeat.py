from calendar import monthrange
from datetime import date, timedelta

RULES = ("daily", "weekly", "monthly")


def following(due, rule, day):
    if rule == "monthly":
        year, month = due.year + due.month // 12, due.month % 12 + 1
        return date(year, month, min(day, monthrange(year, month)[1]))
    return due + timedelta(days=7 if rule == "weekly" else 1)
