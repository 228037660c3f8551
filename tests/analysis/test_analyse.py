import json

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.core.design import Design
from tarebench.core.errors import InputError
from tarebench.report.benchmark import markdown


def judged(rows, **design):
    summary = analyze(rows, design=Design(control="plain", **design))
    json.dumps(summary.to_dict(), allow_nan=False)
    assert "nan" not in markdown(summary, full=True).split()
    return summary


def test_a_large_saving_at_equal_quality_saves(rows):
    summary = judged(rows(cut=0.5))
    assert summary.contrasts[0].saves and "cut saves against plain" in summary.verdict
    assert (summary.evidence, summary.imported, summary.registered) == ("unverified", True, False)


def test_the_order_of_rows_changes_nothing(rows):
    table = rows(cut=0.9, tasks=30, repeats=2)
    shuffled = judged(table.sample(frac=1, random_state=0))
    assert shuffled.contrasts == judged(table).contrasts


def test_a_cheap_arm_that_fails_more_is_dearer_per_solved_task(rows):
    table = rows(cut=0.7)
    table.loc[(table.arm == "cut") & (table.task % 2 == 0), "solved"] = 0
    (contrast,) = judged(table).contrasts
    assert (contrast.cost, contrast.quality) == ("dearer", "inferior")


def test_contrasts_share_the_error_budget(rows):
    table = rows(a=0.5, b=0.5)
    alone, shared = judged(table[table.arm != "b"]).contrasts[0], judged(table).contrasts[0]
    assert (alone.alpha, shared.alpha) == (0.05, 0.025)
    assert shared.cost_per_solved_ratio.high > alone.cost_per_solved_ratio.high
    assert shared.solve_rate_change.low < alone.solve_rate_change.low


def test_an_unregistered_contrast_is_secondary_and_claims_nothing(rows):
    first, second = judged(rows(a=0.5, b=0.5), contrasts=[{"arm": "a", "control": "plain"}]).contrasts
    assert (first.primary, first.saves, first.alpha) == (True, True, 0.05)
    assert (second.primary, second.saves, second.cost) == (False, False, "cheaper")


@pytest.mark.parametrize(
    ("arms", "column", "value", "cost", "said"),
    [
        (["cut"], "solved", 0, "dearer", "No task was solved by cut"),
        (["plain"], "solved", 0, "cheaper", "No task was solved by plain"),
        (["cut", "plain"], "solved", 0, "inconclusive", "No task was solved"),
        (["cut"], "cost_usd", 0, "inconclusive", "cost nothing"),
        (["plain"], "cost_usd", 0, "inconclusive", "cost nothing"),
        (["cut"], "cost_usd", np.nan, "inconclusive", "No cost is known for cut"),
        (["cut"], "acted", 0, "not_attributable", "ever acted"),
    ],
)
def test_degenerate_arms_get_an_honest_answer(rows, arms, column, value, cost, said):
    table = rows(cut=0.5)
    table.loc[table.arm.isin(arms), column] = value
    summary = judged(table)
    assert summary.contrasts[0].cost == cost
    assert said in summary.verdict + "".join(summary.warnings)


def test_losing_the_dearest_costs_does_not_make_an_arm_cheaper(rows):
    table = rows(cut=1.0)
    lost = (table.arm == "cut") & (table.cost_usd > table.cost_usd.quantile(0.7))
    assert judged(table[~lost]).contrasts[0].cost == "cheaper"
    table.loc[lost, "cost_usd"] = np.nan
    summary = judged(table)
    assert summary.contrasts[0].cost == "inconclusive"
    assert summary.arms["cut"].cost_usd is summary.spend_upper_usd is None


def test_one_lost_cost_does_not_void_a_clear_saving(rows):
    table = rows(cut=0.5)
    table.loc[table.index[table.arm == "cut"][0], "cost_usd"] = np.nan
    assert judged(table).contrasts[0].saves


def test_a_block_that_one_arm_lacks_leaves_every_arm_but_not_the_spend(rows):
    table = rows(a=1, b=1, tasks=8, repeats=2).assign(ending="finished").set_index(["arm", "task", "repeat"])
    table = table.sort_index().drop(("a", 0, 1))
    table.loc[("b", 1, 0), "solved"] = np.nan
    table.loc[("b", 2, 0), "ending"] = "grader_fault"
    summary = judged(table.reset_index())
    assert [arm.trials for arm in summary.arms.values()] == [13, 13, 13]
    assert [(block.task, block.reason) for block in summary.dropped] == [
        ("0", "a: no result"),
        ("1", "b: no grade"),
        ("2", "b: grader_fault"),
    ]
    assert summary.spend_usd == pytest.approx(table.cost_usd.sum())


def test_a_saving_from_one_task_shows_in_the_leave_one_out_range(rows):
    table = rows(cut=1, tasks=8).assign(cost_usd=1.0)
    table.loc[(table.arm == "plain") & (table.task == 3), "cost_usd"] = 9
    (contrast,) = judged(table).contrasts
    assert (contrast.cost_per_solved_ratio.value, contrast.cost) == (0.5, "inconclusive")
    assert (contrast.leave_one_out.high, contrast.leave_one_out.high_without) == (1, "3")


def test_nullable_columns_are_read_like_plain_ones(rows):
    table = rows(cut=0.5, tasks=8)
    table.loc[0, "solved"] = np.nan
    nullable = table.convert_dtypes().astype({"solved": "boolean", "arm": "category"})
    assert judged(nullable) == judged(table)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: pd.concat([t, t[:1]]), "appears twice in the arm"),
        (lambda t: t.assign(cost_usd=-t.cost_usd), "negative"),
        (lambda t: t.assign(cost_usd=np.inf), "too large"),
        (lambda t: t.assign(cost_usd="free"), "not a number"),
        (lambda t: t.assign(solved=2), "not true, false or empty"),
        (lambda t: t.assign(solved=None), "has a grade"),
        (lambda t: t.assign(task=t.task.astype(str) + t.arm), "share no task"),
        (lambda t: t.assign(repeat=t.arm), "share no repeat"),
        (lambda t: t.assign(category=t.arm), "more than one category"),
        (lambda t: t.assign(task=None), "Row 1 has no task"),
        (lambda t: t.replace("plain", "plane"), "Did you mean 'plane'"),
        (lambda t: t.drop(columns="solved"), "no column 'solved'"),
        (lambda t: t[t.arm == "plain"], "1 arm;"),
        (lambda t: t[:0], "0 arms"),
    ],
)
def test_bad_rows_are_a_named_error(rows, spoil, message):
    with pytest.raises(InputError, match=message):
        analyze(spoil(rows(cut=1, tasks=6)), "plain")


def test_an_arm_whose_failures_are_missing_does_not_save():
    rows = [{"task": n, "arm": "a", "solved": n % 4 > 0, "cost_usd": 1 + n % 7} for n in range(400)]
    rows += [{"task": n, "arm": "b", "solved": True, "cost_usd": 0.5} for n in range(1, 400, 2)]
    summary = analyze(pd.DataFrame(rows), control="a")
    assert (summary.contrasts[0].quality, summary.contrasts[0].saves) == ("inconclusive", False)
    assert "b has no row for 100 trials that a solved" in summary.warnings[-1]
