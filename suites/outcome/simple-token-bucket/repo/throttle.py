"""Limit the rate of outgoing messages."""

import time


class Limiter:
    def __init__(self, limit, period, clock=time.time):
        self.limit, self.period, self.clock = limit, period, clock
        self._window = None
        self._used = 0

    def allow(self, cost=1):
        window = self.clock() // self.period
        if window != self._window:
            self._window, self._used = window, 0
        self._used += cost
        return self._used <= self.limit
