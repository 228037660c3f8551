"""Cost per solved task, as a ratio of an arm to its control.

`totals` has a row per task and four columns, each summed over the task's repeats: the arm's cost,
the arm's solves, the control's cost and the control's solves. Costs are finite and not negative.
For a claim about these very tasks, `randomisation` takes the rows of `block_totals` in their place.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from tarebench.stats.interval import MIN_TASKS, Floats, Interval, edge

_CELLS = 2_000_000
"""How many entries of a resampling matrix are held at once."""
_MOST_ROWS = 1000
"""More blocks than this are swapped in as many groups."""
_FARTHEST = 20.0
"""A log ratio this far from the estimate stands for an unbounded end."""


def ratio(sums: Floats) -> Floats:
    """The ratio from four sums along the last axis: infinite, zero or NaN where one of them is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(sums[..., 0] * sums[..., 3] / (sums[..., 1] * sums[..., 2]))


def leave_one_out(totals: Floats) -> Floats:
    """The ratio without each task in turn."""
    return ratio(totals.sum(axis=0) - totals)


def block_totals(blocks: Floats) -> Floats:
    """From a row per block, the rows that are swapped: the blocks, or groups of them if they are many.

    Blocks were randomised one by one, so swapping whole groups is as valid, and it bounds the work.
    """
    if len(blocks) <= _MOST_ROWS:
        return blocks
    # At random, since a group of one task's repeats would count that task's own effect as noise.
    groups = np.random.default_rng(0).permutation(len(blocks)) % _MOST_ROWS
    return np.column_stack([np.bincount(groups, column) for column in blocks.T]).astype(float)


def bootstrap(totals: Floats, rng: np.random.Generator, alpha: float = 0.05, draws: int = 2000) -> Interval:
    """The percentile bootstrap over tasks. A cross-check only: it is too narrow when tasks are few."""
    tasks = len(totals)
    sums = [
        np.stack([column[picks].sum(axis=1) for column in totals.T], axis=1)
        for picks in (rng.integers(tasks, size=(rows, tasks)) for rows in _chunks(draws, tasks))
    ]
    ratios = ratio(np.concatenate(sums))
    ratios = ratios[~np.isnan(ratios)]
    if not len(ratios):
        return Interval(math.nan, 0.0, math.inf)
    low, high = np.quantile(ratios, [alpha / 2, 1 - alpha / 2], method="inverted_cdf")
    return Interval(float(ratio(totals.sum(axis=0))), float(low), float(high))


def product(totals: Floats, powers: Floats, alpha: float = 0.05) -> Interval:
    """The product of each column's sum raised to its power, with a jackknife interval over tasks."""
    tasks, sums = len(totals), totals.sum(axis=0)
    if not sums.all():
        return Interval(math.nan, 0.0, math.inf)
    value = math.exp(np.log(sums) @ powers)
    if tasks < MIN_TASKS or (sums - totals <= 0).any():
        return Interval(value, 0.0, math.inf)
    half = -float(stdtrit(tasks - 1, alpha / 2)) * math.sqrt(
        (tasks - 1) * (np.log(sums - totals) @ powers).var()
    )
    return Interval(value, value * math.exp(-half), value * math.exp(half))


def randomisation(
    totals: Floats, rng: np.random.Generator, alpha: float = 0.05, draws: int = 9999
) -> Interval:
    """The ratios that a studentised test, swapping the arms within rows, does not reject.

    Every swap is tried if there are no more than `draws`. The interval is exact when the arms differ
    only by a factor on cost, and holds as tasks grow when their solve rates differ too. Where rows are
    blocks and the effect differs by task, those differences count as noise, so it errs on the wide side.
    """
    cost, solves, control_cost, control_solves = totals.sum(axis=0)
    value = float(ratio(totals.sum(axis=0)))
    if not (cost and control_cost and solves + control_solves):
        return Interval(value, 0.0, math.inf)
    # Costs are scaled so that a candidate of 0 is the estimate, whatever the size of the dollars.
    floors = max(solves, 0.5), max(control_solves, 0.5)
    swaps = _Swaps(totals * [floors[0] / cost, 1, floors[1] / control_cost, 1], rng, draws)
    centre = float(cost / floors[0] * floors[1] / control_cost)

    def reach(side: int) -> float:
        def rejects(distance: float) -> bool:
            statistics = -side * swaps.statistics(side * distance)
            observed = statistics[0] - 1e-9 * abs(statistics[0])
            return int((statistics >= observed).sum()) <= alpha / 2 * len(statistics)

        kept, tried = 0.0, 0.125
        while not rejects(tried):
            if tried > _FARTHEST:
                return math.inf
            kept, tried = tried, tried * 2
        return edge(rejects, kept, tried, tolerance=1e-5)

    low = centre * math.exp(-reach(-1)) if control_solves else 0.0
    return Interval(value, low, centre * math.exp(reach(1)) if solves else math.inf)


class _Swaps:
    """The sums and cross products of the tasks that each swap moves. The first swap moves none.

    They do not depend on the candidate ratio, so a candidate costs one pass over swaps, not over tasks.
    """

    def __init__(self, totals: Floats, rng: np.random.Generator, draws: int) -> None:
        tasks = len(totals)
        terms = np.hstack([totals, (totals[:, :, None] * totals[:, None, :]).reshape(tasks, 16)])
        if tasks <= math.log2(draws + 1):
            moved = ((np.arange(2**tasks)[:, None] >> np.arange(tasks)) & 1) @ terms
        else:
            coins = (rng.integers(2, size=(rows, tasks), dtype=bool) for rows in _chunks(draws, tasks))
            moved = np.concatenate([np.zeros((1, 20)), *(chunk @ terms for chunk in coins)])
        self._moved = np.ascontiguousarray(moved.T)
        self._stayed = terms.sum(axis=0)[:, None] - self._moved

    def statistics(self, candidate: float) -> Floats:
        """The log ratio over its delta-method error, once the arm's costs are divided by e^candidate."""
        scale = np.array([math.exp(-candidate), 1, 1, 1])[:, None]
        mirror = [2, 3, 0, 1]
        sums = self._stayed[:4] * scale + (self._moved[:4] * scale)[mirror]
        # An arm with no solve counts as half a solve, known as poorly as a single one.
        unsolved = (sums[1::2] < 0.5).sum(axis=0)
        sums = np.maximum(sums, np.array([1e-100, 0.5, 1e-100, 0.5])[:, None])
        slopes = np.array([1, -1, -1, 1])[:, None] / sums
        variance = unsolved + sum(
            np.einsum("ik,ijk,jk->k", weights, part[4:].reshape(4, 4, -1), weights)
            for part, weights in ((self._stayed, slopes * scale), (self._moved, slopes[mirror] * scale))
        )
        # The floor keeps rounding from ordering the swaps when the arms are exactly proportional.
        return np.asarray(np.log(ratio(sums.T)) / np.sqrt(np.maximum(variance, 1e-12)))


def _chunks(draws: int, tasks: int) -> Iterator[int]:
    step = max(1, _CELLS // tasks)
    return (min(step, draws - start) for start in range(0, draws, step))
