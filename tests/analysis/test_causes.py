"""Planted causes, in conversations whose context grows turn by turn as a real one does."""

import numpy as np
import pytest

from tarebench.analysis.causes import explain
from tests.support.causes import PRICES, planted, summary_of


def named(arm, control):
    why = explain(arm, control, 0.05, attributable=True)
    assert sum(cause.usd for cause in why.causes) == pytest.approx(why.change_usd, abs=1e-10)
    return [(cause.kind, "+" if cause.usd > 0 else "-") for cause in why.causes if cause.named]


PLANTED = [
    ({"turns": 1.5}, ("turns", "+")),
    ({"miss": 0.5}, ("cache", "+")),
    ({"price": 1 / 3}, ("price", "-")),
    ({"solve": -0.35}, ("failures", "+")),
    ({"first": 40}, ("task", "+")),
    ({"context": 0.6}, ("context", "-")),
    ({"output": 2}, ("output", "+")),
]


@pytest.mark.parametrize(("effect", "cause"), PLANTED)
def test_a_planted_cause_is_named_first_and_mostly_alone(effect, cause):
    found = [named(*planted(seed, **effect)) for seed in range(10)]
    assert [each[:1] for each in found] == [[cause]] * 10
    assert sum(len(each) == 1 for each in found) >= 8


def test_two_causes_that_pull_opposite_ways_are_both_named():
    for seed in range(10):
        assert {("price", "-"), ("turns", "+")} <= set(named(*planted(seed, price=0.55, turns=1.5)))


@pytest.mark.slow
@pytest.mark.parametrize("tasks", [10, 100])
def test_with_no_effect_a_cause_is_seldom_named(tasks):
    assert sum(bool(named(*planted(seed, tasks))) for seed in range(100)) <= 5


def test_the_parts_add_up_to_the_headline_where_a_cost_is_unknown():
    arm, control = planted(0, turns=1.3, solve=0.2)
    arm.loc[3, "cost_usd"] = np.nan
    contrast = summary_of(arm, control).contrasts[0]
    change = sum(cause.usd for cause in contrast.why.causes)
    assert 1 + change / contrast.why.control_usd == pytest.approx(contrast.cost_per_solved_ratio.value)


def test_swapping_the_arms_turns_the_price_round_and_leaves_quantities_alone():
    arm, control = planted(0)[1], planted(0)[1]
    arm[arm.filter(like="_usd").columns] /= 2
    for pair, sign in (((arm, control), -1), ((control, arm), 1)):
        first, *others = explain(*pair, 0.05, attributable=True).causes
        assert (first.kind, first.usd) == (
            "price",
            pytest.approx(sign * arm.cost_usd.sum() / arm.solved.sum()),
        )
        assert [cause.usd for cause in others] == pytest.approx([0] * 6)


@pytest.mark.parametrize(
    ("lacking", "first"),
    [("(?<!cost)_usd", "cache"), ("(?<!cost)_usd|_tokens", "remainder"), ("_tokens|turns", "remainder")],
)
def test_what_the_columns_cannot_show_is_the_remainder(lacking, first):
    pair = (rows.drop(columns=rows.filter(regex=lacking).columns) for rows in planted(0, miss=0.5))
    assert named(*pair) == [(first, "+")]


def test_costs_that_no_price_list_fits_are_not_split_by_tokens():
    arm, control = (rows.drop(columns=rows.filter(regex="(?<!cost)_usd").columns) for rows in planted(0))
    control["cost_usd"] *= np.random.default_rng(0).uniform(1, 4, len(arm))
    why = explain(arm, control, 0.05, attributable=True)
    assert {cause.kind for cause in why.causes} == {"remainder", "turns", "failures"}


def test_without_dollars_by_class_a_change_of_price_is_not_taken_for_fewer_tokens():
    pair = (rows.drop(columns=rows.filter(regex="(?<!cost)_usd").columns) for rows in planted(0, price=0.4))
    assert named(*pair) == [("remainder", "-")]


def test_a_class_that_only_one_arm_used_is_no_change_of_price():
    arm, control = planted(0, miss=100)
    arm["input_tokens"] += arm.cache_write_5m_tokens
    arm = arm.assign(
        cache_write_5m_tokens=0, cache_write_5m_usd=0, input_usd=arm.input_tokens * PRICES["input"]
    )
    assert named(arm.assign(cost_usd=arm.input_usd + arm.output_usd), control) == [("cache", "+")]


def test_dropping_tokens_that_were_read_from_the_cache_is_no_lost_cache():
    arm, control = planted(0)[1], planted(0)[1]
    arm[["cache_read_tokens", "cache_read_usd"]] /= 2
    assert named(arm.assign(cost_usd=arm.cost_usd - arm.cache_read_usd), control) == [("context", "-")]


def test_nothing_is_named_on_too_few_tasks_or_where_the_tool_never_acted():
    assert named(*planted(0, 5, price=0.3)) == []
    arm, control = (rows.assign(acted=0) for rows in planted(0, price=0.3))
    assert not any(cause.named for cause in summary_of(arm, control).contrasts[0].why.causes)


@pytest.mark.parametrize("change", [{"solved": 0.0}, {"cost_usd": 0.0}, {"cost_usd": np.nan}])
def test_an_arm_without_a_cost_per_solved_task_has_no_split(change):
    arm, control = planted(0, 10)
    assert summary_of(arm.assign(**change), control).contrasts[0].why is None
