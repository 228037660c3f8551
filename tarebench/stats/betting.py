"""A confidence sequence for the ratio, from bets on the contrast between the arms.

With holdout chance p, capped cost y and a centre m predicted from earlier sessions,

    z = (r·y − m) / p  for a held-out session,    z = −(y − m) / (1 − p)  for a treated one

has mean r·E[holdout] − E[treated], whatever m is. At the true ratio, wealth staked on z is a nonnegative
martingale, so by Ville's inequality it ever reaches 2/α with a chance of at most α/2.

Neither the centre nor the stakes depend on r, so wealth rises with r, and bisection finds exactly the
ratios that are excluded. The bet on −z is the same bet with the arms exchanged, at 1/r.
"""

import math

import numpy as np

from tarebench.stats.history import HORIZONS, Flags, History, earlier, project_level
from tarebench.stats.interval import Floats, edge

EFFECTS = np.array([0.02, 0.06, 0.13, 0.27, 0.55])
"""Each has a betting strategy, whose stakes are the best ones if r is too high by this share."""
WEIGHTS = np.array([0.08, 0.12, 0.3, 0.35, 0.15])
"""Each strategy's share of the starting wealth."""
RISK = 0.75
"""The most of a strategy's wealth that one session can lose."""
_PRIOR = 5.0
"""An arm starts with this many sessions at the mean of both arms."""
_WIDEST = math.log(1e6)


def _stakes(mean: Floats, variance: Floats, centre: Floats, p: Floats, cap: float) -> Floats:
    """The stakes, with a row per betting strategy. `variance` is that of z."""
    best = np.divide(mean, variance, out=np.zeros(len(mean)), where=variance > 0)
    worst_loss = np.maximum(centre / p, (cap - centre) / (1 - p))
    stakes: Floats = np.minimum(EFFECTS[:, None] * best, RISK / worst_loss)
    return stakes


class _Bet:
    """A bet that the other arm's mean is less than r times that of the `base` arm, whose chance is `p`."""

    def __init__(self, history: History, base: Flags, p: Floats, alpha: float) -> None:
        cost, other = history.cost, (~base).astype(float)
        overall = earlier(cost) / np.maximum(np.arange(len(cost)), 1)
        seen = earlier(other) + _PRIOR
        centre = mean = (earlier(other * cost) + _PRIOR * overall) / seen
        if history.project is not None:
            centre = np.minimum(mean * project_level(cost, history.project), history.cap)
        spread = (earlier(other * (cost - centre) ** 2) + _PRIOR * overall**2) / seen
        self.stakes = _stakes(mean, spread / (p * (1 - p)), centre, p, history.cap)
        # A cost that is not settled counts at whichever end is worse for the bet.
        most = cost if history.most is None else history.most
        self.slope = np.where(base, cost / p, 0.0)
        self.offset = np.where(base, -centre / p, (centre - most) / (1 - p))
        self.goal = 2 / alpha

    def rich(self, r: float) -> Flags:
        """After each session, whether wealth stands at the goal or above."""
        with np.errstate(over="ignore", under="ignore"):
            logs = np.cumsum(np.log1p(self.stakes * (r * self.slope + self.offset)), axis=1)
            # Wealth under e^-50 counts for nothing, and exp is slow where it underflows.
            return np.asarray(WEIGHTS @ np.exp(np.maximum(logs, -50)) >= self.goal)

    def won(self, r: float) -> Flags:
        return np.logical_or.accumulate(self.rich(r))

    def bound(self, looks: slice = slice(None)) -> float:
        def rejects(log_r: float) -> bool:
            return bool(self.rich(math.exp(log_r))[looks].any())

        if not self.slope.any() or not rejects(_WIDEST):
            return math.inf
        return math.exp(edge(rejects, -_WIDEST, _WIDEST, 1e-5))


class Betting:
    """The confidence sequence from two bets, one for each direction."""

    def __init__(self, history: History, alpha: float) -> None:
        self._cheaper = _Bet(history, history.held, history.rate, alpha)
        self._dearer = _Bet(history, ~history.held, 1 - history.rate, alpha)

    def below(self, ratio: float) -> Flags:
        return self._cheaper.won(ratio)

    def above(self, ratio: float) -> Flags:
        return self._dearer.won(1 / ratio)

    def ends(self) -> tuple[float, float]:
        return 1 / self._dearer.bound(), self._cheaper.bound()

    def latest_ends(self) -> tuple[float, float]:
        return 1 / self._dearer.bound(slice(-1, None)), self._cheaper.bound(slice(-1, None))

    @staticmethod
    def needed(ratio: float, mean: float, sd: float, rate: float, cap: float, alpha: float) -> float:
        """The sessions needed to reach the goal if wealth grows at its expected rate, to second order."""
        low, high, p = (ratio, 1.0, rate) if ratio < 1 else (1.0, ratio, 1 - rate)
        centre, gap = np.array([min(low * mean, cap)]), (high - low) * mean
        assumed = np.array([(low * sd) ** 2 / (p * (1 - p))])
        stakes = _stakes(centre, assumed, centre, np.array([p]), cap)
        square = ((high * sd) ** 2 + gap**2) / p + (low * sd) ** 2 / (1 - p)
        # A skewed gain is worth more than the second order allows, which matters only for large effects.
        growth = stakes * gap - stakes**2 * square / 2 / (1 + stakes * gap / p)
        wealth = WEIGHTS @ np.exp(np.clip(growth * HORIZONS, -50, 50))
        # It is the highest wealth so far that counts, and at the best stake its log leads by 1 on average.
        return float(HORIZONS[wealth * math.e >= 2 / alpha].min(initial=math.inf))
