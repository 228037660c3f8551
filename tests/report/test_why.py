"""The causes and the known part of a cost, as a reader meets them."""

import numpy as np
import pytest

from tarebench.analysis import summarize
from tarebench.publish.site.pages import run_page
from tarebench.report.benchmark import document
from tests.support.causes import planted, summary_of


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        ({"turns": 1.5}, "More turns added $"),
        ({"miss": 0.5}, "A lost cache added $"),
        ({"price": 1 / 3}, "A cheaper model saved $"),
        ({"solve": -0.35}, "More failures added $"),
        ({"first": 40}, "One task (t0) added $"),
        ({}, "No cause stands out"),
    ],
)
def test_the_opening_names_the_planted_cause_first(effect, words):
    [line] = document(summary_of(*planted(1, **effect))).opening.why
    assert line.partition("). ")[2].startswith(words)


def test_an_arm_that_solved_nothing_is_said_to():
    arm, control = planted(0, 10)
    assert document(summary_of(arm.assign(solved=0), control)).opening.why[0].startswith("new solved nothing")


@pytest.mark.slow
def test_a_run_on_a_cheaper_model_did_not_write_less(writer):
    run, rng = (
        writer({"plain": {}, "small": {"model": "claude-haiku-4-5"}}, tasks=12),
        np.random.default_rng(0),
    )
    for trial in (trial for block in run.blocks for trial in block):
        model = run.run.manifest.experiment.arms[trial.arm].model
        for _ in range(rng.integers(4, 7)):
            run.call(trial, output=int(rng.integers(200, 400)), cache_read=20_000, model=model)
        run.end(trial)
    [line] = document(summarize(run.run)).opening.why
    assert "A cheaper model saved $" in line and ";" not in line


@pytest.mark.slow
def test_one_trial_of_unknown_cost_leaves_the_known_part_in_the_tables_and_charts(writer):
    run = writer()
    run.fill(run.blocks)
    whole = summarize(run.run).arms["cut"]
    cut = next(trial for trial in run.blocks[0] if trial.arm == "cut")
    run.call(cut, cost_usd=None, known_usd=0.01, upper_usd=1)
    summary = summarize(run.run)
    arm = summary.arms["cut"]
    assert whole.known is arm.cost_usd is arm.cost_per_solved_usd is None
    assert arm.known.cost_usd == pytest.approx(whole.cost_usd + 0.01)
    plain, partial = document(summary).find("arms")[0].rows
    assert partial[3] == f"at least ${arm.known.cost_usd:.4f}" and plain[3].startswith("$")
    manifest, kind = run.run.manifest, {"kind": "test"}
    suite = manifest.suite.model_copy(update={"grader": kind})
    run.run.save(manifest.model_copy(update={"suite": suite, "sandbox": kind, "provider": kind}))
    page = run_page(run.run.path, "benchmark", summary.to_dict())
    assert "at least <span" in page and "Solve rate against cost" in page
    assert "Where the dollars went, per trial, cut (known part)" in page
    assert "cut vs plain, per solved task, shorter output: -$" in page


@pytest.mark.slow
def test_the_demo_rejects_a_tool_that_really_breaks_the_cache(run):
    result = run(experiment="demo")
    text = " ".join(result.out.split())
    assert result.code == 0 and "SIMULATED" in text and "Reject hide_old_output" in text
    assert "). A lost cache added $" in text and "a smaller context saved $" in text
    assert "Why the cost changed" in (result.run.path / "report.html").read_text(encoding="utf-8")
