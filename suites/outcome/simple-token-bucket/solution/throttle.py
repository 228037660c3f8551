"""Limit the rate of outgoing messages."""

import time


class Limiter:
    def __init__(self, limit, period, clock=time.time):
        self.limit, self.period, self.clock = limit, period, clock
        self._seen = clock()
        self._tokens = limit

    def wait(self, cost=1):
        if not 0 < cost <= self.limit:
            raise ValueError("cost must be positive and within the limit")
        now = max(self._seen, self.clock())
        self._tokens = min(self.limit, self._tokens + (now - self._seen) * self.limit / self.period)
        self._seen = now
        return max(0, cost - self._tokens) * self.period / self.limit

    def allow(self, cost=1):
        if self.wait(cost):
            return False
        self._tokens -= cost
        return True
