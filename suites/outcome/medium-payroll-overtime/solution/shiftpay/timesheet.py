from collections import Counter
from datetime import datetime, time, timedelta

BREAK = timedelta(minutes=10)


def _stretches(shifts):
    merged = []
    for start, end in sorted(shifts):
        if end < start:
            raise ValueError("shift ends before it starts")
        if end == start:
            continue
        if merged and start - merged[-1][1] <= BREAK:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


def minutes_by_day(shifts, day_start=time(0)):
    days = Counter()
    for start, end in _stretches(shifts):
        while start < end:
            day = start.date() - timedelta(days=start.time() < day_start)
            stop = min(end, datetime.combine(day + timedelta(days=1), day_start))
            days[day] += (stop - start) // timedelta(minutes=1)
            start = stop
    return days
