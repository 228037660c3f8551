"""A confidence sequence for the ratio, from one for each arm's mean at α/2.

Each is the predictable plug-in empirical-Bernstein sequence of Waudby-Smith and Ramdas, "Estimating means
of bounded random variables by betting". It takes no account of the holdout rate, which must be one number.
"""

import math
from collections.abc import Callable

import numpy as np

from tarebench.stats.history import HORIZONS, Flags, History
from tarebench.stats.interval import Floats

_MAX_STAKE = 0.5
_Bounds = Callable[[Floats, float], tuple[Floats, Floats]]


def _stakes(variance: Floats, t: Floats, alpha: float) -> Floats:
    return np.minimum(np.sqrt(2 * math.log(2 / alpha) / (variance * t * np.log1p(t))), _MAX_STAKE)


def _psi(stakes: Floats) -> Floats:
    return -np.log1p(-stakes) - stakes


def mean_bounds(x: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The ends for the mean of values in [0, 1], after none of them, one, two, and so on."""
    low, high = _each_look(x, alpha)
    return np.maximum.accumulate(low), np.minimum.accumulate(high)


def _each_look(x: Floats, alpha: float) -> tuple[Floats, Floats]:
    t = np.arange(1.0, len(x) + 1)
    means = np.concatenate([[0.5], (0.5 + np.cumsum(x)) / (t + 1)])
    variances = np.concatenate([[0.25], (0.25 + np.cumsum((x - means[1:]) ** 2)) / (t + 1)])
    stakes = _stakes(variances[:-1], t, alpha)
    staked = np.cumsum(stakes)
    centre = np.cumsum(stakes * x) / staked
    half = (math.log(2 / alpha) + np.cumsum((x - means[:-1]) ** 2 * _psi(stakes))) / staked
    low, high = np.concatenate([[0.0], centre - half]), np.concatenate([[1.0], centre + half])
    return low.clip(min=0), high.clip(max=1)


def _arm(history: History, own: Flags, alpha: float, bounds: _Bounds) -> tuple[Floats, Floats]:
    """The ends after each session of either arm."""
    low, high = bounds(history.cost[own] / history.cap, alpha)
    if history.most is not None:
        _, high = bounds(history.most[own] / history.cap, alpha)
    seen = np.cumsum(own)
    return low[seen], high[seen]


def _ratio(history: History, alpha: float, bounds: _Bounds) -> tuple[Floats, Floats]:
    treated, holdout = (_arm(history, own, alpha / 2, bounds) for own in (~history.held, history.held))
    with np.errstate(divide="ignore"):
        return treated[0] / holdout[1], treated[1] / holdout[0]


class Bernstein:
    """The empirical Bernstein confidence sequence."""

    def __init__(self, history: History, alpha: float) -> None:
        self._history, self._alpha = history, alpha
        self._low, self._high = _ratio(history, alpha, mean_bounds)

    def below(self, ratio: float) -> Flags:
        return self._high < ratio

    def above(self, ratio: float) -> Flags:
        return self._low > ratio

    def ends(self) -> tuple[float, float]:
        return float(self._low.max(initial=0)), float(self._high.min(initial=math.inf))

    def latest_ends(self) -> tuple[float, float]:
        low, high = _ratio(self._history, self._alpha, _each_look)
        return float(low[-1]), float(high[-1])

    @staticmethod
    def needed(ratio: float, mean: float, sd: float, rate: float, cap: float, alpha: float) -> float:
        """When the two half-widths together are less than the gap between the means."""
        width = np.zeros(len(HORIZONS))
        for share, scale in ((rate, 1.0), (1 - rate, ratio)):
            t, variance = HORIZONS * share, (scale * sd / cap) ** 2
            steps = np.diff(t, prepend=0.0)
            stakes = _stakes((0.25 + variance * t) / (t + 1), t, alpha / 2)
            errors = variance + ((0.5 - scale * mean / cap) / (t + 1)) ** 2
            width += (math.log(4 / alpha) + np.cumsum(errors * _psi(stakes) * steps)) / np.cumsum(
                stakes * steps
            )
        return float(HORIZONS[width < abs(1 - ratio) * mean / cap].min(initial=math.inf))
