import json
import subprocess
import sys

import pytest

import tarebench
from tarebench.cli import main
from tests.support.rows import Writer


@pytest.fixture
def analyze(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def analyze(*args, code=0):
        assert main(["analyze", *map(str, args)]) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in args else out

    return analyze


@pytest.fixture
def published(analyze, data):
    return lambda name, control: analyze(data / f"published/{name}.csv", "--control", control, "--json")


@pytest.fixture
def rows(tmp_path):
    def write(name="rows.csv", **costs):
        lines = [f'{task},"{arm}",1,{cost + task / 100}' for arm, cost in costs.items() for task in range(8)]
        (tmp_path / name).write_text("\n".join(["task,arm,solved,cost_usd", *lines]))
        return name

    return write


def solved(summary):
    return {name: arm["solved"] for name, arm in summary["arms"].items()}


def test_the_swebench_run_is_read_as_it_is(published):
    summary = published("distil_swebench_lite_300", "plain")
    (contrast,) = summary["contrasts"]
    assert (solved(summary), contrast["tasks"]) == ({"plain": 210, "distil": 201}, 299)
    assert (round(contrast["mcnemar_p"], 4), round(summary["spend_usd"], 2)) == (0.1221, 15.25)
    assert round(contrast["cost_per_solved_ratio"]["value"], 3) == 1.174
    assert "dearer, quality inconclusive" in summary["verdict"]


def test_the_grades_only_run_lists_its_grader_error(published):
    summary = published("distil_swebench_lite_300_search_verbatim", "plain")
    assert solved(summary) == {"plain": 210, "distil": 204}
    assert round(summary["contrasts"][0]["mcnemar_p"], 4) == 0.3449
    assert [block["reason"] for block in summary["dropped"]] == ["plain: grader_error"]


def test_the_pilot_uses_its_whole_cost_and_gets_no_verdict(published):
    summary = published("tokentrial_pilot", "baseline")
    per_solved = {name: round(arm["cost_per_solved_usd"], 6) for name, arm in summary["arms"].items()}
    assert per_solved == {"baseline": 0.005408, "noop": 0.004868, "rtk": 0.004574, "caveman": 0.003829}
    assert summary["verdict"].startswith("No verdict")


def test_the_outcome_suite_needs_no_mapping_and_no_price(published):
    summary = published("downshift_outcome_suite", "frontier")
    assert solved(summary) == {"small": 27, "mid": 31, "frontier": 40}
    easy = {
        name: arm["categories"]["TRIVIAL"]["solved"] + arm["categories"]["SIMPLE"]["solved"]
        for name, arm in summary["arms"].items()
    }
    assert easy == {"small": 16, "mid": 17, "frontier": 20}


def test_the_command_and_the_function_give_one_result(analyze, rows):
    summary = analyze(rows(plain=2, cut=1), "--control", "Plain", "--margin", "0.4", "--json")
    assert summary == tarebench.analyze("rows.csv", control="plain", margin=0.4).to_dict()
    assert (summary["margin"], summary["contrasts"][0]["cost"]) == (0.4, "cheaper")


def test_an_arm_is_named_by_the_user_or_by_its_file(analyze, tmp_path):
    for name in ("lr=1.csv", "x.csv", "a/rows.csv", "b/rows.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("id,ok\n1,yes\n2,no\n")
    sources = "lr=1.csv", "cut=x.csv", "a/rows.csv", "b/rows.csv"
    summary = analyze(*sources, "--column", "solved=ok", "--control", "a", "--json")
    assert solved(summary) == {"a": 1, "b": 1, "cut": 1, "lr=1": 1}


def test_a_design_file_brings_its_gates(analyze, rows, tmp_path):
    gate = "{name: half, require: [{metric: cost_per_solved_ratio, bound: value, at_most: 0.6}]}"
    (tmp_path / "design.yaml").write_text(f"control: plain\ngates: [{gate}]")
    assert analyze(rows(plain=2, cut=1), "--design", "design.yaml", "--json")["gates"][0]["status"] == "pass"


def test_a_run_gets_its_own_verdict_unless_the_design_is_changed(analyze, tmp_path, capsys):
    writer = Writer(tmp_path / "run")
    writer.fill(writer.blocks)
    assert main(["report", "run", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert analyze("run", "--json") == analyze("run", "--control", "plain", "--json") == report
    turned = analyze("run", "--control", "cut", "--json")
    assert turned["contrasts"][0]["cost"] == "dearer" and "exploratory" in turned["warnings"][0]


def test_names_stay_text(analyze, rows):
    name = rows(**{"plain": 2, "<b>|[red]@x\x1b[2J": 1})
    text = analyze(name, "--control", "plain", "--markdown")
    assert r"| \<b\>\|\[red\]\@x" in text and "<b>" not in text and "\x1b" not in text
    text = analyze(name, "--control", "plain")
    assert "<b>|[red]@x" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("rows.csv --control plian", "Did you mean 'plain'?"),
        ("rows.csv", "--control. Choose from: cut, plain"),
        ("rows.csv rows.csv --control plain", "appears twice"),
        ("x=rows.csv --control x", "holds several arms"),
        ("one.csv --control plain", "one arm"),
        ("one.csv other.csv --control plain", "share no task"),
        ("nothing.csv --control plain", "Cannot read nothing.csv"),
        (". --control plain", "is not a run"),
        ("rows.xlsx --control plain", "Save the table as CSV"),
        ("rows.csv --control plain --column solved", "FIELD=COLUMN"),
        ("rows.csv --control plain --column slved=x", "Did you mean 'solved'?"),
        ("rows.csv --control plain --margin 5", "margin"),
        ("rows.csv --control plain --encoding nope", "no text encoding"),
    ],
)
def test_bad_input_is_a_short_error(analyze, rows, tmp_path, args, message):
    rows(plain=2, cut=1), rows("one.csv", plain=2)
    (tmp_path / "other.csv").write_text("task,solved\nelse,1\n")
    assert message in analyze(*args.split(), code=2)


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, tarebench; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
