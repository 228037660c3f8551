"""The two scopes of a contrast with repeats: these very tasks, and tasks like these."""

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis.analyse import analyze
from tarebench.analysis.looks import stops
from tarebench.core.design import Design
from tarebench.stats import ratio
from tarebench.stats.power import Forecast, Layout
from tarebench.stats.simulate import World, analyse, draw

NARROW = {"on_these_tasks": True}


def rows(tasks=8, repeats=12):
    """The arm halves the cost of every other task, and adds a tenth to the rest: a ratio of 0.8."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"task": f"t{task}", "repeat": repeat, "arm": arm, "solved": 1.0, "category": "all", "ending": ""}
        | {"cost_usd": cost * rng.lognormal(0, 0.05)}
        for task in range(tasks)
        for repeat in range(repeats)
        for arm, cost in (("plain", 1), ("tool", 1.1 if task % 2 else 0.5))
    )


def summary(table, **design):
    return analyze(table, design=Design(control="plain", margin=0.1, **design))


@pytest.mark.parametrize(
    ("design", "cost", "quality", "readings"),
    [
        ({}, "tasks_like_these", "tasks_like_these", ("inconclusive", "inconclusive")),
        ({"fixed_tasks": True}, "tasks_like_these", "these_tasks", ("inconclusive", "non_inferior")),
        (NARROW, "these_tasks", "these_tasks", ("cheaper", "non_inferior")),
    ],
)
def test_both_scopes_are_given_and_the_main_intervals_are_those_that_decide(design, cost, quality, readings):
    (found,) = summary(rows(), **design).contrasts
    assert (found.cost_scope, found.quality_scope, (found.cost, found.quality)) == (cost, quality, readings)
    assert found.cost_per_solved_ratio == getattr(found, f"on_{cost}").cost_per_solved_ratio
    assert found.solve_rate_change == getattr(found, f"on_{quality}").solve_rate_change
    narrow, wide = found.on_these_tasks, found.on_tasks_like_these
    assert narrow.cost_per_solved_ratio.low < 0.8 < narrow.cost_per_solved_ratio.high < 0.9
    assert wide.cost_per_solved_ratio.high > 1
    assert wide.solve_rate_change.low < -0.3 < -0.1 < narrow.solve_rate_change.low


def test_without_repeats_the_setting_changes_nothing():
    (found,) = summary(rows(20, 1), **NARROW).contrasts
    assert (found,) == summary(rows(20, 1)).contrasts
    assert (found.on_these_tasks, found.on_tasks_like_these, found.cost_scope) == (None, None, None)


@pytest.mark.parametrize(("tasks", "cost"), [(5, "inconclusive"), (6, "cheaper")])
def test_no_number_of_repeats_makes_up_for_too_few_tasks(tasks, cost):
    assert summary(rows(tasks, 30), **NARROW).contrasts[0].cost == cost
    rng = np.random.default_rng(0)
    assert analyse(draw(World(ratio=0.3), tasks, 20, rng), rng, **NARROW).cost == cost
    assert Layout(tasks, 20, alpha=0.001, **NARROW).bounds_cost() == (cost == "cheaper")


@pytest.mark.parametrize(("design", "status"), [({}, "undecided"), (NARROW, "pass")])
def test_the_scope_reaches_the_bill_the_gates_and_the_looks(design, status):
    table = rows()
    table.loc[1, ["solved", "ending"]] = np.nan, "api_error"
    check = {"metric": "cost_per_solved_ratio", "at_most": 0.95}
    gates = [{"name": "a", "require": [check]}, {"name": "b", "require": [check], "categories": ["all"]}]
    found = summary(table, gates=gates, **design)
    billed = found.contrasts[0].as_billed
    assert billed.solve_rate_change.value < 0
    assert (billed.cost_per_solved_ratio.high < 1) == bool(design)
    assert [gate.status for gate in found.gates] == [status, status]
    assert stops(Design(control="plain", **design), found) == bool(design)


def test_an_unknown_cost_widens_the_narrow_interval_too():
    table = rows().assign(cost_high_usd=50.0)
    table.loc[[1, 3], "cost_usd"] = np.nan
    (found,) = summary(table, **NARROW).contrasts
    assert (found.cost, found.cost_per_solved_ratio.value < 0.85) == ("inconclusive", True)


def test_many_blocks_are_swapped_in_groups_that_give_about_the_same_interval():
    rng = np.random.default_rng(0)
    trials = draw(World(task_sd=0.5, interaction_sd=0.5), 100, 20, rng)
    blocks = np.column_stack([x[:, side] for side in (0, 1) for x in (trials.cost, trials.solved)])
    groups = ratio.block_totals(blocks)
    assert len(groups) == 1000
    assert ratio.randomisation(groups, rng, draws=1999) == pytest.approx(
        ratio.randomisation(blocks, rng, draws=1999), rel=0.01
    )


def test_a_simulated_suite_has_the_worlds_ratio_on_its_own_tasks():
    world = World(ratio=0.8, change=-0.2, interaction_sd=0.8, run_sd=0.1, failure_cost=2)
    totals = draw(world, 12, 20_000, np.random.default_rng(0), suite=6).totals()
    assert ratio.ratio(totals.reshape(2, 6, 4).sum(axis=1)) == pytest.approx([0.8, 0.8], rel=0.02)
    assert np.ptp(ratio.ratio(totals)) > 0.5


def test_the_forecast_gains_from_repeats_and_finds_no_saving_where_there_is_none():
    world = World(ratio=0.8, task_share=0.8, task_sd=0.7, run_sd=0.2)
    wide, narrow = (Forecast(world, Layout(12, 8, on_these_tasks=each), 1) for each in (False, True))
    assert narrow.chances().cheaper > wide.chances().cheaper + 0.3
    assert narrow.chances(ratio=1).cheaper <= 0.03
