"""For a holdout with no verdict yet: why its interval is wide, and how long the wait may be."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tarebench.core.estimate import Estimate
from tarebench.holdout.analysis.headline import forecaster, headline, history, rounded, with_cost
from tarebench.holdout.analysis.secondary import side
from tarebench.holdout.analysis.summary import Need, Settings, Wait, WideBecause
from tarebench.holdout.cap import ENDED, cap_for
from tarebench.stats.change import stretches

PACE_DAYS = 28
_ERRORS = 1.28
"""The true ratio is taken to lie within this many standard errors of the observed one."""
_LUCK = 2
"""Even at a known ratio, a verdict commonly comes this many times sooner or later than forecast."""
_NARROWER = 0.7


def better_cap(frame: pd.DataFrame, settings: Settings) -> float | None:
    """The cap that a new store would choose for such sessions, if that is at most half of this one."""
    costs = frame["cost_usd"][frame["settled"] & (frame["cost_usd"] > 0)]
    cap = cap_for(costs.tolist()) if len(costs) >= ENDED else math.inf
    return cap if cap <= settings.cap_usd / 2 else None


def wide_because(frame: pd.DataFrame, settings: Settings, ratio: Estimate) -> Iterator[WideBecause]:
    """Each thing without which there would be a verdict, or an interval that is much narrower."""

    def helps(other: pd.DataFrame, cap: float = settings.cap_usd) -> bool:
        found, _ = headline(other, settings.model_copy(update={"cap_usd": cap}))
        return bool(side(found)) or _width(found) < _NARROWER * _width(ratio)

    if (cap := better_cap(frame, settings)) and helps(frame, cap):
        yield "cap"
    flags: tuple[WideBecause, ...] = ("open", "unpriced")
    yield from (flag for flag in flags if frame[flag].any() and helps(frame[~frame[flag]]))


def _width(ratio: Estimate) -> float:
    return math.inf if ratio.high is None else ratio.high - (ratio.low or 0)


def pace(frame: pd.DataFrame) -> float | None:
    """Sessions a day over the last four weeks of them. Less than a day of sessions shows no pace."""
    times = frame["started_at"].dropna()
    if times.empty:
        return None
    ago = (times.max() - times) / pd.Timedelta(days=1)
    days = min(float(ago.max()), PACE_DAYS)
    return float(f"{(ago < days).sum() / days:.3g}") if days >= 1 else None


def wait(frame: pd.DataFrame, settings: Settings, need: Need) -> Wait:
    far = near = need.ratio
    if need.observed:
        seen = history(with_cost(frame[~frame["open"]]), settings.cap_usd)
        [variance] = stretches(seen, np.array([0]), np.array([len(seen.cost)])).variance
        step = math.exp(math.copysign(_ERRORS * math.sqrt(variance), need.ratio - 1))
        far, near = need.ratio * step, need.ratio / step
    forecast, per_day = forecaster(frame, settings), pace(frame)
    assert forecast  # There is a `need`.
    fewest = rounded(forecast.sessions(far) / _LUCK - len(frame))
    most = None
    if (near - 1) * (need.ratio - 1) > 0:
        # A verdict that is overdue is not therefore at hand.
        most = rounded(max(forecast.sessions(near), len(frame)) * _LUCK - len(frame))

    def days(sessions: int | None) -> int | None:
        return None if sessions is None or not per_day else math.ceil(sessions / per_day)

    return Wait(
        fewest_sessions=fewest,
        most_sessions=most,
        sessions_per_day=per_day,
        days=days(need.more),
        fewest_days=days(fewest),
        most_days=days(most),
    )
