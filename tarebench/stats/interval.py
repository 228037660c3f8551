"""What every estimator returns, and the search that inverts a test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MIN_TASKS = 6
"""With fewer, even the most lopsided result has a two-sided p above 0.05."""


class Interval(NamedTuple):
    """An estimate and its ends. An unknown value is NaN, and an unbounded end is infinite."""

    value: float
    low: float
    high: float


def edge(rejects: Callable[[float], bool], kept: float, rejected: float, tolerance: float = 1e-7) -> float:
    """Where a test starts to reject between two candidates. It errs towards the wider interval."""
    while abs(rejected - kept) > tolerance:
        middle = (kept + rejected) / 2
        kept, rejected = (kept, middle) if rejects(middle) else (middle, rejected)
    return rejected
