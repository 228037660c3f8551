import json

import pytest


def episode(number, marker=""):
    """A recorded run in τ-bench's form, with two steps that follow a long tool result."""
    turns = [
        {"role": "system", "content": "You serve an airline's customers. " * 10},
        {"role": "user", "content": f"I am PRIVATE-customer {number}, and want a refund.{marker}"},
    ]
    for step, name in enumerate(("get_user", "get_booking")):
        function = {"name": name, "arguments": json.dumps({"id": f"PRIVATE-{number}-{step}"})}
        fields = {f"f{index}": f"value{number}x{step}x{index}" for index in range(60)}
        result = json.dumps({"note": marker.strip()} | fields)
        turns += [
            {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": function}]},
            {"role": "tool", "tool_call_id": "c", "content": result},
        ]
    return {"task_id": number, "traj": [*turns, {"role": "assistant", "content": "It is refunded."}]}


@pytest.fixture
def record(tmp_path):
    def write(runs=20, marker=""):
        path = tmp_path / "recorded.json"
        path.write_text(json.dumps([episode(number, marker) for number in range(runs)]))
        return path

    return write


@pytest.fixture
def study(run, record):
    """Runs an experiment on a few made-up recordings."""

    def command(*overrides, experiment="decision_equivalence", limit=7):
        result = run(f"suite.path={record()}", f"suite.limit={limit}", *overrides, experiment=experiment)
        rows = result.run.path / "rows.jsonl"
        result.rows = [json.loads(line) for line in rows.read_text().splitlines()] if rows.exists() else []
        return result

    return command
