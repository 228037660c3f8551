"""A bounded cache with expiry."""

import time
from collections import OrderedDict

from .stats import Stats


class Cache:
    def __init__(self, capacity, ttl=60, clock=time.monotonic):
        if capacity < 1:
            raise ValueError("capacity must be positive")
        self.capacity = capacity
        self.ttl = ttl
        self.stats = Stats()
        self._clock = clock
        self._entries = OrderedDict()

    def __contains__(self, key):
        return key in self._entries and self._clock() < self._entries[key][1]

    def __len__(self):
        self.purge()
        return len(self._entries)

    def get(self, key, default=None):
        if key not in self:
            self.stats.misses += 1
            return default
        self.stats.hits += 1
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def peek(self, key, default=None):
        """Read a value without counting a hit or a miss."""
        return self._entries[key][0] if key in self else default

    def put(self, key, value):
        self.discard(key)
        if len(self._entries) >= self.capacity and not self.purge():
            self._entries.popitem(last=False)
            self.stats.evictions += 1
        self._entries[key] = (value, self._clock() + self.ttl)

    def fetch(self, key, load):
        """Return the cached value, calling load(key) on a miss."""
        missing = object()
        value = self.get(key, missing)
        if value is missing:
            value = load(key)
            self.put(key, value)
        return value

    def discard(self, key):
        self._entries.pop(key, None)

    def purge(self):
        """Drop expired entries and return how many there were."""
        expired = [key for key in self._entries if key not in self]
        for key in expired:
            del self._entries[key]
        return len(expired)

    def clear(self):
        self._entries.clear()
