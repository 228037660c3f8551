"""Robbins's normal-mixture sequence, for a log ratio that is about normal.

It holds at every look only as far as that approximation does, which is poorly for a small arm of heavy tails.
"""

import math
from typing import NamedTuple

from tarebench.stats.interval import Interval

TAU = 0.2
"""The sd of the log ratios that it expects."""


class LogRatio(NamedTuple):
    value: float
    variance: float

    def over(self, other: "LogRatio") -> "LogRatio":
        """The ratio of two independent ratios: a difference in differences."""
        return LogRatio(self.value - other.value, self.variance + other.variance)

    @property
    def e_value(self) -> float:
        """The evidence against a ratio of 1. The sequence excludes 1 where this passes 1/α."""
        v = max(self.variance, 1e-12)
        log = math.log(v / (v + TAU**2)) / 2 + TAU**2 * self.value**2 / (2 * v * (v + TAU**2))
        return math.exp(min(log, 690))

    def interval(self, alpha: float) -> Interval:
        v = max(self.variance, 1e-12)
        half = math.sqrt(v * (v + TAU**2) / TAU**2 * math.log((v + TAU**2) / (v * alpha**2)))
        high = math.exp(self.value + half) if self.value + half < 690 else math.inf
        return Interval(math.exp(min(self.value, 690)), math.exp(min(self.value - half, 690)), high)
