import json

import pytest

from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.studies import STUDIES
from tarebench.studies.offline import read

SMALL = """\
# @package _global_
study:
  kind: calibration
  scenarios:
    none: {asks: cost, sizes: [[6, 1], [10, 3]], experiments: 10, looks: [0.5]}
    loss: {asks: quality, world: {change: -0.05}, sizes: [[24, 1]], experiments: 50}
    gain: {asks: power, world: {ratio: 0.1}, margin: 0.9, sizes: [[12, 1]], experiments: 10}
"""


@pytest.fixture
def small(cli, tmp_path):
    (tmp_path / "conf/experiment").mkdir(parents=True)
    (tmp_path / "conf/experiment/small.yaml").write_text(SMALL)
    return lambda *overrides, out="out": cli("run", "+experiment=small", f"out={out}", *overrides)


def shipped():
    return STUDIES.build(compose(["+experiment=calibration"]).study)


@pytest.mark.slow
def test_the_summary_and_each_row_can_be_had_again_from_the_folder(small, tmp_path):
    printed = json.loads(small("--json").out)
    manifest, rows = read(tmp_path / "out")
    study = STUDIES.build(manifest.study)
    assert (
        study.summarize(manifest, rows) == json.loads((tmp_path / "out/summary.json").read_text()) == printed
    )
    assert (printed["evidence"], printed["experiments"]) == ("simulated", 80)
    assert [study.row(row.cell, manifest.seed) for row in reversed(rows)] == rows[::-1]
    assert [study.row(row.cell, manifest.seed + 1) for row in rows] != rows
    for damaged in (rows[1:], [*rows, rows[0]]):
        with pytest.raises(InputError, match="none/6x1"):
            study.summarize(manifest, damaged)


@pytest.mark.slow
def test_a_killed_study_resumes_to_the_same_rows(small, tmp_path):
    assert "Bootstrap" in small().out
    path = tmp_path / "out/rows.jsonl"
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    assert small().err.count(" of 4: ") == 1
    assert path.read_bytes() == whole


@pytest.mark.slow
def test_other_work_in_the_folder_is_never_overwritten(small, tmp_path):
    small()
    assert "seed: was 0, now 1" in small("seed=1").err
    (tmp_path / "other").mkdir()
    (tmp_path / "other/manifest.json").write_text("{}")
    assert small(out="other").code == 2
    assert [(path.name, path.read_text()) for path in (tmp_path / "other").iterdir()] == [
        ("manifest.json", "{}")
    ]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("none.world.ratio=0.8", "only if world.ratio is 1"),
        ("loss.margin=0.1", "minus the margin"),
        ("none.world.solve_rate=2", "solve rates must be"),
        ("none.world.tasksd=2", "tasksd"),
        ("gain.asks=faults", "a scenario has faults"),
        ("gain={asks:faults,on_these_tasks:true,faults:{lost:0.5,wasted:20}}", "can leave a true saving"),
    ],
)
def test_a_scenario_that_would_miscount_is_refused(small, override, message):
    result = small(f"study.scenarios.{override}")
    assert result.code == 2
    assert message in result.err


def test_a_cell_over_its_limit_is_marked():
    study = shipped()
    counts = {"non_inferior": 0, "change_covered": 0, "cheaper": 0, "dearer": 0, "saves": 0}
    calm = {"experiments": 1000, "ours": counts, "bootstrap": counts, "graded": counts}
    calm["predicted"] = {"saves": 0.04}
    summary = study.tabulate(
        dict.fromkeys(study.cells(), calm)
        | {
            "no_effect/6x1": calm | {"ours": counts | {"cheaper": 40, "dearer": 40}},
            "no_effect/10x3": calm | {"ours": counts | {"cheaper": 55}},
            "loss/6x1": calm | {"ours": counts | {"non_inferior": 50}},
            "few_tasks/6x1": calm | {"predicted": {"saves": 0.0, "cheaper": 0.06}},
            "faults_restart/100x1": calm | {"ours": counts | {"saves": 50}},
            "stray_fault/100x1": calm | {"graded": counts | {"saves": 80}},
        }
    )
    assert summary["missed"][:3] == ["no_effect/6x1", "loss/6x1", "few_tasks/6x1"]
    assert summary["missed"][3:] == ["faults_restart/100x1", "stray_fault/100x1"]
    assert summary["cells"]["no_effect/10x3"]["status"] == "within_error"


@pytest.mark.slow
def test_the_study_finds_the_bootstraps_false_verdicts():
    figures = shipped().row("no_effect/6x1", 0).figures
    ours, bootstrap = (
        1 - figures[m]["ratio_covered"] / figures["experiments"] for m in ("ours", "bootstrap")
    )
    assert ours < 0.05 and bootstrap > 0.1


@pytest.mark.slow
def test_the_study_finds_the_false_savings_of_the_graded_analysis():
    figures = shipped().model_copy(update={"scale": 0.1}).row("faults_lose_tasks/100x1", 0).figures
    assert figures["ours"]["saves"] == 0 and figures["graded"]["saves"] > figures["experiments"] / 2
