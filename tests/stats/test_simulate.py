"""Quick, seeded versions of the calibration study's cells."""

import numpy as np
import pytest

from tarebench.stats.rates import solve_rate_change
from tarebench.stats.ratio import bootstrap, ratio
from tarebench.stats.simulate import World, analyse, analyse_with_looks, draw


def at_most(promised, wrong, experiments):
    """Within two standard errors of the promise."""
    rng = np.random.default_rng(0)
    rate = np.mean([wrong(rng) for _ in range(experiments)])
    assert rate <= promised + 2 * np.sqrt(promised * (1 - promised) / experiments)


@pytest.mark.parametrize("concentration", [0, 1])
@pytest.mark.parametrize("change", [-0.2, 0.1])
def test_a_world_holds_the_truth_that_it_states(change, concentration):
    world = World(ratio=0.7, change=change, concentration=concentration, failure_cost=2)
    trials = draw(world, 100_000, 2, np.random.default_rng(0))
    assert ratio(trials.totals().sum(axis=0)) == pytest.approx(0.7, rel=0.02)
    assert trials.solved.mean(axis=0) == pytest.approx([0.8 + change, 0.8], abs=0.005)


@pytest.mark.slow
@pytest.mark.parametrize(("tasks", "repeats"), [(6, 1), (10, 3), (300, 1)])
@pytest.mark.parametrize(
    "world",
    [World(task_sd=2, interaction_sd=0.6, run_sd=1), World(solve_rate=0.15), World(change=-0.3)],
    ids=["heavy tails", "low solve rate", "unequal solve rates"],
)
def test_no_effect_rarely_gets_a_cost_verdict(world, tasks, repeats):
    def wrong(rng):
        return analyse(draw(world, tasks, repeats, rng), rng, draws=199).cost != "inconclusive"

    at_most(0.05, wrong, 400)


def test_the_same_check_catches_the_bootstrap():
    def wrong(rng):
        _, low, high = bootstrap(draw(World(), 6, 3, rng).totals(), rng, draws=400)
        return not low <= 1 <= high

    with pytest.raises(AssertionError):
        at_most(0.05, wrong, 400)


@pytest.mark.slow
def test_looking_twice_does_not_double_false_verdicts():
    def wrong(rng):
        return analyse_with_looks(draw(World(), 20, 2, rng), rng, [0.5], spending=1).cost != "inconclusive"

    at_most(0.05, wrong, 400)


@pytest.mark.slow
@pytest.mark.parametrize(("tasks", "repeats"), [(24, 3), (24, 6), (300, 3)])
@pytest.mark.parametrize(("concentration", "promised"), [(0, 0.025), (0.5, 0.025), (1, 0.03)])
def test_a_loss_at_the_margin_is_rarely_non_inferior_with_repeats(tasks, repeats, concentration, promised):
    world = World(change=-0.05, task_share=0.6, concentration=concentration)
    at_most(
        promised,
        lambda rng: solve_rate_change(*draw(world, tasks, repeats, rng).discordance()).low > -0.05,
        2000,
    )


def test_a_large_saving_is_found_at_the_first_look():
    rng = np.random.default_rng(0)
    world = World(ratio=0.5, solve_rate=0.98)
    results = [
        analyse_with_looks(draw(world, 40, 6, rng), rng, [0.5], margin=0.1, fixed_tasks=True)
        for _ in range(20)
    ]
    assert all(result.saves for result in results)
    assert sum(result.blocks == 120 for result in results) >= 15
