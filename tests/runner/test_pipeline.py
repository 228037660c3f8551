"""The whole path, from the command line to the verdict."""

import json
import random
from importlib.util import find_spec

import pytest

from tarebench.config import compose
from tarebench.setup.benchmark import BenchmarkSetup
from tests.support.upstream import call, message, usage


@pytest.mark.slow
def test_a_planted_cost_effect_is_recovered_and_the_aa_arm_never_saves(run, cli):
    planted = [
        "provider.effects.truncate.cost=0.5",
        "provider.effects.aa.cost=0.5",
        "provider.solve_chance=1",
    ]
    once = ["arms.truncate.interventions.0.head=900", "arms.truncate.interventions.0.tail=900"]
    result = run(*planted, *once, "analysis.margin=0.45")
    assert result.code == 0 and result.summary["evidence"] == "simulated" and "SIMULATED" in result.out
    contrasts = {contrast["arm"]: contrast for contrast in result.summary["contrasts"]}
    for contrast in contrasts.values():
        ratio = contrast["cost_per_solved_ratio"]
        assert ratio["low"] < 0.5 < ratio["high"] < 0.7
    assert (contrasts["truncate"]["cost"], contrasts["truncate"]["saves"]) == ("cheaper", True)
    assert (contrasts["aa"]["cost"], contrasts["aa"]["saves"]) == ("not_attributable", False)
    assert json.loads(cli("report", result.run.path, "--json").out) == result.summary

    first_calls = {call.trial.id: call for call in reversed(result.calls)}
    assert len(first_calls) == 24 and not any(call.usage.cache_read for call in first_calls.values())
    assert all(call.usage.cache_read for call in result.calls if call not in first_calls.values())
    predictions = (result.run.path / "predictions/truncate/predictions.jsonl").read_text().splitlines()
    assert len(predictions) == 8 and all(
        "diff --git" in json.loads(line)["model_patch"] for line in predictions
    )


@pytest.mark.slow
def test_spend_equals_an_independent_servers_ledger(run, upstream, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{upstream.url}/inherited")
    rng = random.Random(1)

    def answer(request):
        turn = len(request["messages"])
        counts = usage(*(rng.randrange(700) for _ in range(5)))
        return message(*[call("bash", turn, command="ls")] * (turn < 5), usage=counts)

    upstream.answer = answer
    result = run(*upstream.paid, "budget_usd=5")
    assert result.code == 0 and len(upstream.seen) == 72
    assert abs(result.summary["spend_usd"] - float(upstream.dollars)) < 1e-6
    assert (result.summary["evidence"], result.summary["unknown_calls"]) == ("unverified", 0)
    assert {seen["path"] for seen in upstream.seen} == {"/v1/messages"}
    assert not any(
        b"sk-dummy-key" in path.read_bytes() for path in result.run.path.rglob("*") if path.is_file()
    )


def test_blocks_are_whole_shuffled_and_fixed_by_the_seed():
    def blocks(seed):
        experiment = BenchmarkSetup.of(
            compose(["+experiment=quickstart", "repeats=2", f"seed={seed}"])
        ).experiment
        return experiment.blocks([f"task{n}" for n in range(30)])

    assert (
        blocks(1) == blocks(1) != blocks(2)
        and len({trial.id for block in blocks(1) for trial in block}) == 180
    )
    assert all(len({(trial.task, trial.repeat) for trial in block}) == 1 for block in blocks(1))
    assert len({tuple(trial.arm for trial in block) for block in blocks(1)}) == 6


def test_the_quickstart_runs_in_docker_and_leaves_no_container(run, docker):
    result = run("suite.limit=2", "provider.solve_chance=1", sandbox="docker")
    assert [outcome.solved for outcome in result.outcomes] == [True] * 6
    assert all(outcome.image.startswith("sha256:") for outcome in result.outcomes)
    label = f"tarebench.run={result.run.manifest.run_id}"
    assert not docker.client.api.containers(all=True, filters={"label": label})


@pytest.mark.skipif(not find_spec("distil"), reason="needs the distil extra")
def test_swebench_served_runs_with_the_real_distil_and_the_official_grader(run, standins):
    certain = ["provider.solve_chance=1", "provider.expand_chance=1"]
    result = run(
        "provider=simulated",
        f"suite.path={standins}",
        *certain,
        experiment="swebench_served",
        sandbox="docker",
    )
    assert (
        result.code == 0 and len(result.outcomes) >= 4 and all(outcome.solved for outcome in result.outcomes)
    )
    assert all(outcome.actions["distil"] for outcome in result.outcomes if outcome.trial.arm == "served")
    assert {call.trial.arm for call in result.calls if call.purpose == "expand"} == {"served"}
    assert all(call.answered for call in result.calls)
    assert sum(not call.usage.cache_read for call in result.calls) == len(result.outcomes)
