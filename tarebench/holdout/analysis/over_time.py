"""The effect in consecutive periods of the current era, and on each side of a change."""

import math
from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tarebench.holdout.analysis.headline import estimate, history
from tarebench.holdout.analysis.summary import Period, Settings
from tarebench.stats.change import change_point, stretches
from tarebench.stats.cuped import MIN_ARM
from tarebench.stats.interval import Interval

MOST_PERIODS = 6


def periods(frame: pd.DataFrame, settings: Settings) -> tuple[Period, ...]:
    """Of equal length, and as many as leave the smaller arm enough in each. One alone is not listed."""
    held = frame["held"][frame["settled"]]
    number = min(int(min(held.sum(), (~held).sum())) // (2 * MIN_ARM), MOST_PERIODS)
    edges = np.linspace(0, len(frame), number + 1).astype(int)
    return tuple(_periods(frame, edges, settings)) if number > 1 else ()


def around_change(frame: pd.DataFrame, settings: Settings) -> tuple[Period, ...]:
    """The sessions before the likeliest change and those after it, if a change is shown."""
    settled = np.flatnonzero(frame["settled"])
    before = change_point(history(frame.iloc[settled], settings.cap_usd))
    return (
        () if before is None else tuple(_periods(frame, np.array([0, settled[before], len(frame)]), settings))
    )


def _periods(frame: pd.DataFrame, edges: np.ndarray, settings: Settings) -> Iterator[Period]:
    settled = np.flatnonzero(frame["settled"])
    within = np.searchsorted(settled, edges)
    found = stretches(history(frame.iloc[settled], settings.cap_usd), within[:-1], within[1:])
    for start, stop, log, variance in zip(edges[:-1], edges[1:], *found, strict=True):
        half = float(ndtri(1 - settings.alpha / 2)) * math.sqrt(variance)
        yield Period(
            first=start + 1,
            last=stop,
            started_at=started(frame.iloc[start:stop]),
            ratio=estimate(Interval(*np.exp([log, log - half, log + half])), "normal, for one look"),
        )


def started(frame: pd.DataFrame) -> datetime | None:
    start = frame["started_at"].min()
    return None if pd.isna(start) else start.floor("s").to_pydatetime()
