from itertools import pairwise

MAX_GAP = 300


def increase(store, start, end, step, by=()):
    result = {}
    for labels, samples in store.series():
        group = tuple(labels.get(name, "") for name in by)
        buckets = result.setdefault(group, [None] * len(range(start, end, step)))
        for (t0, v0), (t1, v1) in pairwise(samples):
            if t1 - t0 > MAX_GAP:
                continue
            growth = v1 - v0 if v1 >= v0 else v1
            left, right = max(t0, start), min(t1, end)
            while left < right:
                index = (left - start) // step
                stop = min(right, start + (index + 1) * step)
                buckets[index] = (buckets[index] or 0) + growth * (stop - left) / (t1 - t0)
                left = stop
    return result
