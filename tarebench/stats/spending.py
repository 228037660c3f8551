"""The error budget of a run that is analysed more than once."""

from collections.abc import Sequence
from itertools import pairwise


def levels(alpha: float, shares: Sequence[float], power: float = 2.0) -> list[float]:
    """The level of each look, when alpha × share^power is spent by each rising share of the sample.

    The levels add up to `alpha`, so they hold however the looks are correlated. Boundaries that assume
    independent increments do not apply here: later repeats return to the same tasks.
    """
    return [alpha * (now**power - before**power) for before, now in pairwise([0.0, *shares])]
