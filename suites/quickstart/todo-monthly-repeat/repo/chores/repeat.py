from datetime import timedelta

RULES = ("daily", "weekly")


def following(due, rule):
    return due + timedelta(days=7 if rule == "weekly" else 1)
