"""What a cost interval needs when coupled arms differ only after their forks.

The rows that forked then bear all of the effect, and a few dear ones bear most of it. A sample that lacks
those shows too small an effect, and too little spread as well. So the end that lies away from no effect is
moved further out, and with few forks there is no interval. The other end, which decides, stays as it is.

Both constants are checked by the experiment `coupled_calibration`.
"""

import math

import numpy as np

from tarebench.stats.interval import Floats, Interval

MIN_FORKS = 20
"""Of the rows that are swapped: tasks, or blocks for a claim about these very tasks."""
_SKEW = 4.0


def stretch(forks: int | Floats) -> Floats:
    """By how much the far end's distance from the estimate is multiplied."""
    return np.asarray(1 + _SKEW / np.sqrt(np.maximum(forks, 1)))


def difference(found: Interval, forks: int | None) -> Interval:
    """`found`, the interval of a difference, as it may be given. `forks` is None for arms that ran apart."""
    value, low, high = found
    if forks is not None and forks < MIN_FORKS:
        return Interval(value, -math.inf, math.inf)
    if forks is None or not math.isfinite(value):
        return found
    if value < 0:
        return Interval(value, value + (low - value) * float(stretch(forks)), high)
    return Interval(value, low, value + (high - value) * float(stretch(forks)))


def ratio(found: Interval, forks: int | None) -> Interval:
    """The same for the interval of a ratio."""
    if forks is None:
        return found
    with np.errstate(divide="ignore", over="ignore"):
        _, low, high = np.exp(difference(Interval(*np.log(found)), forks)).tolist()
    return Interval(found.value, low, high)
