"""Forecasts against experiments that are judged in full."""

from dataclasses import replace

import numpy as np
import pytest

from tarebench.stats.power import Forecast, Layout, needed, rejects_equal, shares
from tarebench.stats.rates import solve_rate_change
from tarebench.stats.ratio import randomisation
from tarebench.stats.simulate import World, analyse, analyse_with_looks, draw


def test_the_fast_cost_test_does_not_drift_from_the_real_interval():
    rng = np.random.default_rng(0)
    # With 9 tasks both try every swap, so they must agree experiment by experiment.
    totals = np.array([draw(World(ratio=0.6, change=-0.1), 9, 3, rng).totals() for _ in range(100)])
    real = [not (i := randomisation(each, rng)).low <= 1 <= i.high for each in totals]
    _, fast = rejects_equal(
        shares(totals[..., 0], totals[..., 2]), shares(totals[..., 1], totals[..., 3]), 0.05
    )
    assert 20 < sum(real) < 80
    assert fast.tolist() == real


@pytest.mark.slow
def test_predicted_power_is_within_five_points_of_the_simulated():
    world, rng = World(ratio=0.75), np.random.default_rng(0)
    results = [analyse(draw(world, 24, 3, rng), rng, 0.05, 0.15, 199) for _ in range(800)]
    predicted = Forecast(world, Layout(24, 3, margin=0.15)).chances()
    assert predicted.cheaper == pytest.approx(np.mean([r.cost == "cheaper" for r in results]), abs=0.05)
    assert predicted.saves == pytest.approx(np.mean([r.saves for r in results]), abs=0.05)


@pytest.mark.slow
def test_a_large_design_is_not_given_the_power_of_the_few_tasks_drawn():
    world, rng = World(change=-0.01), np.random.default_rng(0)
    shown = [solve_rate_change(*draw(world, 1200, 1, rng).discordance()).low > -0.045 for _ in range(1500)]
    predicted = Forecast(world, Layout(1200, margin=0.045)).chances()
    assert predicted.non_inferior == pytest.approx(np.mean(shown), abs=0.05)


@pytest.mark.slow
def test_a_look_stops_as_many_forecast_runs_as_real_ones():
    world, rng = World(ratio=0.5), np.random.default_rng(0)
    ran = [
        analyse_with_looks(draw(world, 30, 2, rng), rng, [0.5], margin=0.4).blocks / 60 for _ in range(120)
    ]
    predicted = Forecast(world, Layout(30, 2, margin=0.4, looks=(0.5,)), 1).chances()
    assert 0.6 < np.mean(ran) < 0.9
    assert predicted.share_run == pytest.approx(np.mean(ran), abs=0.05)


@pytest.mark.slow
def test_what_is_said_to_be_needed_or_smallest_has_the_power_asked_for():
    world, layout = World(ratio=0.7), Layout(30, margin=0.15, fixed_tasks=True)
    tasks, repeats = (needed(world, layout, 0.8, vary, False) for vary in ("tasks", "repeats"))
    assert Forecast(world, replace(layout, tasks=tasks)).chances().saves == pytest.approx(0.8, abs=0.04)
    fewer, enough = (Forecast(world, replace(layout, repeats=r), 1) for r in (repeats - 1, repeats))
    assert fewer.chances().saves < 0.8 <= enough.chances().saves
    saving, margin = enough.smallest_saving(0.9), enough.smallest_margin(0.9)
    again = Forecast(World(ratio=1 - saving), replace(layout, repeats=repeats, margin=margin)).chances()
    assert again[:2] == pytest.approx((0.9, 0.9), abs=0.03)
