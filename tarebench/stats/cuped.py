"""The arms' ratio of a mean, or of a quotient of means, pooled over strata and adjusted by CUPED."""

import math

import numpy as np

from tarebench.stats.history import Codes, Flags
from tarebench.stats.interval import Floats
from tarebench.stats.mixture import LogRatio

MIN_ARM = 20
"""With fewer sessions in an arm, a normal approximation means little."""
_MIN_STRATUM = 5
"""Strata that expect fewer sessions than this in an arm are merged."""


def contrast(
    top: Floats,
    held: Flags,
    rate: Floats,
    *,
    bottom: Floats | None = None,
    stratum: Codes | None = None,
    covariate: Floats | None = None,
) -> LogRatio | None:
    """Treated over holdout of mean(top) / mean(bottom), with its variance by the delta method.

    The covariate must not depend on the session's own arm. None if there is too little to go on.
    """
    codes = np.zeros(len(top), np.intp) if stratum is None else stratum + 1
    information = rate * (1 - rate)
    codes = np.where(np.bincount(codes, information)[codes] < _MIN_STRATUM, 0, codes)
    cell = 2 * codes + held
    sizes = np.bincount(cell, minlength=2 * codes.max(initial=0) + 2)
    kept = (sizes[cell] > 1) & (sizes[cell ^ 1] > 1)
    if min((kept & held).sum(), (kept & ~held).sum()) < MIN_ARM:
        return None

    # The arms' means are pooled, and not each stratum's log ratio, whose small-sample bias would add up.
    within = 1 / np.where(held, rate, 1 - rate)
    within /= np.bincount(cell, within)[cell]
    weight = within * np.bincount(codes, information)[codes] * kept
    weight *= 2 / weight.sum()
    sign = np.where(held, -1.0, 1.0)

    def centred(values: Floats) -> Floats:
        return values - np.bincount(cell, within * values)[cell]

    value, influence = 0.0, np.zeros(len(top))
    for side, values in ((1, top), (-1, np.ones(len(top)) if bottom is None else bottom)):
        means = np.bincount(held, weight * values)
        if means.min() <= 0:
            return None
        value += side * math.log(means[0] / means[1])
        influence += side * centred(values) / np.where(held, means[1], means[0])
    if covariate is not None and (x := centred(covariate) * kept) @ x > 1e-9:
        slope = float(influence @ x / (x @ x))
        value -= slope * float(sign * weight @ covariate)
        influence -= slope * x
    return LogRatio(value, float((weight * influence) ** 2 @ (sizes / np.maximum(sizes - 1, 1))[cell]))
