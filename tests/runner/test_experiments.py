"""The shipped experiments."""

import json

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.config import choices, compose
from tarebench.setup.benchmark import BenchmarkSetup

SMALL, MID, FRONTIER = "claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"
# For each experiment: the models that must answer in each arm, and what its report must hold.
SHIPPED = {
    "outcome_tiers": ([{FRONTIER}, {MID}, {SMALL}], "the router"),
    "routing_four_arm": ([{FRONTIER}, {FRONTIER, MID}, *[{FRONTIER, MID, SMALL}] * 2], "downshifted"),
    "output_cutting": ([{MID}, {MID, SMALL}, {MID}, {MID, SMALL}], "if they compose"),
    "effort": ([{MID}] * 3, "low vs high"),
    "cross_provider": ([{MID, SMALL}, {MID, "gpt-5-nano"}], "of which coordination"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", choices("experiment"))
def test_it_composes_and_plans_with_no_key_or_engine(cli, monkeypatch, name):
    monkeypatch.setenv("DOCKER_HOST", "unix:///nonexistent/docker.sock")
    result = cli("plan", f"+experiment={name}", "--json", "--saving", "0.4")
    plan = json.loads(result.out)
    assert result.code == 0 and plan["worst_usd"] >= plan["likely_usd"] >= 0
    assert name not in SHIPPED or plan["chances"]["saves"] > 0.8


@pytest.mark.parametrize("name", SHIPPED)
def test_it_runs_end_to_end_in_docker(run, docker, name):
    task = "trivial-cli-zero-option" if name in ("outcome_tiers", "effort") else "shop-rename-abbreviations"
    certain = ["provider=simulated", "provider.solve_chance=1", "provider.delegate_chance=1"]
    result = run(*certain, f"suite.only=[{task}]", "repeats=1", experiment=name, sandbox="docker")
    models, said = SHIPPED[name]
    assert result.code == 0 and all(outcome.solved for outcome in result.outcomes) and said in result.out
    assert [set(arm["mediators"]["models_served"]) for arm in result.summary["arms"].values()] == models


@pytest.mark.slow
@pytest.mark.parametrize("name", SHIPPED)
def test_a_large_saving_at_equal_quality_reads_saves_at_the_shipped_size(name):
    setup, rng = BenchmarkSetup.of(compose([f"+experiment={name}"])), np.random.default_rng(0)
    experiment = setup.experiment
    rows = [
        {"task": task.id, "category": task.category, "arm": arm, "repeat": repeat, "solved": solved}
        | {"cost_usd": size * 0.5**place * rng.lognormal(0, 0.3)}
        for task in setup.suite.outline()
        for size in [rng.lognormal()]
        for repeat in range(experiment.repeats)
        for shared in [rng.random() < 0.8]
        for place, arm in enumerate(experiment.arms)
        for solved in [rng.random() < 0.8 if rng.random() < 0.1 else shared]
    ]
    summary = analyze(pd.DataFrame(rows), design=experiment.analysis)
    assert all(contrast.saves for contrast in summary.contrasts if contrast.primary)


@pytest.mark.slow
def test_routing_plans_on_the_hard_tasks_of_verified(cli):
    suite = ["suite=swebench_verified", "suite.difficulty=hard"]
    result = cli("plan", "+experiment=routing_four_arm", *suite, "repeats=1")
    assert result.code == 0 and "45 tasks × 4 arms" in result.out


@pytest.mark.slow
def test_routing_and_cutting_run_on_a_folder_of_the_users(run, cli):
    assert cli("tasks", "new", "mine/first").code == 0
    certain = ["provider=simulated", "provider.solve_chance=1", "provider.delegate_chance=1"]
    result = run(*certain, "suite.path=mine", "repeats=1", experiment="output_cutting", sandbox="local")
    assert result.code == 0 and [outcome.solved for outcome in result.outcomes] == [True] * 4
    assert "if they compose" in result.out and "was not spent" in result.out
    costs = sum(arm["cost_usd"] for arm in result.summary["arms"].values())
    assert result.summary["spend_usd"] == pytest.approx(costs - result.summary["coupling"]["not_spent_usd"])
    assert cli("publish", result.run.path).code == 0 == cli("verify").code


@pytest.mark.slow
def test_a_run_that_began_apart_resumes_apart_once_its_experiment_is_coupled(run):
    small = ["provider=simulated", "suite=quickstart", "suite.limit=1", "repeats=1"]
    assert run(*small, "coupled=false", experiment="output_cutting").code == 0
    resumed = run(*small, experiment="output_cutting")
    assert resumed.code == 0 and resumed.summary["coupling"] is None
    assert "coupled: was False" in run(*small, "coupled=true", experiment="output_cutting").err
