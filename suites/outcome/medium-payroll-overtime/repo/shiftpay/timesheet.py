from collections import Counter


def minutes_by_day(shifts):
    days = Counter()
    for start, end in shifts:
        days[start.date()] += (end - start).seconds // 60
    return days
