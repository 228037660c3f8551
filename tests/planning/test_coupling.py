"""What a plan says of coupled arms."""

import json
from pathlib import Path

import pytest

from tarebench.planning.report import _what_to_do
from tests.support.coupled import ScriptedModel
from tests.support.programs import TASK


def recorded(*outputs, tool="bash"):
    """A run in τ-bench's form, with a call for each tool output."""
    turns = [{"role": "user", "content": "Fix it."}]
    for number, size in enumerate(outputs):
        call = {"id": str(number), "function": {"name": tool, "arguments": "{}"}}
        turns.append({"role": "assistant", "content": None, "tool_calls": [call]})
        turns.append({"role": "tool", "tool_call_id": str(number), "content": "x" * size})
    return [*turns, {"role": "assistant", "content": "Done."}]


@pytest.fixture
def plan(cli):
    runs = [recorded(700, 700, 9000), recorded(700, tool="delegate"), recorded(700), recorded(700, 700)]
    rows = [{"task_id": number, "trial": 0, "traj": turns} for number, turns in enumerate(runs)]
    Path("runs.json").write_text(json.dumps(rows))
    return lambda *more: cli("plan", "+experiment=quickstart", "--saving=0", *more)


def test_recorded_runs_show_how_often_each_arm_forks(plan):
    names = "truncate", "routing", "noop", "digest", "terse"
    arms = [f"--arm={name}" for name in names]
    found = json.loads(plan(*arms, "coupled=true", "--trajectories=runs.json", "--json").out)
    cut, routing, noop, digest, terse = map(found["coupling"]["arms"].get, names)
    assert (cut["forked"], routing["forked"], noop["forked"]) == (0.25, 0.25, 0)
    assert 0 < cut["shared"] < routing["shared"] < noop["shared"] == 1
    assert 4 < cut["gain"] < routing["gain"] < 8
    assert (digest["gain"], digest["useless_because"]) == (1, "it changes the first request")
    assert "outside the gateway" in terse["useless_because"]
    unspent = (cut["shared"] + routing["shared"] + 1) * found["likely_usd"] / 6
    assert found["coupling"]["likely_usd"] == pytest.approx(found["likely_usd"] - unspent)
    assert sum("a cost interval for coupled arms takes 20" in each for each in found["warnings"]) == 3


def test_without_recorded_runs_the_settings_still_show_what_cannot_gain(plan):
    text = " ".join(plan("--arm=truncate", "--arm=digest", "coupled=true").out.split())
    assert "worth nothing, because it changes the first request" in text
    assert "give --pilot or --trajectories" in text


@pytest.mark.parametrize(
    ("repeats", "forked", "said"),
    [(12, None, "at least 20 of the 288 trials"), (12, 0.05, "not hold for cut"), (1, 0.5, "24 tasks are")],
)
def test_the_chance_of_a_coupled_plan_comes_with_its_condition(repeats, forked, said):
    found = {"coupled": True, "runs": 0, "arms": {"cut": {"forked": forked, "useless_because": None}}}
    design = {"tasks": 24, "repeats": repeats, "on_these_tasks": True, "text": ["99%"], "overrides": []}
    assumptions = {"saving": {"value": 0.2}, "change": {"value": 0}}
    plan = {"recommended": design, "coupling": found, "assumptions": assumptions}
    assert said in list(_what_to_do(plan, ""))[1]
    assert list(_what_to_do(plan | {"coupling": found | {"coupled": False}}, "")) == ["99%"]


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["local"])
def test_a_pilot_foretells_the_forks_and_the_shared_cost_of_a_coupled_run(experiment, upstream, cli, sandbox):
    files = TASK | {name.replace("rename", "short"): text for name, text in TASK.items()}
    files["suite/short/task.yaml"] = "prompt: script:short\n"
    upstream.answer = ScriptedModel("seq 900", "seq 3000", short=["seq 900"])
    settings = (*upstream.paid, "budget_usd=20", "coupled=true", "suite.path=suite", "suite.limit=2")
    arms = {"cut": {"interventions": [{"kind": "truncate"}]}}
    pilot = experiment(arms, *settings, files=files, sandbox=sandbox)
    said = cli(
        "plan", "--arm=truncate", "suite.path=suite", f"--pilot={pilot.run.path}", "--saving=0", "--json"
    )
    found = json.loads(said.out)["coupling"]
    cut = found["arms"]["truncate"]
    assert (found["runs"], cut["forked"], pilot.summary["coupling"]["arms"]["cut"]["forked"]) == (2, 0.5, 1)
    # The estimate is of the control's calls, and from the length of their text.
    share = pilot.summary["coupling"]["shared_usd"] / sum(
        each.known_usd for each in pilot.calls_of("control")
    )
    assert cut["shared"] == pytest.approx(share, abs=0.1)
    assert cut["gain"] == pytest.approx(2 / (2 - cut["shared"]) / 0.5)


def test_trajectories_that_are_not_there_are_refused(plan):
    result = plan("--trajectories=absent")
    assert result.code == 2 and "There is no file or folder absent" in result.err
