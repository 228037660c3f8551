"""The change in cost per trial, on which a trade-off's break-even rests."""

import math

import numpy as np

from tarebench.analysis.as_billed import Views
from tarebench.analysis.contrast import Mask, Paired
from tarebench.analysis.summary import Contrast, estimate
from tarebench.analysis.table import Blocks
from tarebench.core.design import Pair
from tarebench.core.estimate import Estimate
from tarebench.stats import difference, forks
from tarebench.stats.interval import Floats, Interval


def cost_change(blocks: Blocks, views: Views, contrast: Contrast, seed: int) -> Estimate | None:
    """The graded trials' value, in an interval that covers every view's. None if no cost is known."""
    pair = Pair(arm=contrast.arm, control=contrast.control)
    analyses = [Paired(each, pair, seed) for each in (blocks, *views) if each]
    if not all(paired.priced.any() for paired in analyses):
        return None
    found = [interval for paired in analyses for interval in _intervals(paired, contrast)]
    widest = Interval(found[0].value, min(each.low for each in found), max(each.high for each in found))
    return estimate(widest, "randomisation test, inverted; the widest ends of all analyses")


def _intervals(paired: Paired, contrast: Contrast) -> list[Interval]:
    """For the blocks of known cost, and then with the other costs at each extreme."""
    scope = contrast.cost_scope or "tasks_like_these"

    def interval(gaps: Floats, keep: Mask) -> Interval:
        # The rows that the cost ratio swaps, with the gap and a count in the places of the two costs.
        totals = paired.totals(keep, (gaps, np.ones(len(gaps))), scope)
        rng, draws = np.random.default_rng(paired.seed), max(3999, math.ceil(40 / contrast.alpha))
        found = difference.randomisation(totals[:, 0], totals[:, 2], rng, contrast.alpha, min(200_000, draws))
        return forks.difference(found, paired.forks(scope))

    gaps, every = paired.costs[0] - paired.costs[1], np.ones_like(paired.priced)
    (least, most), (control_least, control_most) = paired.bounds(paired.arm), paired.bounds(paired.control)
    extremes = [each for each in (least - control_most, most - control_least) if (each != gaps).any()]
    return [interval(gaps, paired.priced), *(interval(each, every) for each in extremes)]
