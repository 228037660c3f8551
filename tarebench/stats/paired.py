"""The mean of paired differences, one a case, with its normal interval."""

import math

from scipy.special import ndtr, ndtri

from tarebench.stats.interval import Floats, Interval

Z = 1.96


def mean_change(differences: Floats) -> Interval:
    """The mean, less and plus 1.96 standard errors. It has no width when every difference is the same."""
    if len(differences) < 2:
        return Interval(float(differences[0]) if len(differences) else math.nan, -math.inf, math.inf)
    mean = float(differences.mean())
    half = Z * float(differences.std(ddof=1)) / math.sqrt(len(differences))
    return Interval(mean, mean - half, mean + half)


def chance_to_clear(room: float, sd: float, cases: int) -> float:
    """How often the lower end clears a threshold that lies `room` below the true change."""
    return float(ndtr(room * math.sqrt(cases) / sd - Z))


def cases_to_clear(room: float, sd: float, chance: float) -> int | None:
    """None if no number of cases gives that chance."""
    return math.ceil(((Z + float(ndtri(chance))) * sd / room) ** 2) if room > 0 else None
