"""The change in cost per trial, on which a trade-off's break-even rests."""

import math

import numpy as np

from tarebench.analysis.as_billed import Views
from tarebench.analysis.contrast import Mask, Paired
from tarebench.analysis.summary import estimate
from tarebench.analysis.table import Blocks
from tarebench.core.design import Pair
from tarebench.core.estimate import Estimate
from tarebench.stats import difference
from tarebench.stats.interval import Floats, Interval


def cost_change(blocks: Blocks, views: Views, pair: Pair, alpha: float, seed: int) -> Estimate | None:
    """The graded trials' value, in an interval that covers every view's. None if no cost is known."""
    analyses = [Paired(each, pair, seed) for each in (blocks, *views) if each]
    if not all(paired.priced.any() for paired in analyses):
        return None
    found = [interval for paired in analyses for interval in _intervals(paired, alpha)]
    widest = Interval(found[0].value, min(each.low for each in found), max(each.high for each in found))
    return estimate(widest, "randomisation test, inverted; the widest ends of all analyses")


def _intervals(paired: Paired, alpha: float) -> list[Interval]:
    """For the blocks of known cost, and then with the other costs at each extreme."""

    def interval(gaps: Floats, keep: Mask) -> Interval:
        sums, trials = (paired.by_task(np.where(keep, each, 0.0))[paired.has(keep)] for each in (gaps, 1.0))
        draws = min(200_000, max(3999, math.ceil(40 / alpha)))
        return difference.randomisation(sums, trials, np.random.default_rng(paired.seed), alpha, draws)

    gaps, every = paired.costs[0] - paired.costs[1], np.ones_like(paired.priced)
    (least, most), (control_least, control_most) = paired._bounds(paired.arm), paired._bounds(paired.control)
    extremes = [each for each in (least - control_most, most - control_least) if (each != gaps).any()]
    return [interval(gaps, paired.priced), *(interval(each, every) for each in extremes)]
