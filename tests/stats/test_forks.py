"""Cost intervals for coupled arms, and the simulation that calibrates them."""

import json
import math

import numpy as np
import pytest

from tarebench.stats import forks
from tarebench.stats.interval import Interval
from tarebench.stats.ratio import randomisation
from tarebench.stats.simulate_coupled import CoupledWorld, draw, judge


@pytest.mark.parametrize("found", [Interval(0.9, 0.8, 0.95), Interval(1.1, 1.05, 1.2)])
def test_only_the_end_away_from_no_effect_moves(found):
    given = forks.ratio(found, 64)
    far, near = (1, 2) if found.value < 1 else (2, 1)
    assert given[near] == pytest.approx(found[near])
    assert given[far] / found.value == pytest.approx((found[far] / found.value) ** 1.5)
    assert forks.ratio(found, None) == found
    assert forks.ratio(found, forks.MIN_FORKS - 1) == (found.value, 0, math.inf)


@pytest.mark.parametrize(
    "found", [Interval(math.nan, 0, math.inf), Interval(math.inf, 2, math.inf), Interval(0, 0, 0.5)]
)
def test_a_ratio_with_nothing_solved_keeps_its_ends(found):
    assert forks.ratio(found, 30)[1:] == pytest.approx(found[1:])


@pytest.mark.parametrize("coupled", [True, False])
def test_simulated_arms_have_the_stated_truth_coupled_or_not(coupled):
    world = CoupledWorld(factor=0.4, lost=0.1, task_sd=0.3)
    drawn = draw(world, 0.5, 1, 100_000, 1, np.random.default_rng(0), coupled=coupled)
    arm, control = (cost.sum() / solved.sum() for cost, solved in zip(drawn.cost, drawn.solved, strict=True))
    assert arm / control == pytest.approx(0.85 / 0.95, rel=0.01) == drawn.truth[0]
    # After half of the forks' cost, at 0.4 times; and 0.3 of the half before them, for warming.
    assert drawn.spend[0] / 100_000 == pytest.approx(1.175 if coupled else 1.85, rel=0.01)


@pytest.mark.slow
def test_the_calibration_judges_as_the_real_interval_does():
    rng = np.random.default_rng(0)
    drawn = draw(CoupledWorld(factor=0.4), 0.3, 100, 80, 1, rng)
    fast, real = judge(drawn, 0.2, 0.05), []
    totals = np.concatenate([drawn.cost[0], drawn.solved[0], drawn.cost[1], drawn.solved[1]], axis=2)
    for rows, forked, truth in zip(totals, drawn.forked, drawn.truth, strict=True):
        _, low, high = forks.ratio(randomisation(rows, rng, 0.2, 399), forked.sum())
        real.append((high < math.inf, high < 1, low <= truth <= high < math.inf))
    given, cheaper, covered = np.array(real).T
    assert (given == fast.given).all() and 20 < cheaper.sum() < covered.sum() < given.sum() < 100
    # Each samples its own swaps.
    assert (cheaper != fast.cheaper).sum() <= 5 and (covered != fast.covered).sum() <= 4


@pytest.mark.slow
def test_the_study_marks_a_cell_that_misses_its_limit(cli):
    names = (
        "no_effect",
        "offset",
        "offset_steady",
        "loss",
        "doubles",
        "these_halves",
        "spend_quarter",
        "spend_quarter_tenth",
    )
    small = [f"study.scenarios.{name}=null" for name in names]
    small += ["study.scenarios.halves.sizes=[[20,1]]", "study.scenarios.spend_all.most_spend=0.1"]
    small += ["study.scenarios.spend_all.sizes=[[50,1]]", "study.scenarios.spend_all.margin=0.3"]
    result = cli("run", "+experiment=coupled_calibration", "study.scale=0.05", *small, "out=out", "--json")
    summary = json.loads(result.out)
    assert summary["missed"] == ["spend_all/100/50x1"]
    few, every = summary["cells"]["halves/5/20x1"], summary["cells"]["halves/100/20x1"]
    assert (few["given"], few["covered"], every["given"]) == (0, None, 1)
    assert few["covered_unguarded"] < 0.7 < 0.9 < every["covered"]
