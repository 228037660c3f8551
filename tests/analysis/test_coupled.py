"""What the rows of a coupled run mean: each arm's cost, the spend, and the faults that only a control met."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tarebench.analysis import summarize
from tarebench.core.prices import Usage
from tarebench.core.records import Charge
from tarebench.publish.verify_coupling import wrongly_shared
from tarebench.report.benchmark import markdown
from tests.support.rows import MODEL, PRICES, START

CALL = PRICES.models[MODEL].price(START.date()).output / 1000
OUTAGE = {"ending": "provider_outage", "solved": None}


def pairs(run):
    return [sorted(block, key=lambda trial: trial.arm != "plain") for block in run.blocks]


def follow(run, plain, cut, *, forks, attempt=0, output=500):
    """The control makes two calls. The arm shares both, or the first before it warms and makes its own."""
    for number in range(2):
        id = f"{plain.id}/{number}"
        run.call(plain, id=id, attempt=attempt, stated_usd=CALL)
        if not (forks and number):
            run.call(cut, shared=id, stated_usd=CALL)
    run.end(plain, attempt=attempt)
    if forks:
        run.call(cut, output=100, purpose="warm")
        run.call(cut, output=output)
    coupling = {"status": "forked" if forks else "shared", "shared_calls": 2 - forks}
    run.end(cut, coupling=coupling | {"control_attempt": attempt}, actions={"truncate": int(forks)})


def apart(run, cut, reason):
    run.call(cut)
    run.end(cut, coupling={"status": "apart", "reason": reason})


@pytest.fixture
def forked(writer):
    def write(tasks, forks, repeats=1, **design):
        run = writer(tasks=tasks, repeats=repeats, coupled=True, **design)
        for index, (plain, cut) in enumerate(pairs(run)):
            follow(run, plain, cut, forks=int(plain.task[1:]) < forks, output=500 + index % 2 * 20 - 10)
        return run

    return write


def problems(run):
    manifest = json.loads((run.run.path / "manifest.json").read_text())
    return list(wrongly_shared(SimpleNamespace(path=run.run.path, manifest=manifest)))


def test_a_shared_call_is_in_both_costs_and_spent_once_and_warming_is_in_no_arm(writer):
    run = writer(coupled=True)
    for index, pair in enumerate(pairs(run)):
        follow(run, *pair, forks=index < 2)
    summary = summarize(run.run)
    assert [arm.cost_usd / CALL for arm in summary.arms.values()] == pytest.approx([16, 15])
    assert summary.arms["cut"].as_billed.cost_usd == pytest.approx(15 * CALL)
    assert summary.arms["cut"].mediators.turns_per_trial == 2
    assert summary.spend_usd == summary.spend_upper_usd == pytest.approx(17.2 * CALL)
    assert summary.coupling.not_spent_usd == pytest.approx(13.8 * CALL)
    assert not summary.warnings and not problems(run)
    text = markdown(summary)
    assert "2 of 8 (25%)" in text and "$0.1380 was not spent" in text


def test_the_controls_failed_attempts_are_billed_to_an_arm_that_follows_it(writer):
    run = writer(coupled=True, tasks=4)
    retried, lost, alone, usual = pairs(run)
    for plain, _ in (retried, lost, alone):
        run.call(plain, output=3000)
        run.end(plain, **OUTAGE, dropped=plain == lost[0])
    follow(run, *retried, forks=False, attempt=1)
    apart(run, lost[1], "control_lost")
    run.call(alone[0], attempt=1)
    run.end(alone[0], attempt=1)
    apart(run, alone[1], "state_differs")
    follow(run, *usual, forks=False)
    summary = summarize(run.run)
    plain, cut = (arm.as_billed for arm in summary.arms.values())
    assert (plain.fault_usd, cut.fault_usd) == pytest.approx((9 * CALL, 6 * CALL))
    assert (plain.solved, plain.lost_trials) == (cut.solved, cut.lost_trials) == (3, 1)
    assert summary.spend_usd == pytest.approx(16 * CALL)
    assert "In 1 of 3 trials, cut could not repeat" in summary.warnings[0]
    assert "cut ran apart in 1 trial, at full price, because the control" in markdown(summary)


def test_a_failed_warming_call_is_spend_and_a_warning_and_no_fault_of_the_arm(forked):
    run = forked(2, 2)
    lost = {"error": "api_error", "charges": [], "cost_usd": None, "known_usd": 0, "upper_usd": 0.5}
    run.call(pairs(run)[0][1], purpose="warm", **lost)
    summary = summarize(run.run)
    assert summary.spend_upper_usd == pytest.approx(summary.spend_usd + 0.5)
    assert summary.arms["cut"].as_billed.fault_usd == 0
    assert "1 call to warm the cache of cut failed" in summary.warnings[0]


def test_the_bill_is_reconciled_with_what_was_sent(forked, cli):
    run = forked(2, 1)
    charged, billed = (
        Charge(model=MODEL, usage=Usage(cache_read=read, cache_write_5m=90_000 - read))
        for read in (0, 70_000)
    )
    cost, paid = (each.dollars(PRICES, START.date()) for each in (charged, billed))
    costs = dict.fromkeys(["cost_usd", "known_usd", "upper_usd"], cost)
    run.call(pairs(run)[0][1], charges=[charged], discount_usd=cost - paid, **costs)
    output = sum(call.usage.output for call in run.run.calls() if not call.shared)
    Path("bill.csv").write_text(
        "date,cost,output,cache_read,cache_write_5m\n"
        f"2026-12-01,{output / 1000 * CALL + paid:.6f},{output},70000,20000\n"
    )
    found = json.loads(cli("reconcile", run.run.path, "bill.csv", "--json").out)
    assert found["agrees"] and len(found["compared"]) == 4
    assert found["meter_usd"] == pytest.approx(summarize(run.run).spend_usd)
    assert found["gap_usd"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("arm", "fields", "problem"),
    [
        (1, {"shared": "t0/plain/0/0", "output": 10}, "the control has no such call"),
        (1, {"shared": "absent"}, "the control has no such call"),
        (0, {"purpose": "warm"}, "is the control's"),
        (1, {"discount_usd": 9}, "discount_usd is not between"),
        (1, {}, "never forked on t0"),
    ],
)
def test_verify_finds_rows_that_misstate_what_was_shared(forked, arm, fields, problem):
    run = forked(1, 0)
    run.call(pairs(run)[0][arm], **fields)
    assert problem in problems(run)[0]


def test_verify_finds_shared_calls_in_a_run_that_is_not_coupled(writer):
    run = writer(tasks=1)
    follow(run, *pairs(run)[0], forks=False)
    assert "the run is not coupled" in problems(run)[0]


def test_too_few_forks_give_no_cost_interval_and_say_so(forked):
    summary = summarize(forked(30, 19, margin=0.2).run)
    (contrast,) = summary.contrasts
    assert (contrast.cost, contrast.quality) == ("inconclusive", "non_inferior")
    assert (contrast.decision, contrast.unknown_because) == ("unknown", "few_forks")
    others = [each.cost_per_solved_ratio for each in contrast.categories.values()]
    for found in (*contrast.ratios(), contrast.bootstrap, contrast.cost_per_trial_change_usd, *others):
        assert (found.low, found.high) == (None, None)
    assert contrast.cost_per_solved_ratio.value == pytest.approx(1 - 19 / 120, abs=0.002)
    assert "differed in only 19 of 30 tasks" in summary.verdict
    assert (
        "differed in only 19 of 30 tasks" in (text := markdown(summary)) and "at this rate, 48 tasks" in text
    )


def test_enough_forks_decide_and_are_counted_in_the_scope_that_decides(forked):
    (contrast,) = summarize(forked(10, 7, repeats=3, margin=0.2, on_these_tasks=True).run).contrasts
    assert (contrast.decision, contrast.forks.forked, contrast.forks.unit) == ("adopt", 21, "trial")
    assert "widened for coupling" in contrast.cost_per_solved_ratio.method
    assert contrast.on_tasks_like_these.cost_per_solved_ratio.high is None


def test_an_arm_that_shared_nothing_needs_no_forks(writer):
    run = writer(coupled=True)
    for plain, cut in pairs(run):
        run.fill([[plain]])
        run.call(cut, output=500)
        run.end(cut, coupling={"status": "forked"}, actions={"truncate": 1})
    summary = summarize(run.run)
    assert (summary.contrasts[0].forks, summary.contrasts[0].cost) == (None, "cheaper")
    assert "coupling is worth nothing" in markdown(summary)
