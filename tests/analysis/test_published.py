"""Other people's paid experiments, against the figures that they published."""

import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.core.design import Design
from tarebench.stats.ratio import leave_one_out, ratio

SWEBENCH = {"instance_id": "task", "resolved": "solved", "steps": "turns"}


@pytest.fixture
def read(data):
    return lambda name, **names: pd.read_csv(data / "published" / f"{name}.csv").rename(columns=names)


def in_points(found):
    return [round(100 * number, 1) for number in (found.value, found.low, found.high)]


def test_the_swebench_run_is_dearer_with_quality_inconclusive(read):
    summary = analyze(read("distil_swebench_lite_300", **SWEBENCH), "plain")
    (contrast,) = summary.contrasts
    assert [(arm.solved, arm.trials) for arm in summary.arms.values()] == [(210, 299), (201, 299)]
    assert (contrast.only_control_solved, contrast.only_arm_solved, len(summary.dropped)) == (18, 9, 1)
    assert in_points(contrast.wald) == [-3.0, -6.4, 0.4]
    assert in_points(contrast.solve_rate_change) == [-3.0, -6.7, 0.4]
    assert round(contrast.mcnemar_p, 4) == 0.1221
    assert summary.spend_usd == pytest.approx(7.18 + 8.07, abs=0.005)
    found = contrast.cost_per_solved_ratio
    assert round(found.value, 3) == 1.174
    assert (found.low, found.high) == pytest.approx((1.10, 1.26), abs=0.01)
    assert "dearer, quality inconclusive" in summary.verdict


def test_grades_without_costs_get_a_quality_verdict_only(read):
    summary = analyze(read("distil_swebench_lite_300_search_verbatim", **SWEBENCH), "plain")
    (contrast,) = summary.contrasts
    assert [arm.solved for arm in summary.arms.values()] == [210, 204]
    assert (contrast.only_control_solved, contrast.only_arm_solved) == (17, 11)
    assert in_points(contrast.wald) == [-2.0, -5.5, 1.5]
    assert round(contrast.mcnemar_p, 4) == 0.3449
    assert (contrast.cost, contrast.cost_per_solved_ratio.value) == ("inconclusive", None)


def test_the_five_task_pilot_gets_no_verdict_though_its_bootstrap_does(read):
    summary = analyze(read("tokentrial_pilot"), "baseline")
    per_solved = {name: round(arm.cost_per_solved_usd, 6) for name, arm in summary.arms.items()}
    assert per_solved == {"baseline": 0.005408, "noop": 0.004868, "rtk": 0.004574, "caveman": 0.003829}
    caveman = next(contrast.bootstrap for contrast in summary.contrasts if contrast.arm == "caveman")
    assert (caveman.value, caveman.low, caveman.high) == pytest.approx((0.71, 0.54, 0.86), abs=0.015)
    assert {(c.cost, c.quality) for c in summary.contrasts} == {("inconclusive", "inconclusive")}
    assert summary.verdict.startswith("No verdict is possible with 5 tasks")


def test_the_small_tier_fails_its_gate_on_easy_tasks(read):
    rows = read("downshift_outcome_suite", tier="arm", label="category", passed="solved")
    check = {"metric": "solve_rate_change", "bound": "value", "at_least": -0.05}
    gate = {"name": "easy", "arm": "small", "categories": ["trivial", "simple"], "require": [check]}
    summary = analyze(rows, design=Design(control="frontier", gates=[gate]))
    solved = {
        name: (arm.solved, arm.categories["TRIVIAL"].solved + arm.categories["SIMPLE"].solved)
        for name, arm in summary.arms.items()
    }
    assert solved == {"small": (27, 16), "mid": (31, 17), "frontier": (40, 20)}
    (result,) = summary.gates
    assert (result.status, result.tasks, result.checks[0].estimate.value) == ("fail", 20, -0.2)


def test_half_of_the_routing_saving_comes_from_one_task(read):
    cells = read("downshift_four_arm_cells").eval("tokens = accepted * mtokens_per_accepted_run")
    arms = {arm: rows.set_index("task")[["tokens", "accepted"]] for arm, rows in cells.groupby("arm")}
    per_run = [rows.tokens.sum() / rows.accepted.sum() for rows in arms.values()]
    assert per_run == pytest.approx([2.25, 2.00, 1.52, 1.46], abs=0.006)
    totals = pd.concat([arms["C"], arms["B"]], axis=1)
    without = dict(zip(totals.index, leave_one_out(totals.to_numpy()), strict=True))
    assert round(1 - ratio(totals.sum().to_numpy()), 2) == 0.24
    assert round(1 - without["mech-constant"], 2) == 0.12
