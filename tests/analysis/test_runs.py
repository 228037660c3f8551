import pytest

from tarebench.analysis import summarize

CUT = {"kind": "truncate"}


def trial(block, arm):
    return next(each for each in block if each.arm == arm)


def test_a_run_with_no_rows_is_incomplete_and_says_nothing(writer):
    summary = summarize(writer().run)
    assert (summary.complete, summary.contrasts, summary.spend_usd) == (False, (), 0)
    assert "incomplete" in summary.verdict


def test_the_worlds_faults_are_spent_but_not_held_against_the_arm(writer):
    run = writer()
    run.fill(run.blocks[1:], factor=1)
    before = summarize(run.run)
    plain, cut = trial(run.blocks[0], "plain"), trial(run.blocks[0], "cut")
    spent = run.call(plain) + run.call(cut, output=50_000)
    run.end(plain)
    run.call(cut, state="sent", cost_usd=None, known_usd=0, upper_usd=2)
    run.end(cut, ending="provider_outage", solved=None)
    run.call(cut, output=0, attempt=1, status=429, error="rate_limit_error")
    run.call(cut, attempt=1, error="cut_stream", cost_usd=None, known_usd=0.25, upper_usd=1)
    own = run.call(cut, attempt=1)
    run.end(cut, attempt=1)
    summary = summarize(run.run)
    arm = summary.arms["cut"]
    assert summary.complete and not before.complete
    assert arm.cost_usd == pytest.approx(before.arms["cut"].cost_usd + own)
    assert summary.spend_usd == pytest.approx(before.spend_usd + spent + 0.25 + own)
    assert (summary.unknown_calls, summary.spend_upper_usd) == (2, pytest.approx(summary.spend_usd + 2.75))
    assert (arm.faults, arm.endings) == ({"provider_outage": 1}, {"finished": 8})
    assert (arm.mediators.turns_per_trial, arm.mediators.rate_limit_errors) == (1, 1)


@pytest.mark.parametrize(("upper", "cost"), [(0.01, "cheaper"), (5, "inconclusive")])
def test_lost_usage_is_unknown_and_a_verdict_must_survive_its_worst_case(writer, upper, cost):
    run = writer(tasks=20)
    run.fill(run.blocks)
    run.call(trial(run.blocks[0], "cut"), cost_usd=None, known_usd=0, upper_usd=upper)
    summary = summarize(run.run)
    assert summary.arms["cut"].cost_usd is summary.arms["cut"].cost_per_solved_usd is None
    assert summary.contrasts[0].cost == cost


def test_a_dropped_block_leaves_every_arm_and_completes_the_run(writer):
    run = writer()
    run.fill(run.blocks[1:])
    run.end(trial(run.blocks[0], "plain"))
    run.end(trial(run.blocks[0], "cut"), ending="grader_fault", solved=None, dropped=True)
    summary = summarize(run.run)
    assert summary.complete and [arm.trials for arm in summary.arms.values()] == [7, 7]
    assert [block.reason for block in summary.dropped] == ["cut: grader_fault"]


@pytest.mark.parametrize(
    ("upstream", "real", "announced", "evidence"),
    [
        ("real", False, False, "C"),
        ("real", True, False, "D"),
        ("real", True, True, "simulated"),
        ("unverified", True, False, "unverified"),
        ("simulated", True, False, "simulated"),
    ],
)
def test_evidence_comes_from_the_records(writer, upstream, real, announced, evidence):
    run = writer(upstream=upstream, real=real)
    run.call(run.blocks[0][0], simulated=announced)
    assert summarize(run.run).evidence == evidence


@pytest.mark.parametrize(
    ("plain", "arm", "actions", "cost"),
    [
        ({}, {"interventions": [CUT]}, {"truncate": 1}, "cheaper"),
        ({}, {"interventions": [CUT]}, {"truncate": 0}, "not_attributable"),
        ({}, {"interventions": [{"kind": "noop"}]}, {}, "not_attributable"),
        ({"interventions": [CUT]}, {"interventions": [CUT, {"kind": "router"}]}, None, "not_attributable"),
        ({"interventions": [CUT]}, {"interventions": [CUT | {"head": 1}]}, None, "cheaper"),
        ({}, {"model": "claude-haiku-5-5"}, {}, "not_attributable"),
        ({}, {"rework": {"model": "claude-opus-5-5"}}, {}, "not_attributable"),
        ({}, {"agent": {"kind": "builtin", "delegate": True}}, {}, "cheaper"),
    ],
)
def test_a_gap_counts_only_if_what_sets_the_arms_apart_acted(writer, plain, arm, actions, cost):
    run = writer({"plain": plain, "arm": arm})
    run.fill(run.blocks, actions=actions)
    assert summarize(run.run).contrasts[0].cost == cost


@pytest.mark.parametrize("setting", [{"model": "claude-haiku-5-5"}, {"effort": "low"}])
def test_another_model_or_effort_counts_once_the_calls_show_it(writer, setting):
    run = writer({"plain": {}, "arm": setting})
    for block in run.blocks:
        run.call(trial(block, "plain"))
        run.call(trial(block, "arm"), output=500, **setting)
        for each in block:
            run.end(each)
    assert summarize(run.run).contrasts[0].cost == "cheaper"


def test_the_gap_is_split_into_parts_that_add_up(writer):
    run = writer()
    run.fill(run.blocks, factor=1)
    extra = [run.call(trial(block, "cut"), output=0, cache_read=100_000) for block in run.blocks]
    summary = summarize(run.run)
    gap = summary.contrasts[0].gap
    assert gap.by_token_class["cache_read"] == pytest.approx(extra[0])
    assert sum(gap.by_token_class.values()) == pytest.approx(gap.per_trial_usd)
    assert gap.from_turns_usd + gap.from_cost_per_turn_usd == pytest.approx(gap.per_trial_usd)
    assert summary.arms["cut"].mediators.models_served == {"claude-sonnet-5-5": 16}
    assert not summary.warnings


def test_a_warm_first_call_and_a_swapped_model_are_flagged(writer):
    run = writer()
    run.call(trial(run.blocks[0], "cut"), cache_read=5000, served_model="claude-haiku-5-5")
    run.call(trial(run.blocks[0], "plain"), served_model="claude-sonnet-5-5-20260901")
    run.fill(run.blocks)
    warm, swapped = summarize(run.run).warnings
    assert "In 1 trial of cut, the first call read from a cache" in warm
    assert "answered 1 call" in swapped
