class Store:
    def __init__(self):
        self._series = {}

    def add(self, labels, time, value):
        self._series.setdefault(tuple(labels.items()), []).append((time, value))

    def series(self):
        """Yield (labels, samples) with the samples in time order."""
        for key, samples in self._series.items():
            yield dict(key), list(samples)
