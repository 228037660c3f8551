"""Whether the arms' ratio is the same early and late, by a scan over the places where it could have changed.

The scan rests on a normal approximation. It is only ever used to withdraw a verdict, never to give one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tarebench.stats.cuped import MIN_ARM
from tarebench.stats.history import History
from tarebench.stats.interval import Floats

THRESHOLD = 3.6
"""In standard errors. It allows for the many places tried, and for repeated looks."""
_DAMPING = 0.2
"""Costs are also scanned at this power, where a few dear sessions cannot hide a change."""
_NEAR_AN_END = np.geomspace(0.002, 0.1, 12)
_PLACES = np.concatenate([_NEAR_AN_END, np.linspace(0.15, 0.85, 15), 1 - _NEAR_AN_END])


class Stretches(NamedTuple):
    """For each run of consecutive sessions: NaN where an arm has too few, or cost nothing."""

    log_ratio: Floats
    variance: Floats


def stretches(history: History, starts: np.ndarray, stops: np.ndarray) -> Stretches:
    """A stretch's spread counts as at least its arm's overall, which a short one tends to understate."""
    starts, stops = np.append(starts, 0), np.append(stops, len(history.cost))
    logs, variances, y = [], [], history.cost
    for own in (~history.held, history.held):
        w = history.weights * own
        running = np.cumsum(np.pad([own, w, w * y, w * y**2, w**2], ((0, 0), (1, 0))), axis=1)
        n, weight, total, squares, weight_squares = running[:, stops] - running[:, starts]
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = np.where((n >= MIN_ARM) & (total > 0), total / weight, np.nan)
            spread = squares / weight / mean**2 - 1
            variances.append(np.maximum(spread, max(spread[-1], 1e-6)) * weight_squares / weight**2)
        logs.append(np.log(mean))
    return Stretches((logs[0] - logs[1])[:-1], (variances[0] + variances[1])[:-1])


def change_point(history: History) -> int | None:
    """How many sessions came before the likeliest change of the ratio, if one is shown."""
    n = len(history.cost)
    places = np.unique(np.round(_PLACES * n).astype(int))
    mean = _apart(history, places)
    typical = _apart(replace(history, cost=history.cost**_DAMPING), places)
    # The verdict is about the mean, so a change in the typical session counts only if the mean moved with it.
    apart = np.maximum(np.abs(mean), typical * np.sign(mean))
    return int(places[apart.argmax()]) if apart.max() > THRESHOLD else None


def _apart(history: History, places: np.ndarray) -> Floats:
    """At each place, the log ratio after it less that before it, in standard errors."""
    before = stretches(history, np.zeros_like(places), places)
    after = stretches(history, places, np.full_like(places, len(history.cost)))
    return np.nan_to_num((after.log_ratio - before.log_ratio) / np.sqrt(before.variance + after.variance))
