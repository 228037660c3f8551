from collections import Counter, defaultdict


def increase(store, start, end, step, by=()):
    totals = defaultdict(Counter)
    for labels, samples in store.series():
        for time, value in samples:
            totals[tuple(labels.get(name, "") for name in by)][time] += value
    result = {}
    for group, total in totals.items():
        result[group] = []
        for left in range(start, end, step):
            values = [total[time] for time in sorted(total) if left <= time < left + step]
            pairs = zip(values, values[1:])
            result[group].append(sum(b - a if b >= a else b for a, b in pairs))
    return result
