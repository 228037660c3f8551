import numpy as np
import pandas as pd
import pytest

from tarebench.core.errors import InputError
from tarebench.planning.pilot import measure
from tarebench.stats.simulate import World, draw


def rows(world, tasks, repeats):
    trials = draw(world, tasks, repeats, np.random.default_rng(0))
    block = {"task": trials.task, "repeat": np.arange(tasks * repeats) // tasks}
    return pd.concat(
        pd.DataFrame(block | {"arm": arm, "solved": trials.solved[:, side], "cost_usd": trials.cost[:, side]})
        for side, arm in enumerate(["cut", "plain"])
    )


def test_a_pilots_saving_is_not_mistaken_for_noise():
    noise = {"solve_rate": 0.6, "task_share": 0.5, "task_sd": 0.6, "interaction_sd": 0.3, "run_sd": 0.4}
    pilot = measure(rows(World(ratio=0.3, **noise), 2000, 3))
    assert pilot.noise == pytest.approx(noise, abs=0.04)
    assert pilot.trial_usd == pytest.approx({"cut": 0.3, "plain": 1}, rel=0.05)


def test_a_pilot_that_solved_everything_does_not_promise_that_nothing_fails():
    noise = measure(rows(World(solve_rate=1), 5, 1)).noise
    assert 2 * noise["solve_rate"] * (1 - noise["solve_rate"]) * (1 - noise["task_share"]) > 0.05


def test_what_the_rows_cannot_show_is_left_out():
    table = rows(World(), 20, 1)
    assert set(measure(table[table.arm == "plain"]).noise) == {"solve_rate", "task_sd"}
    unpriced = measure(table.assign(cost_usd=np.nan))
    assert (unpriced.trial_usd, set(unpriced.noise)) == ({}, {"solve_rate", "task_share"})
    for ungraded in (table.assign(solved=np.nan), table[:0]):
        with pytest.raises(InputError, match="nothing to plan from"):
            measure(ungraded)
