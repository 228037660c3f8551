"""Randomised sessions in order of assignment, and what the confidence sequences on them have in common."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tarebench.stats.interval import Floats, Interval

Flags = NDArray[np.bool_]
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class History:
    cost: Floats
    """What each session is known to have cost, from 0 to `cap`."""
    held: Flags
    rate: Floats
    """Each session's chance of being held out, strictly between 0 and 1."""
    cap: float
    most: Floats | None = None
    """The most that each can turn out to cost, where some are not settled. At most `cap`."""
    project: Codes | None = None

    @property
    def weights(self) -> Floats:
        """One over the chance of the arm drawn, so that a change of rate does not tilt a mean."""
        return 1 / np.where(self.held, self.rate, 1 - self.rate)

    def mean(self, held: bool) -> float:
        own = self.held == held
        return float(np.average(self.cost[own], weights=self.weights[own])) if own.any() else math.nan

    @property
    def ratio(self) -> float:
        holdout = self.mean(True)
        return self.mean(False) / holdout if holdout else math.nan

    def bootstrap(self, rng: np.random.Generator, alpha: float) -> Interval:
        """The percentile interval from resampling within arms. It is approximate, and for one look only."""
        draws = min(max(20_000_000 // len(self.cost), 199), 1999)
        means = []
        for own in (~self.held, self.held):
            pairs = self.weights[own] * (self.cost[own] + 1j)
            sums = np.array([pairs[rng.integers(len(pairs), size=len(pairs))].sum() for _ in range(draws)])
            means.append(sums.real / sums.imag)
        ratios = np.sort(np.divide(means[0], means[1], out=np.full(draws, np.inf), where=means[1] > 0))
        tail = max(int(alpha / 2 * (draws + 1)), 1)
        return Interval(self.ratio, float(ratios[tail - 1]), float(ratios[-tail]))


class Sequence(Protocol):
    """A confidence sequence for the ratio of mean capped costs. A ratio once excluded stays excluded."""

    def __init__(self, history: History, alpha: float) -> None: ...

    def below(self, ratio: float) -> Flags:
        """After each session, whether the true ratio has been shown to be below this one."""

    def above(self, ratio: float) -> Flags: ...

    def ends(self) -> tuple[float, float]:
        """After the last session: 0 and infinity where unbounded. They cross if no one ratio fits."""

    def latest_ends(self) -> tuple[float, float]:
        """As `ends`, from the last look alone: it keeps no earlier exclusion, and so is no narrower."""

    @staticmethod
    def needed(ratio: float, mean: float, sd: float, rate: float, cap: float, alpha: float) -> float:
        """About how many sessions it takes to tell `ratio` from 1, given the holdout's mean and sd."""


HORIZONS = np.geomspace(1, 1e8, 2000)
"""The numbers of sessions at which a forecast is tried."""


def earlier(values: Floats, groups: Codes | None = None) -> Floats:
    """For each value, the sum of those before it, or of those before it in its group."""
    if groups is None:
        return np.concatenate([[0.0], np.cumsum(values)])[:-1]
    order = np.argsort(groups, kind="stable")
    running, ordered = earlier(values[order]), groups[order]
    sums = np.empty(len(values))
    sums[order] = running - running[np.searchsorted(ordered, ordered)]
    return sums


def project_level(cost: Floats, project: Codes, prior: float = 2.0) -> Floats:
    """The mean of each project's earlier sessions over that of all earlier ones, shrunk towards 1."""
    overall = earlier(cost) / np.maximum(np.arange(len(cost)), 1)
    sums = np.divide(earlier(cost, project), overall, out=np.zeros(len(cost)), where=overall > 0)
    return (sums + prior) / (earlier(np.ones(len(cost)), project) + prior)
