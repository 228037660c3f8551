"""Inputs in the shape of real files and public bug reports, each with its known answer."""

import pytest

import tarebench
from tarebench.analysis.imported import analyze_sources
from tarebench.importers import Pricer, Source


@pytest.fixture
def case(data):
    def case(name, *files, control="plain"):
        folder = data.parent / "cases" / name
        sources = [Source(folder / file) for file in files]
        return analyze_sources(sources, {"control": control}, pricer=Pricer(list(folder.glob("conf"))))

    return case


def solved(summary):
    return [(arm.solved, arm.trials) for arm in summary.arms.values()]


def change(summary):
    return round(100 * summary.contrasts[0].cost_per_solved_ratio.value - 100, 1)


def test_each_terminal_bench_attempt_counts(case):
    assert solved(case("terminal-bench-attempts", "plain.json", "trim.json")) == [(80, 100), (20, 100)]


def test_harbors_zero_costs_make_no_saving(case):
    summary = case("harbor-zero-cost", "plain", "trim")
    assert (summary.contrasts[0].cost, summary.unknown_calls) == ("inconclusive", 10)
    assert "read as unknown, in 10 trials" in summary.warnings[0]


def test_harbors_zero_costs_can_be_priced_with_all_the_others(data):
    jobs = {arm: data.parent / "cases/harbor-zero-cost" / arm for arm in ("plain", "trim")}
    summary = tarebench.analyze(jobs, "plain", columns={"cost_usd": ""})
    assert (change(summary), summary.unknown_calls) == (0, 0)


def test_old_inspect_input_holds_the_cached_tokens(case):
    assert change(case("inspect-old-cached-tokens", "plain.json", "trim.json")) == 47.8


def test_an_old_eval_is_priced_from_its_samples(case):
    arms = case("inspect-old-eval", "plain.eval", "trim.eval").arms.values()
    assert [arm.cost_usd / arm.trials for arm in arms] == pytest.approx([0.003, 0.003])


def test_a_nested_cost_is_read_by_its_total(case):
    summary = case("nested-cost", "records.jsonl", control="baseline")
    assert change(summary) == 25 and not any(
        "price" in each or "not read" in each for each in summary.warnings
    )


def test_grades_and_costs_are_joined(case):
    summary = case("grades-and-costs-apart", "results.jsonl", "grades.jsonl")
    assert (solved(summary), change(summary)) == ([(6, 8), (6, 8)], 10)


def test_an_object_keyed_by_task_is_a_table(case):
    summary = case("per-instance-details", "plain.json", "trim.json")
    assert (solved(summary), change(summary)) == ([(6, 8), (6, 8)], -20)
