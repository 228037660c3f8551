"""The rule by which a cap follows from what sessions have cost. It never sees their arms."""

import math
from collections.abc import Sequence

ENDED = 50
"""A new store chooses its cap once this many sessions have ended with a cost,"""
BEGUN = 200
"""or this many have a cost so far, since a proxy's sessions take an hour to close."""


def cap_for(costs: Sequence[float]) -> float:
    """Three times the 96th percentile (the second dearest of 50), rounded up to 1, 2 or 5 and zeros."""
    least = min(max(3 * sorted(costs)[len(costs) * 96 // 100], 1e-6), 1e9)
    power = math.floor(math.log10(least))
    return next(cap for step in (1, 2, 5, 10) if (cap := float(f"{step}e{power}")) >= least)
