"""What a plan says of coupled arms."""

import json
from pathlib import Path

import pytest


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


def test_trajectories_that_are_not_there_are_refused(plan):
    result = plan("--trajectories=absent")
    assert result.code == 2 and "There is no file or folder absent" in result.err
