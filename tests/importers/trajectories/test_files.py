import json

import pytest

from tarebench.core.errors import InputError
from tarebench.importers.trajectories import Skipped, read_trajectories
from tarebench.wire.anthropic.messages import of_type


def assert_well_formed(run):
    assert [m["role"] for m in run.messages] == (["user", "assistant"] * len(run.messages))[
        : len(run.messages)
    ]
    calls = list(of_type(run.messages, "tool_use"))
    assert len({call["id"] for call in calls}) == len(calls)
    assert {call["name"] for call in calls} <= {tool["name"] for tool in run.tools}
    for asked, answered in zip(run.messages[1::2], run.messages[2::2], strict=False):
        ids = {call["id"] for call in of_type([asked], "tool_use")}
        assert {block["tool_use_id"] for block in answered["content"][: len(ids)]} == ids
        assert len(list(of_type([answered], "tool_result"))) == len(ids)


def call(id, **arguments):
    return {"id": id, "function": {"name": "look", "arguments": json.dumps(arguments)}}


def test_real_runs_keep_every_step_and_pair_every_call(data):
    runs = list(read_trajectories([data / "tau-bench", data / "swebench/trajectories"]))
    assert [run.source for run in runs] == ["tau-bench"] * 200 + ["swe-agent"] * 8
    assert len({run.id for run in runs}) == 208
    assert sum(len(run.steps) for run in runs[:200]) == 2454
    for run in runs:
        assert_well_formed(run)
        assert run.system
        assert "No result was recorded" not in json.dumps(run.messages)


def test_repeated_ids_and_lost_results_still_give_a_valid_conversation(tmp_path):
    turns = [
        {"role": "user", "content": "go"},
        {"role": "assistant", "content": None, "tool_calls": [call("a", n=1), call("b", n=2)]},
        {"role": "user", "content": "wait"},
        {"role": "tool", "tool_call_id": "b", "content": "two"},
        {"role": "assistant", "content": None, "tool_calls": [call("a", n=3)]},
        {"role": "tool", "tool_call_id": "a", "content": "three"},
        {"role": "tool", "tool_call_id": "z", "content": "stray"},
    ]
    (file := tmp_path / "named.txt").write_text(json.dumps([{"task_id": 1, "traj": turns}, {"traj": 3}]))
    [run] = read_trajectories([file, file], skipped := Skipped())
    assert_well_formed(run)
    assert skipped == {"malformed runs": 1}
    assert run.messages[-1]["content"][0]["content"] == "three"


def test_a_demonstration_is_not_taken_for_steps(tmp_path):
    history = [
        {"role": "assistant", "content": "shown", "action": "ls", "is_demo": True},
        {"role": "user", "content": [{"type": "text", "text": "fix it"}]},
        {"role": "assistant", "content": "", "action": "look", "tool_calls": [call("a")]},
        {"role": "tool", "tool_call_ids": ["a"], "content": "seen"},
    ]
    (tmp_path / "one.traj").write_text(json.dumps({"history": history}))
    [run] = read_trajectories([tmp_path])
    assert_well_formed(run)
    assert run.steps == [1]
    assert run.messages[2]["content"][0]["content"] == "seen"


@pytest.mark.parametrize(
    ("content", "message"), [("[" * 9999, "200 deep"), ('[{"traj"', "not JSON"), ("{}", "no recorded run")]
)
def test_a_named_file_that_holds_no_run_is_refused(tmp_path, content, message):
    (file := tmp_path / "runs.json").write_text(content)
    with pytest.raises(InputError, match=message):
        list(read_trajectories([file]))
