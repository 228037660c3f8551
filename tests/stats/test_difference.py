import itertools
import math

import numpy as np
import pytest

from tarebench.stats.difference import randomisation


@pytest.mark.parametrize("seed", range(3))
def test_the_ends_are_where_a_test_of_every_swap_starts_to_reject(seed):
    rng = np.random.default_rng(seed)
    trials = rng.integers(1, 4, 9).astype(float)
    gaps = rng.normal(trials, 1)
    signs = np.array(list(itertools.product((1, -1), repeat=9)))

    def rejects(candidate):
        sums = signs @ (gaps - candidate * trials)
        return min((sums >= sums[0]).mean(), (sums <= sums[0]).mean()) <= 0.025

    _, low, high = randomisation(gaps, trials, rng)
    assert [rejects(each) for each in (low - 1e-6, low + 1e-6, high - 1e-6, high + 1e-6)] == [1, 0, 0, 1]


def test_five_tasks_bound_nothing():
    assert randomisation(np.ones(5), np.ones(5), np.random.default_rng(0)) == (1, -math.inf, math.inf)


def test_it_covers_a_saving_on_skewed_costs():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        size = rng.lognormal(-0.125, 0.5, 60)
        arm, control = size * rng.lognormal(-0.125, 0.5, (2, 60))
        _, low, high = randomisation(0.6 * arm - control, np.ones(60), rng, draws=999)
        covered += low <= -0.4 <= high
    assert 0.92 <= covered / 400 <= 0.98
