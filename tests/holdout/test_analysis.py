import json

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

from tarebench.holdout.analysis import render
from tests.support.sessions import report, sessions

METHODS = pytest.mark.parametrize("method", ["betting", "bernstein"])


def holds(estimate, ratio):
    return (estimate.low or 0) <= ratio <= (estimate.high or np.inf)


@METHODS
@pytest.mark.parametrize(("ratio", "cost"), [(0.7, "cheaper"), (1, "inconclusive"), (1.4, "dearer")])
def test_the_verdict_follows_the_true_effect(method, ratio, cost):
    summary = report(sessions(ratio=ratio), method=method)
    assert summary.cost == cost and holds(summary.headline, ratio)
    assert summary.headline.value == pytest.approx(ratio, rel=0.06)


def test_the_headline_caps_each_session_and_counts_failed_ones():
    frame = sessions(4).assign(arm=["treated", "holdout"] * 2, cost_usd=[0, 100, 9000, 300])
    summary = report(frame)
    assert (summary.headline.value, summary.cost) == (1.25, "inconclusive")
    assert (summary.arms["treated"].capped, summary.arms["treated"].cost_usd) == (1, 9000)
    assert summary.secondary.holdout_cost_usd.value == -100


@METHODS
@pytest.mark.parametrize(
    "frame",
    [
        sessions(0),
        sessions(1),
        sessions(30, rate=0.001),
        sessions(30, rate=0.999),
        sessions(30, rate=0),
        sessions(200, level=0, turns=0, tasks=0, ending="error"),
        sessions(200, open=True, ending="finished", turns=3),
        sessions(200, model="a").assign(cost_usd=None),
    ],
)
def test_too_little_to_go_on_is_inconclusive_and_no_crash(method, frame):
    summary = report(frame, method=method)
    assert summary.cost == "inconclusive" and holds(summary.headline, 1)
    assert summary.sessions + sum(summary.left_out.values()) == len(frame)
    assert "NaN" not in json.dumps(summary.to_dict())
    assert list(Console().render(render(summary)))


@pytest.mark.parametrize(("free", "cost"), [("treated", "cheaper"), ("holdout", "dearer")])
def test_an_arm_that_costs_nothing_still_gets_its_verdict(free, cost):
    frame = sessions(400)
    assert report(frame.assign(cost_usd=frame.cost_usd.where(frame.arm != free, 0))).cost == cost


def test_a_change_of_rate_while_costs_rise_is_not_booked_as_an_effect():
    level = np.linspace(60, 90, 6000)
    frame = sessions(6000, ratio=1, rate=np.repeat([0.5, 0.05], [2000, 4000]), level=level, sd=0.8)
    means = frame.groupby("arm").cost_usd.mean()
    assert means["treated"] / means["holdout"] > 1.1
    assert report(frame).cost == "inconclusive"
    assert report(frame).headline.value == pytest.approx(1, abs=0.07)
    assert report(frame, method="bernstein").left_out == {"other_rate": 2000}


def test_sessions_at_a_rate_of_zero_are_no_evidence():
    base = sessions(ratio=1)
    summary = report(base, sessions(rate=0, level=1))
    assert (summary.headline, summary.left_out) == (report(base).headline, {"not_randomised": 1500})


@METHODS
@pytest.mark.parametrize("flag", ["open", "unpriced"])
def test_cost_that_is_not_yet_known_does_not_pass_for_a_saving(method, flag):
    frame = sessions(3000, ratio=1)
    hidden = (frame.arm == "treated") & (frame.cost_usd > 110)
    summary = report(frame.assign(cost_usd=frame.cost_usd.mask(hidden, 1), **{flag: hidden}), method=method)
    assert summary.cost == "inconclusive" and holds(summary.headline, 1)
    assert getattr(summary.arms["treated"], flag) == hidden.sum()
    assert summary.secondary.settled.high < 1


def test_a_tight_bound_on_lost_usage_keeps_the_verdict():
    frame = sessions(unpriced=True)
    assert report(frame.assign(upper_usd=frame.cost_usd + 1)).cost == "cheaper"
    assert report(frame).cost == "inconclusive"


def test_a_model_without_a_price_leaves_both_arms():
    frame = sessions(model=np.where(np.arange(1500) % 3, "opus-4", "local"))
    summary = report(frame.assign(cost_usd=frame.cost_usd.where(frame.model != "local")))
    assert (summary.cost, summary.left_out) == ("cheaper", {"unpriced_model": 500})


def test_a_new_model_is_not_booked_as_a_loss():
    summary = report(sessions(model="opus-4-8"), sessions(level=140, seed=1, model="opus-5"))
    assert (summary.cost, summary.left_out) == ("cheaper", {"earlier_era": 1500})
    assert "current era only" in summary.verdict and "opus-5" in summary.verdict
    assert holds(summary.secondary.all_eras, 0.7)
    [rollout] = summary.rollouts
    assert rollout.before_after == pytest.approx(1.4, abs=0.1)
    assert holds(rollout.difference_in_differences, 1) and rollout.difference_in_differences.high < 1.25


@pytest.mark.parametrize(
    ("models", "current"),
    [
        (["opus-4", "haiku-4"] * 100, 200),
        (["opus-4"] * 199 + ["haiku-4"], 200),
        (["opus-4"] * 100 + ["opus-5"] + ["opus-4"] * 99, 200),
        (["opus-4"] * 150 + ["opus-3", "opus-4"] * 25, 200),
        (["opus-4"] * 199 + ["opus-5"], 1),
        (["opus-4-20250514"] * 198 + ["opus-4-1"] * 2, 2),
        (["opus-4"] * 100 + ["opus-5", "opus-4"] * 50, 50),
        (["opus-4"] * 120 + ["sonnet-4"] * 80, 80),
        (["opus-4"] * 50 + ["opus-5"] * 50 + ["opus-6", "haiku-4"] * 50, 100),
        (["opus-4"] * 50 + ["opus-9"] + ["opus-4"] * 49 + ["opus-5"] * 100, 100),
    ],
)
def test_only_a_model_that_replaces_another_starts_an_era(models, current):
    assert report(sessions(200, model=models)).sessions == current


def test_a_silent_change_starts_an_era_after_its_alarm():
    summary = report(sessions(600), sessions(level=250, seed=1))
    before, after = summary.eras
    assert after.began == "silent" and abs(before.sessions - 600) < 20
    assert 0 < summary.left_out["between_eras"] == 2100 - before.sessions - after.sessions < 50


def test_a_change_in_the_treated_arm_alone_starts_no_era_and_is_not_hidden():
    summary = report(sessions(ratio=0.5), sessions(6000, ratio=2, seed=1))
    assert (len(summary.eras), summary.cost) == (1, "inconclusive")
    assert any("No one ratio fits" in warning for warning in summary.warnings)


def test_another_treatments_sessions_are_left_out():
    parts = sessions(treatment="mask"), sessions(100, ratio=1, treatment="digest")
    assert report(*parts, treatment="mask").cost == "cheaper"
    summary = report(*parts)
    assert (summary.treatment, summary.left_out) == ("digest", {"other_treatment": 1500})


def test_more_re_asks_do_not_turn_a_dearer_session_into_a_saving():
    frame = sessions(6000, ratio=1.1, turns=20)
    summary = report(frame.assign(tasks=np.where(frame.arm == "treated", 1.25, 1)))
    assert summary.cost == "dearer"
    assert summary.secondary.mediators["cost_per_task"].value == pytest.approx(0.88, abs=0.03)
    assert summary.secondary.mediators["tasks_per_session"].value == pytest.approx(1.25)


@pytest.mark.parametrize(("tasks", "value"), [(19, None), (20, 1)])
def test_subagent_tokens_wait_for_twenty_tasks_in_each_arm(tasks, value):
    frame = sessions(200)
    done = frame.groupby("arm").cumcount() < tasks
    summary = report(frame.assign(subagent_tasks=done, subagent_tokens=done * 900))
    assert summary.secondary.mediators["tokens_per_subagent_task"].value == value


def test_a_split_that_belies_the_rate_withholds_the_verdict():
    assert report(sessions().assign(holdout_rate=0.05)).cost == "not_randomised"


def test_a_treatment_that_never_acted_is_credited_with_nothing():
    assert report(sessions(actions=0)).cost == "not_attributable"


def test_early_crashes_in_one_arm_are_flagged():
    frame = sessions(ending="finished")
    crashed = np.arange(1500) % 10 == 0
    assert report(frame.assign(ending=frame.ending.mask(crashed, "error"))).checks.endings_match
    uneven = report(frame.assign(ending=frame.ending.mask(crashed & (frame.arm == "treated"), "error")))
    assert not uneven.checks.endings_match and "end differently" in uneven.warnings[0]


def test_a_bootstrap_that_is_sure_too_soon_gets_a_remark():
    summary = report(sessions(60, ratio=0.6))
    assert summary.cost == "inconclusive" and summary.secondary.bootstrap_disagrees


@METHODS
def test_the_sessions_said_to_be_needed_are_about_enough(method):
    frame = sessions(60_000, ratio=0.8, rate=0.1, sd=0.8)
    need = next(need for need in report(frame[:300], method=method).needed if need.ratio == 0.8)
    assert report(frame[: need.sessions // 5], method=method).cost == "inconclusive"
    assert report(frame[: need.sessions * 3], method=method).cost == "cheaper"


def test_a_window_is_labelled_a_fixed_sample_look():
    days = pd.date_range("2026-01-01", periods=1500, freq="h")
    summary = report(sessions(started_at=days), window_days=10)
    assert (summary.sessions, summary.anytime_valid) == (241, False)
    assert "fixed-sample look" in summary.verdict and "every look" not in summary.verdict
