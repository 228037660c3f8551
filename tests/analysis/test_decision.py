"""Each row of the decision table, from rows to words."""

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis import analyze, summarize
from tarebench.analysis.decision import with_decisions
from tarebench.core.design import Design
from tarebench.report.benchmark import document, markdown


def trials(cost, lost=0, gained=0, tasks=100, noise=0.05):
    """The control solves the first 60% of tasks at about $1 each. The arm loses some, and gains others."""
    rng, place = np.random.default_rng(0), np.arange(tasks)
    plain, cut = place < 0.6 * tasks, (place >= lost) & (place < 0.6 * tasks + gained)
    return pd.concat(
        pd.DataFrame({"task": place, "arm": arm, "solved": solved * 1.0, "cost_usd": usd})
        for arm, solved, usd in (
            ("plain", plain, rng.lognormal(0, noise, tasks)),
            ("cut", cut, cost * rng.lognormal(0, noise, tasks)),
        )
    ).reset_index(drop=True)


def said(summary):
    return " ".join(document(summary).opening.what_to_do)


def gated(at_most):
    check = {"metric": "cost_per_solved_ratio", "at_most": at_most}
    return Design(control="plain", gates=[{"name": "deep", "require": [check], "voids": True}])


@pytest.mark.parametrize(
    ("rows", "decision", "reason", "words"),
    [
        (trials(0.5, tasks=5), "unknown", "too_few_tasks", "it takes at least 6"),
        (trials(0.5).assign(acted=0), "unknown", "never_acted", "ever acted"),
        (trials(0.5), "adopt", None, "Adopt cut. It costs 50% less per solved task than plain"),
        (trials(0.3, lost=25), "reject", None, "Reject cut. It solves fewer tasks"),
        (trials(0.5, lost=3, gained=2), "trade_off", None, "may solve fewer tasks. It saves at least $0.4"),
        (trials(0.5, lost=8), "trade_off", None, "but solves fewer tasks"),
        (trials(3, gained=30), "trade_off", None, "pays if a solved task is worth over"),
        (trials(1.17), "reject", None, "% more per solved task than plain"),
        (trials(1), "reject", None, "rules out a saving of 5%"),
        (trials(1, noise=1), "unknown", "wide_intervals", "both a saving and none"),
        (trials(1).assign(cost_usd=np.nan), "unknown", "no_costs", "no costs"),
    ],
)
def test_the_first_row_that_fits_decides(rows, decision, reason, words):
    summary = analyze(rows, "plain")
    (contrast,) = summary.contrasts
    assert (contrast.decision, contrast.unknown_because) == (decision, reason)
    assert (contrast.break_even_usd is not None) == (decision == "trade_off")
    assert words in said(summary)


def test_an_unfinished_run_decides_nothing_however_good_it_looks(writer):
    run = writer()
    run.fill(run.blocks[:-1])
    assert summarize(run.run).contrasts[0].unknown_because == "unfinished"
    saving = analyze(trials(0.5), "plain").model_copy(update={"complete": False, "planned_blocks": 200})
    assert with_decisions(saving).contrasts[0].decision == "unknown"
    assert "100 of 200 blocks" in said(saving)


def test_a_secondary_contrast_decides_nothing():
    rows = pd.concat([trials(0.5), trials(2).query("arm == 'cut'").assign(arm="other")], ignore_index=True)
    summary = analyze(rows, design=Design(control="plain", contrasts=[{"arm": "cut", "control": "plain"}]))
    assert [each.unknown_because for each in summary.contrasts] == [None, "secondary"]
    assert "other" not in said(summary)


@pytest.mark.parametrize(("at_most", "decision"), [(0.9, "adopt"), (0.5, "trade_off"), (0.2, "reject")])
def test_a_gate_that_voids_rejects_only_when_it_has_failed(at_most, decision):
    summary = analyze(trials(0.5), design=gated(at_most))
    assert summary.contrasts[0].decision == decision
    assert ('"deep"' in said(summary)) == (decision != "adopt")


def test_an_arm_that_solves_more_for_the_same_cost_is_not_rejected():
    (contrast,) = analyze(trials(1.18, gained=7, tasks=400), "plain").contrasts
    assert contrast.decision == "trade_off"
    level = contrast.cost_per_solved_ratio.model_copy(update={"low": 0.97})
    summary = analyze(trials(1), "plain").model_copy(
        update={
            "contrasts": (
                contrast.model_copy(update={"cost": "inconclusive", "cost_per_solved_ratio": level}),
            )
        }
    )
    assert with_decisions(summary).contrasts[0].unknown_because == "wide_intervals"


def with_faults(rows, tasks, cost):
    hit = (rows.arm == "cut") & rows.task.isin(tasks)
    return rows.assign(
        solved=rows.solved.mask(hit),
        cost_usd=rows.cost_usd.mask(hit, cost),
        ending=np.where(hit, "api_error", ""),
    )


def test_faults_on_one_side_leave_it_unknown():
    summary = analyze(with_faults(trials(0.8), range(85, 100), 5), "plain")
    assert (summary.contrasts[0].decision, summary.contrasts[0].unknown_because) == ("unknown", "faults")
    assert "15 trials of cut" in markdown(summary)


def test_the_break_even_is_the_smallest_saving_over_the_largest_loss():
    (contrast,) = analyze(trials(0.5, lost=4, noise=0), "plain").contrasts
    assert contrast.break_even_usd == pytest.approx(0.5 / -contrast.solve_rate_change.low)


def test_a_dearer_arms_break_even_is_the_largest_extra_cost_over_the_smallest_gain():
    (contrast,) = analyze(trials(3, gained=30, noise=0), "plain").contrasts
    assert contrast.break_even_usd == pytest.approx(2 / contrast.solve_rate_change.low)


def test_the_break_even_holds_as_billed():
    (contrast,) = analyze(with_faults(trials(0.3, lost=3, noise=0), [10, 11], 3), "plain").contrasts
    change, billed = contrast.cost_per_trial_change_usd, contrast.as_billed.solve_rate_change
    assert change.value == pytest.approx(-0.7) and change.high > -0.65
    assert billed.low < contrast.solve_rate_change.low
    assert contrast.break_even_usd == pytest.approx(change.high / billed.low)


def test_an_unknown_cost_counts_against_the_break_even():
    rows = trials(0.5, lost=4, noise=0)
    known = analyze(rows, "plain").contrasts[0].break_even_usd
    rows.loc[195:, "cost_usd"] = np.nan
    assert analyze(rows.assign(cost_high_usd=3), "plain").contrasts[0].break_even_usd < 0.9 * known


def test_there_is_no_break_even_without_a_saving_per_trial():
    summary = analyze(trials(0.5, lost=4), "plain")
    (contrast,) = summary.contrasts
    change = contrast.cost_per_trial_change_usd.model_copy(update={"high": 0.01})
    contrast = contrast.model_copy(update={"cost_per_trial_change_usd": change})
    summary = with_decisions(summary.model_copy(update={"contrasts": (contrast,)}))
    assert summary.contrasts[0].break_even_usd is None and "no break-even" in said(summary)


def test_rows_that_may_be_hidden_failures_give_no_break_even():
    (contrast,) = analyze(trials(0.5, lost=3).drop(range(110, 130)), "plain").contrasts
    assert (contrast.decision, contrast.break_even_usd) == ("trade_off", None)


def test_the_label_and_then_the_decision_come_first(writer):
    run = writer()
    run.fill(run.blocks)
    heading, label, first, *_ = markdown(summarize(run.run)).split("\n\n")
    assert "exploratory" in heading and label.startswith("**Exploratory") and first.startswith("**What to do")


@pytest.mark.parametrize(
    ("design", "shown", "note"),
    [
        ({}, ["these very tasks"], "The decision is about tasks like these"),
        ({"on_these_tasks": True}, ["tasks like these"], "The decision is about these very tasks"),
        (
            {"fixed_tasks": True},
            ["these very tasks", "tasks like these"],
            "Cost is decided on tasks like these",
        ),
    ],
)
def test_with_repeats_the_brief_report_gives_both_scopes_and_says_which_decides(design, shown, note):
    rows = trials(0.5).assign(repeat=lambda rows: rows.task % 10, task=lambda rows: rows.task // 10)
    summary = analyze(rows, design=Design(control="plain", **design))
    (section,) = document(summary, full=False).find("scopes")
    assert [row[1] for row in section.rows] == shown and section.notes[0].startswith(note)
    assert ("for these 10 tasks" in said(summary)) == bool(design)
    change = summary.contrasts[0].cost_per_trial_change_usd
    assert -0.55 < change.low < change.value < change.high < -0.45
