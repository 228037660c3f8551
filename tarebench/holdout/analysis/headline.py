"""The one claim: mean capped cost per session, treated over holdout."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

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
    sequence = METHODS[settings.method](history(frame, settings.cap_usd), settings.alpha)
    low, high = sequence.ends()
    if low > high:
        return estimate(Interval(value, math.nan, math.nan), settings.method), False
    if value < low or value > high:
        # The sessions as a whole do not bear out what was excluded earlier, so that is given up.
        low, high = sequence.latest_ends()
        # The value ignores projects and the bets do not, so it can still lie outside. Widening is valid.
        low, high = min(low, value), max(high, value)
    return estimate(Interval(value, low, high), settings.method), True


class Forecaster(NamedTuple):
    observed: float | None
    """The ratio so far, once each arm has enough to make it mean something."""
    sessions: Callable[[float], float]
    """About how many sessions in all would tell a true ratio from 1."""


def forecaster(frame: pd.DataFrame, settings: Settings) -> Forecaster | None:
    seen, observed = history(with_cost(frame[~frame["open"]]), settings.cap_usd), None
    if len(seen.cost) < _ENOUGH_TO_PLAN or not seen.cost.any():
        return None
    if min(seen.held.sum(), (~seen.held).sum()) >= MIN_ARM and seen.ratio > 0:
        observed = seen.ratio
        seen = replace(seen, cost=np.where(seen.held, seen.cost, seen.cost / observed))
    world = float(seen.cost.mean()), float(seen.cost.std()), float(seen.rate[-1]), settings.cap_usd
    return Forecaster(observed, lambda ratio: METHODS[settings.method].needed(ratio, *world, settings.alpha))


def rounded(sessions: float) -> int | None:
    """A forecast, to two digits."""
    return int(float(f"{max(sessions, 0):.2g}")) if math.isfinite(sessions) else None


def needed(frame: pd.DataFrame, settings: Settings) -> tuple[Need, ...]:
    """For the observed ratio, and for round savings."""
    if not (forecast := forecaster(frame, settings)):
        return ()

    def need(ratio: float, observed: bool) -> Need:
        total = forecast.sessions(ratio)
        more = rounded(total - len(frame))
        return Need(ratio=round(ratio, 4), observed=observed, sessions=rounded(total), more=more)

    planned = tuple(need(ratio, False) for ratio in _PLANNED)
    return (need(forecast.observed, True), *planned) if forecast.observed else planned
