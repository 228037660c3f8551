import math


class Store:
    def __init__(self):
        self._series = {}

    def add(self, labels, time, value):
        if not math.isnan(value):
            self._series.setdefault(frozenset(labels.items()), {})[time] = value

    def series(self):
        """Yield (labels, samples) with the samples in time order."""
        for key, samples in self._series.items():
            yield dict(key), sorted(samples.items())
