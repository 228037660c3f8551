import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarebench.stats.ratio import bootstrap, randomisation
from tarebench.stats.simulate import World, draw


def interval(totals, **settings):
    return randomisation(np.array(totals, dtype=float), np.random.default_rng(0), **settings)


def sample(tasks, seed=0, **world):
    return draw(World(**world), tasks, 3, np.random.default_rng(seed)).totals()


def longhand_p(totals, candidate):
    """The test as it is defined, one swap at a time."""
    scaled = totals / [candidate, 1, 1, 1]
    statistics = []
    for swapped in itertools.product([False, True], repeat=len(totals)):
        rows = np.where(np.array(swapped)[:, None], scaled[:, [2, 3, 0, 1]], scaled)
        signs, sums = np.array([1, -1, -1, 1]), rows.sum(axis=0)
        statistics.append(abs(np.log(sums) @ signs) / np.linalg.norm(rows / sums @ signs))
    return np.mean(np.array(statistics) >= statistics[0] - 1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_ends_are_where_the_longhand_test_starts_to_reject(seed):
    totals = sample(8, seed, ratio=0.7)
    _, low, high = interval(totals)
    assert longhand_p(totals, low * 1.001) > 0.05 >= longhand_p(totals, low * 0.999)
    assert longhand_p(totals, high * 0.999) > 0.05 >= longhand_p(totals, high * 1.001)


def test_too_few_tasks_for_the_level_bound_nothing():
    assert interval(sample(5, ratio=0.01))[1:] == (0, math.inf)
    assert interval(sample(6, ratio=0.01)).high < 1
    assert interval(sample(6, ratio=0.01), alpha=0.025)[1:] == (0, math.inf)


@pytest.mark.parametrize("tasks", [6, 9, 40, 300])
def test_rounding_does_not_tell_identical_arms_apart(tasks):
    _, low, high = interval(sample(tasks)[:, [0, 1, 0, 1]])
    assert 0.999 < low < 1 < high < 1.001


def test_the_unit_of_cost_and_the_choice_of_control_change_nothing():
    totals = sample(30)
    value, low, high = interval(totals)
    assert interval(totals * [1e-9, 1, 1e-9, 1]) == pytest.approx((value, low, high), rel=1e-4)
    assert interval(totals[:, [2, 3, 0, 1]]) == pytest.approx((1 / value, 1 / high, 1 / low), rel=1e-4)


def test_an_arm_that_solves_nothing_is_never_cheaper():
    value, low, high = interval(sample(40) * [0.5, 0, 1, 1])
    assert value == high == math.inf
    assert low > 1


COST, SOLVES = st.sampled_from([0, 1e-6, 0.5, 1, 3, 1e6]), st.integers(0, 3)


@given(st.lists(st.tuples(COST, SOLVES, COST, SOLVES), min_size=1, max_size=12))
@pytest.mark.filterwarnings("error")
def test_degenerate_totals_give_an_ordered_interval(totals):
    value, low, high = interval(totals, draws=255)
    assert 0 <= low <= high
    assert math.isnan(value) or low <= value <= high
    _, low, high = bootstrap(np.array(totals, dtype=float), np.random.default_rng(0), draws=50)
    assert 0 <= low <= high
