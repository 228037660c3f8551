"""The paired difference in cost per trial, by the swaps that `stats.ratio` uses."""

import math

import numpy as np

from tarebench.stats.interval import Floats, Interval

_CELLS = 2_000_000
"""How many entries of a matrix of swaps are held at once."""


def randomisation(
    gaps: Floats, trials: Floats, rng: np.random.Generator, alpha: float = 0.05, draws: int = 9999
) -> Interval:
    """The differences per trial that a test, swapping the arms within tasks, does not reject.

    `gaps` has each task's cost in the arm less that in the control, summed over its `trials`. A swap gives
    a sum at least as large as the one seen just when the candidate is at least the mean gap of the tasks
    that it moves. So the ends are order statistics of those means (Hartigan, 1969), and need no search.
    """
    tasks, terms = len(gaps), np.column_stack([gaps, trials])
    if tasks <= math.log2(draws + 1):
        moved = ((np.arange(2**tasks)[:, None] >> np.arange(tasks)) & 1) @ terms
    else:
        step = max(1, _CELLS // tasks)
        sizes = (min(step, draws - start) for start in range(0, draws, step))
        coins = (rng.integers(2, size=(rows, tasks), dtype=bool) for rows in sizes)
        moved = np.concatenate([np.zeros((1, 2)), *(chunk @ terms for chunk in coins)])
    some = moved[moved[:, 1] > 0]
    means = np.sort(some[:, 0] / some[:, 1])
    # A swap that moves no task ties with what was seen, whatever the candidate.
    rank = math.floor(alpha / 2 * len(moved)) - (len(moved) - len(some))
    value = float(gaps.sum() / trials.sum())
    if rank < 0:
        return Interval(value, -math.inf, math.inf)
    return Interval(value, float(means[rank]), float(means[-1 - rank]))
