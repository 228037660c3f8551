"""The one claim: mean capped cost per session, treated over holdout."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from tarebench.core.estimate import Estimate
from tarebench.holdout.analysis.summary import Need, Settings
from tarebench.stats.bernstein import Bernstein
from tarebench.stats.betting import Betting
from tarebench.stats.cuped import MIN_ARM
from tarebench.stats.history import History, Sequence
from tarebench.stats.interval import Interval

METHODS: dict[str, type[Sequence]] = {"betting": Betting, "bernstein": Bernstein}
UNKNOWN = Interval(math.nan, math.nan, math.nan)
_PLANNED = (0.8, 0.9)
_ENOUGH_TO_PLAN = 10


def finite(value: float) -> float | None:
    return float(f"{value:.7g}") if math.isfinite(value) else None


def estimate(found: Interval, method: str) -> Estimate:
    """A ratio. A lower end of 0 says nothing, so it counts as unbounded."""
    value, low, high = map(finite, found)
    return Estimate(value=value, low=low or None, high=high, method=method)


def history(frame: pd.DataFrame, cap: float) -> History:
    cost = frame["cost_usd"].to_numpy().clip(max=cap)
    running, unpriced = frame["open"].to_numpy(), frame["unpriced"].to_numpy()
    bound = np.fmin(frame["upper_usd"].to_numpy(), cap).clip(min=cost)
    most = np.where(running, cap, np.where(unpriced, bound, cost))
    project, names = pd.factorize(frame["project"])
    return History(
        cost,
        (frame["arm"] == "holdout").to_numpy(),
        frame["holdout_rate"].to_numpy(),
        cap,
        most if (most > cost).any() else None,
        project if len(names) > 1 else None,
    )


def with_cost(frame: pd.DataFrame) -> pd.DataFrame:
    """For a point estimate, which would otherwise take a cost of which nothing is known for zero."""
    return frame[~frame["unpriced"] | (frame["cost_usd"] > 0)]


def headline(frame: pd.DataFrame, settings: Settings) -> tuple[Estimate, bool]:
    """The estimate, and whether one constant ratio fits the sessions."""
    value = history(with_cost(frame), settings.cap_usd).ratio
    if frame["arm"].nunique() < 2:
        return estimate(UNKNOWN, settings.method), True
    low, high = METHODS[settings.method](history(frame, settings.cap_usd), settings.alpha).ends()
    # What was excluded early stays excluded, so the value can drift outside. Widening is always valid.
    ends = [low, high] if math.isnan(value) else [low, high, value]
    return estimate(Interval(value, min(ends), max(ends)), settings.method), low <= high


def needed(frame: pd.DataFrame, settings: Settings) -> tuple[Need, ...]:
    """For the observed ratio, once each arm has enough to make it mean something, and for round savings."""
    seen = history(with_cost(frame[~frame["open"]]), settings.cap_usd)
    if len(seen.cost) < _ENOUGH_TO_PLAN or not seen.cost.any():
        return ()
    ratios = [(ratio, False) for ratio in _PLANNED]
    if min(seen.held.sum(), (~seen.held).sum()) >= MIN_ARM and seen.ratio > 0:
        ratios.insert(0, (seen.ratio, True))
        seen = replace(seen, cost=np.where(seen.held, seen.cost, seen.cost / seen.ratio))
    world = float(seen.cost.mean()), float(seen.cost.std()), float(seen.rate[-1]), settings.cap_usd

    def need(ratio: float, observed: bool) -> Need:
        total = METHODS[settings.method].needed(ratio, *world, settings.alpha)
        sessions, more = (
            int(float(f"{max(number, 0):.2g}")) if math.isfinite(total) else None
            for number in (total, total - len(frame))
        )
        return Need(ratio=round(ratio, 4), observed=observed, sessions=sessions, more=more)

    return tuple(need(*pair) for pair in ratios)
