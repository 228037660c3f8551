"""Tables in the shapes that harnesses write, and what is doubted in any rows."""

import json
import os
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from tarebench.core.errors import InputError
from tarebench.holdout.analysis.reader import read_sessions
from tarebench.importers import Format, Source, files, read_trials

ROW = {"arm": "a", "resolved": True, "cost": 2}
GRADES = "task,arm,solved\nx,a,1\ny,a,0\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(texts, **columns):
        texts = {"rows.txt": texts} if isinstance(texts, str) else texts
        for name, text in texts.items():
            Path(name.rpartition("=")[2]).write_text(text)
        rows, notes = read_trials(list(map(Source.parse, texts)), Format(columns))
        return rows.fillna({"solved": -1, "cost_usd": -1, "cost_low_usd": -1}), " ".join(notes)

    return read


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def openhands(task, cost, **more):
    metrics = {"accumulated_cost": cost, "accumulated_token_usage": {"completion_tokens": 9}}
    return {"instance_id": task, "metrics": metrics, "history": [{"cost": 1}], "error": None} | more


@pytest.mark.parametrize(
    "data",
    [
        {"x": ROW},
        {"meta": {"model": "m"}, "results": {"x": ROW}},
        {"x": ROW | {"id": "3f2a", "steps": [{"action": "ls"}]}},
        [{"task": "x", "arm": "a", "report": {"resolved": True}, "usage": {"cost": 2}}],
        [ROW | {"task": "x", "cost": {"input": 0.5, "total": 2}}],
    ],
)
def test_json_of_other_shapes_gives_the_same_row(read, data):
    rows, _ = read(json.dumps(data, indent=1))
    assert rows[["task", "solved", "cost_usd"]].to_numpy().tolist() == [["x", 1, 2]]


def test_a_cost_may_be_an_object_in_some_rows_only(read):
    costs = [None, {"total": 2}, 3]
    rows, _ = read(lines(*(ROW | {"task": task, "cost": cost} for task, cost in enumerate(costs))))
    assert list(rows.cost_usd) == [-1, 2, 3]


def test_long_rows_are_not_held_in_memory(read):
    row = openhands("", 1, arm="a", report={"resolved": False}, result="a" * 2**20, history=["b" * 2**18])
    with (path := Path("output.jsonl")).open("w") as file:
        file.writelines(lines(row | {"instance_id": task}) for task in range(24))
    tracemalloc.start()
    try:
        rows, _ = read_trials([Source(path)])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(rows) == 24 and peak < path.stat().st_size / 2


def test_json_lines_are_limited_by_the_line_and_not_by_the_file(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    text = lines(*(ROW | {"task": task} for task in range(5)))
    assert len(read(text)[0]) == 5
    with pytest.raises(InputError, match="line 6 is over the limit"):
        read(text + lines({"task": "x" * 100}))


@pytest.mark.parametrize("text", [GRADES, json.dumps({"x": ROW, "y": ROW}, indent=1)])
def test_a_pipe_is_read_once(text):
    out, into = os.pipe()
    with os.fdopen(out), os.fdopen(into, "w") as file:
        file.write(text)
        path = Path(f"/dev/fd/{out}")
        file.close()
        assert list(read_trials([Source(path)])[0].task) == ["x", "y"]


def test_openhands_output_is_joined_to_the_graders_report(read):
    report = {"resolved_ids": ["a", "b"], "unresolved_ids": ["c"], "empty_patch_ids": ["d", "e"]}
    output = [
        openhands("a", 1, attempt=1),
        openhands("b", 2, attempt=2),
        openhands("c", 0, attempt=1),
        openhands("d", 4, attempt=1, error="litellm.RateLimitError: secret"),
        openhands("e", 5, attempt=1, error="RuntimeError: Agent reached maximum iteration"),
        openhands("f", 6, attempt=1),
    ]
    rows, notes = read({"x=output.jsonl": lines(*output), "x=report.json": json.dumps(report)})
    assert (list(rows.solved), list(rows.cost_usd)) == ([1, 1, 0, -1, 0, -1], [1, -1, -1, 4, 5, 6])
    assert (rows.cost_low_usd[1], rows.ending[3]) == (2, "provider_error")
    assert "1 trial with a cost had no row" in notes and "secret" not in rows.to_json() + notes


def test_a_runs_status_is_no_grade_where_another_file_grades_it(read):
    costs = "task,arm,status,price\nY,A,infra_error,2\nX,A,success,1\n"
    rows, _ = read({"costs.csv": costs, "grades.csv": GRADES}, cost_usd="price")
    assert rows[["task", "solved", "cost_usd"]].to_numpy().tolist() == [["x", 1, 1], ["y", -1, 2]]


def test_repeats_are_joined_by_number_and_not_by_order(read):
    grades, costs = "task,arm,rep,ok\nx,a,1,1\nx,a,2,0\n", "task,arm,rep,success,cost\nx,a,2,1,5\nx,a,1,1,3\n"
    rows, _ = read({"grades.csv": grades, "costs.csv": costs}, solved="ok")
    assert (list(rows.solved), list(rows.cost_usd)) == ([1, 0], [3, 5])


@pytest.mark.parametrize(
    ("other", "columns", "message"),
    [
        ("task,cost\nx,1\n", {}, "no other file grades the arm 'other'"),
        ("task,arm,cost\nz,a,1\n", {}, "name them alike"),
        ("task,arm,cost\nx,a,1\nx,a,2\n", {}, "appears twice"),
        ("task,arm,rep,cost\nx,a,1,1\nx,a,2,2\n", {}, "has no repeat"),
        ("task,arm,cost\nx,a,1\n", {"cost_usd": "price"}, "no column 'price'"),
        ("task,arm,solved,price\nx,b,1,1\n", {"cost_usd": "price"}, "grades.csv has no column 'price'"),
    ],
)
def test_files_that_cannot_be_joined_say_why(read, other, columns, message):
    with pytest.raises(InputError, match=message):
        read({"grades.csv": GRADES, "other.csv": other}, **columns)


def test_two_costs_for_one_trial_are_refused(read):
    with pytest.raises(InputError, match="two costs"):
        read({"a.csv": "task,solved,cost\nx,1,1\n", "a=b.csv": "task,cost\nx,2\n"})


def test_a_zero_beside_work_is_unknown_and_a_free_failure_is_warned_of(read):
    rows, notes = read("task,arm,solved,turns,cost\nw,a,1,3,1\nx,a,0,3,0\ny,a,1,,0\nz,a,0,,0\n")
    assert list(rows.cost_usd) == [1, -1, -1, 0] and "In a, 1 of 2 failures cost nothing" in notes


def test_a_session_with_turns_did_not_cost_nothing():
    sessions = pd.DataFrame(
        {"arm": "treated", "holdout_rate": 0.1, "cost_usd": [0, 0, 1], "turns": [0, 5, 5]}
    )
    rows, notes = read_sessions(sessions)
    assert list(rows.unpriced) == [False, True, False] and "read as unknown" in notes[0]


def test_a_failure_that_names_the_provider_is_no_grade(read):
    rows = "w,a,0,RateLimitError\nx,a,1,RateLimitError\ny,a,0,proxy_error\nz,a,0,LimitsExceeded\n"
    for column in ("exit_status", "status", "error"):
        assert list(read(f"task,arm,solved,{column}\n{rows}")[0].solved) == [-1, 1, 0, 0]


def test_a_table_may_state_its_cache_lifetime(read):
    header = "task,arm,solved,model,input_tokens,output_tokens,cache_write_tokens,cache_ttl\n"
    rows, _ = read(header + "x,a,1,claude-haiku-4-5,0,0,1000,1h\ny,a,1,claude-haiku-4-5,0,0,1000,5m\n")
    assert list(rows.cost_usd) == pytest.approx([0.002, 0.00125])


def test_input_that_may_hold_the_cache_reads_is_warned_of(read):
    header = "task,arm,solved,model,input_tokens,output_tokens,cache_read\n"
    assert "prompt_tokens=input_tokens" in read(header + "x,a,1,claude-haiku-4-5,1000,9,900\n")[1]


@pytest.mark.parametrize(("last", "warned"), [("1,6", True), ("1,4", False), (",6", False)])
def test_a_task_that_outweighs_the_rest_is_named(read, last, warned):
    notes = read(f"task,arm,solved,cost\nx,a,1,2\ny,a,0,2\nz,a,{last}\n")[1]
    assert ("'z' cost more than all the others together (60% in a)" in notes) == warned
