"""A finding must also hold as billed, and with cache rewrites after a wait priced as reads."""

from datetime import timedelta

import numpy as np
import pytest

import tarebench
from tarebench.analysis import analyze, summarize
from tarebench.core.design import Design
from tarebench.core.endings import Ending, blames_arm
from tarebench.core.prices import Usage
from tarebench.core.records import Charge
from tarebench.report.benchmark import markdown
from tests.support.rows import MODEL, PRICES, START

LOST = {
    "error": "api_error",
    "status": 524,
    "charges": [],
    "cost_usd": None,
    "known_usd": 0,
    "upper_usd": 0.5,
}
REFUSED = LOST | {"status": 429, "cost_usd": 0, "upper_usd": 0}
OUTAGE = {"ending": "provider_outage", "solved": None}
ACTED = {"actions": {"truncate": 1}}


def trials(block):
    """The control's, then the arm's."""
    return sorted(block, key=lambda trial: trial.arm != "plain")


def using(**tokens):
    usage = Usage(**tokens)
    cost = sum(PRICES.models[MODEL].dollars(usage, START.date()).values())
    return {"charges": [Charge(model=MODEL, usage=usage)]} | dict.fromkeys(
        ["cost_usd", "known_usd", "upper_usd"], cost
    )


@pytest.fixture
def last_open(writer):
    """A run of 100 tasks that saves half, and the arm's trial of its last block, yet to be written."""
    run = writer(tasks=100, margin=0.1)
    plain, cut = trials(run.blocks[-1])
    run.fill([*run.blocks[:-1], [plain]])
    return run, cut


@pytest.mark.parametrize("status", ["api_error", "Provider Error", "rate_limited", "overloaded_error"])
def test_imported_rows_that_the_provider_ended_are_their_arms_failures(rows, cli, status):
    table = rows(100, cut=0.64).assign(status="solved").drop(columns="solved")
    table.loc[(table.arm == "cut") & (table.task < 15), ["status", "cost_usd"]] = status, 5
    summary = tarebench.analyze(table, "plain")
    (contrast,) = summary.contrasts
    assert (contrast.withheld, contrast.saves) == (("cheaper", "non_inferior"), False)
    assert contrast.as_billed.solve_rate_change.value == -0.15
    costs = table.groupby("arm").cost_usd.sum()
    assert contrast.as_billed.cost_per_solved_ratio.value == pytest.approx(costs.cut / costs.plain / 0.85)
    assert "cost $75.00 in 15 trials of cut, and left 15 without a grade" in summary.verdict
    table.to_csv("rows.csv")
    assert "As billed" in (out := cli("analyze", "rows.csv", "--control", "plain").out) and "Adopt" not in out


@pytest.mark.parametrize("status", ["", "grader_error", "infra_error", "cancelled", "usage_limit"])
def test_other_imported_rows_without_a_grade_are_in_neither_analysis(rows, status):
    table = rows(100, cut=0.64).assign(status="")
    table.loc[(table.arm == "cut") & (table.task < 15), ["solved", "status", "cost_usd"]] = np.nan, status, 5
    (contrast,) = tarebench.analyze(table, "plain").contrasts
    assert contrast.saves and contrast.as_billed.cost_per_solved_ratio == contrast.cost_per_solved_ratio


def test_only_the_provider_and_the_tool_are_blamed():
    ours = {ending for ending in Ending if ending.is_fault and blames_arm(ending)}
    assert ours == {Ending.PROVIDER_OUTAGE, Ending.REQUEST_REJECTED}
    assert all(map(blames_arm, ["ApiRateLimitError", "APIConnectionError", "UnknownApiError", "tool_crash"]))
    assert not any(map(blames_arm, ["ApiUsageLimitError", "grader_rate_limited", "RuntimeError", "error"]))


def test_gates_hold_only_if_they_hold_as_billed(rows):
    table = rows(100, cut=0.5).assign(category="a", ending="")
    table.loc[(table.arm == "cut") & (table.task < 15), ["solved", "ending"]] = np.nan, "api_error"
    check = {"metric": "solve_rate_change", "bound": "value", "at_least": -0.05}
    gates = [{"name": "all", "require": [check]}, {"name": "some", "categories": ["a"], "require": [check]}]
    design = Design(control="plain", gates=gates)
    assert [gate.status for gate in analyze(table, design=design, rules=1).gates] == ["pass"] * 2
    summary = analyze(table, design=design)
    assert [(g.status, g.withheld, g.settled) for g in summary.gates] == [("undecided", "pass", False)] * 2
    assert "it would pass on the graded trials alone" in summary.verdict


@pytest.mark.parametrize("dropped", [True, False])
def test_a_lost_block_whose_other_arm_never_ran_keeps_no_saving_and_stops_no_look(writer, dropped):
    run = writer(tasks=200, looks=[0.5], margin=0.1)
    for _, cut in map(trials, run.blocks[:15]):
        run.call(cut, output=10_000)
        run.end(cut, **OUTAGE, dropped=dropped)
    run.fill(run.blocks[15:100])
    old, summary = summarize(run.run, rules=1), summarize(run.run)
    assert old.contrasts[0].saves and old.stopped_at_look == (1 if dropped else None)
    assert not summary.contrasts[0].saves and summary.stopped_at_look is None
    assert summary.contrasts[0].as_billed.solve_rate_change.value == -0.15
    assert summary.arms["plain"].as_billed.never_ran == 15


def test_one_arms_lost_trials_leave_the_other_arms_saving_alone(writer):
    acts = {"interventions": [{"kind": "truncate"}]}
    run = writer({"plain": {}, "cut": acts, "bad": acts}, tasks=100, margin=0.1)
    for index, block in enumerate(run.blocks[:20]):
        run.fill([[trial for trial in block if trial.arm != "bad" and index % 2]])
        run.end(next(trial for trial in block if trial.arm == "bad"), **OUTAGE, dropped=True)
    run.fill(run.blocks[20:])
    found = {each.arm: (each.saves, each.as_billed.tasks) for each in summarize(run.run).contrasts}
    assert found == {"cut": (True, 90), "bad": (False, 100)}


@pytest.mark.parametrize(
    "ending", ["interrupted", "budget", "engine_fault", "usage_limit", "provider_rejected", None]
)
def test_what_the_user_or_the_machine_ended_is_in_neither_analysis(last_open, ending):
    run, cut = last_open
    run.call(cut, output=900_000)
    run.call(cut, **LOST)
    if ending:
        run.end(cut, ending=ending, solved=None)
    run.call(cut, attempt=1, output=500)
    run.end(cut, attempt=1)
    summary = summarize(run.run)
    assert summary.contrasts[0].as_billed.cost_per_solved_ratio == summary.contrasts[0].cost_per_solved_ratio
    assert "As billed" not in markdown(summary)


def test_an_attempt_that_was_graded_again_counts_once(last_open):
    run, cut = last_open
    run.call(cut)
    run.end(cut, ending="grader_fault", solved=None)
    run.end(cut)
    arm = summarize(run.run).arms["cut"]
    assert arm.as_billed.cost_usd == arm.cost_usd


def test_a_retried_block_counts_again_and_its_earlier_attempts_stay_billed(last_open):
    run, cut = last_open
    wasted = run.call(cut)
    run.end(cut, **OUTAGE, dropped=True)
    summary = summarize(run.run)
    assert summary.complete and len(summary.dropped) == 1 and summary.contrasts[0].saves
    run.end(cut, attempt=1, ending="interrupted", solved=None)
    summary = summarize(run.run)
    assert not (summary.complete or summary.dropped) and summary.arms["cut"].as_billed.lost_trials == 1
    run.call(cut, attempt=2)
    run.end(cut, attempt=2)
    summary = summarize(run.run)
    arm = summary.arms["cut"]
    assert (summary.blocks, summary.retried_blocks, arm.as_billed.lost_trials) == (100, 1, 0)
    assert arm.as_billed.cost_usd == pytest.approx(arm.cost_usd + wasted)
    assert "Retried on request: 1 dropped block" in markdown(summary)


@pytest.mark.parametrize(
    ("calls", "usd"),
    [
        ([LOST | {"request": 1}, {"request": 2, "output": 9000}, {"request": 1}], 0.01),
        ([LOST, LOST, {"thread": "sub", "output": 9000}, {}], 0.02),
        ([LOST | {"known_usd": 0.03}, {}], 0.03),
        ([{"request": 0}, LOST | {"request": 1}, {"request": 2}], 0.5),
        ([REFUSED, {}], 0),
    ],
)
def test_a_failed_call_costs_what_its_retry_did_or_else_its_worst_case(last_open, calls, usd):
    run, cut = last_open
    for fields in calls:
        run.call(cut, **fields)
    run.end(cut)
    arm = summarize(run.run).arms["cut"]
    assert (arm.as_billed.fault_usd, arm.as_billed.cost_usd - arm.cost_usd) == pytest.approx((usd, usd))


def test_the_next_attempt_is_the_retry_of_an_opening_request(last_open):
    run, cut = last_open
    for _ in range(5):
        run.call(cut, request=0, **LOST)
    run.end(cut, **OUTAGE)
    retry = run.call(cut, request=0, attempt=1, output=500)
    run.end(cut, attempt=1)
    summary = summarize(run.run)
    assert summary.arms["cut"].as_billed.fault_usd == pytest.approx(5 * retry) and summary.contrasts[0].saves


def test_even_faults_hide_no_saving(writer):
    run, rng = writer(tasks=100), np.random.default_rng(0)
    for trial in (trial for block in run.blocks for trial in block):
        for request in range(4):
            if rng.random() < 0.02:
                run.call(trial, request=request, **LOST)
            run.call(trial, request=request, output=1000 if trial.arm == "plain" else 900)
        run.end(trial, **ACTED)
    summary = summarize(run.run)
    assert summary.contrasts[0].saves and all(arm.as_billed.faulted_trials for arm in summary.arms.values())


@pytest.mark.parametrize(
    ("before", "fields", "cost"),
    [
        ([], {"waited_s": 2, "prefix_kept": True}, "inconclusive"),
        ([], {"waited_s": 2, "prefix_kept": True} | using(input=9000), "inconclusive"),
        ([], {"waited_s": 400, "prefix_kept": False}, "inconclusive"),
        ([REFUSED | {"started_at": START - timedelta(seconds=2)}], {}, "inconclusive"),
        ([{"thread": "sub", "waited_s": 400, "output": 0}], {}, "inconclusive"),
        ([REFUSED], {"waited_s": 2, "prefix_kept": False}, "dearer"),
        ([], {}, "dearer"),
    ],
)
def test_a_rewrite_decides_only_if_our_waiting_did_not_cause_it(writer, before, fields, cost):
    run = writer()
    for plain, cut in map(trials, run.blocks):
        for trial in (plain, cut):
            run.call(trial, **using(cache_write_5m=9000))
        run.call(plain, **using(cache_read=9000))
        for earlier in before:
            run.call(cut, **earlier)
        run.call(cut, **using(cache_write_5m=9000) | fields)
        run.end(plain)
        run.end(cut, **ACTED)
    (contrast,) = summarize(run.run).contrasts
    assert contrast.cost == cost
    assert cost == "dearer" or contrast.rewrites_as_reads.value == pytest.approx(1)


@pytest.mark.parametrize(("stated", "warned"), [(0.01005, False), (0.012, True)])
def test_a_gap_to_the_upstreams_own_cost_is_flagged(last_open, stated, warned):
    run, cut = last_open
    run.call(cut, stated_usd=stated)
    run.end(cut)
    said = "states a cost of $0.0120 for calls that the meter puts at $0.0100"
    assert [said in warning for warning in summarize(run.run).warnings] == [True] * warned


@pytest.mark.parametrize(
    ("hit", "usd", "saves"),
    [((0, 1), 0.03, True), ((2, 2), 0.06, True), ((0, 2), 5.01, False), ((0, 50), 125.25, False)],
)
def test_a_stray_restart_hides_no_saving_and_restarts_on_one_arm_cost_their_worst(writer, hit, usd, saves):
    run = writer(tasks=100)
    for index, block in enumerate(run.blocks):
        for trial, restarts, output in zip(trials(block), hit, (1000, 500), strict=True):
            if attempt := int(index < restarts):
                run.call(trial, request=0, output=output)
                for _ in range(5):
                    run.call(trial, request=1, **LOST)
                run.end(trial, **OUTAGE)
            for request in range(2):
                run.call(trial, request=request, attempt=attempt, output=output)
            run.end(trial, attempt=attempt, **ACTED)
    summary = summarize(run.run)
    assert summary.arms["cut"].as_billed.fault_usd == pytest.approx(usd)
    assert summary.contrasts[0].saves == saves
    assert summary.spend_upper_usd - summary.spend_usd == pytest.approx(2.5 * sum(hit))


def test_a_change_of_retries_is_reported(last_open):
    run = last_open[0].run
    run.save(run.manifest.model_copy(update={"earlier_retries": (5, 0)}))
    assert "On resuming, retries was changed from 5 to 0 to 2." in summarize(run).warnings


def test_the_controls_worst_cases_do_not_hide_what_the_arm_wasted(writer):
    run = writer(tasks=100)
    for index, (plain, cut) in enumerate(map(trials, run.blocks)):
        if plain_attempt := int(index < 12):
            run.call(plain, request=0)
            for _ in range(5):
                run.call(plain, request=1, **LOST)
            run.end(plain, **OUTAGE)
        if cut_attempt := index % 2:
            run.call(cut, output=3200)
            run.end(cut, **OUTAGE)
        for trial, attempt, output in ((plain, plain_attempt, 1000), (cut, cut_attempt, 800)):
            run.call(trial, attempt=attempt, output=output)
            run.end(trial, attempt=attempt, **ACTED)
    (contrast,) = summarize(run.run).contrasts
    assert (contrast.withheld, contrast.saves) == (("cheaper",), False)
    assert contrast.as_billed.cost_per_solved_ratio.high > 2.4 / 1.72
