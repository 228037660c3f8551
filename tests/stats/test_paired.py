import numpy as np
import pytest

from tarebench.stats.paired import cases_to_clear, chance_to_clear, mean_change


def passes(cases, lost, gained):
    draws = np.random.default_rng(0).choice([-1.0, 0, 1], (4000, cases), p=[lost, 1 - lost - gained, gained])
    return np.mean([mean_change(draw).low >= -0.05 for draw in draws])


@pytest.mark.parametrize(
    ("cases", "one_way", "both_ways"), [(20, 0.36, 0.18), (60, 0.19, 0.05), (360, 0.05, 0.03)]
)
def test_a_loss_of_the_whole_margin_passes_as_often_as_the_manual_says(cases, one_way, both_ways):
    assert [passes(cases, 0.05, 0), passes(cases, 0.08, 0.03)] == pytest.approx(
        [one_way, both_ways], abs=0.005
    )


def test_the_planned_size_passes_as_often_as_planned():
    cases = cases_to_clear(0.05, 0.33, 0.8)
    assert chance_to_clear(0.05, 0.33, cases) >= 0.8 > chance_to_clear(0.05, 0.33, cases - 1)
    assert passes(cases, 0.33**2 / 2, 0.33**2 / 2) == pytest.approx(0.8, abs=0.03)
