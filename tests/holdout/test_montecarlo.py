import json

import numpy as np
import pytest

from tarebench.holdout.montecarlo.worlds import SessionWorld
from tarebench.stats import betting
from tarebench.studies import STUDIES


def assess(**scenario):
    study = STUDIES.build({"kind": "holdout_montecarlo", "scenarios": {"one": scenario}})
    return study.tabulate({cell: study.row(cell, 0).figures for cell in study.cells()})


@pytest.mark.slow
def test_the_shipped_study_runs_every_scenario_and_makes_its_page(cli, tmp_path):
    result = cli("run", "+experiment=holdout_montecarlo", "study.scale=0.002", "out=out", "--json")
    summary = json.loads(result.out)
    asked = {each["asks"] for each in summary["scenarios"].values()}
    assert (result.code, summary["evidence"], len(asked)) == (0, "simulated", 8)
    assert "Median sessions until" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("turns_sd", [0, 0.3])
def test_the_truth_is_the_ratio_of_capped_means(turns_sd):
    world = SessionWorld(sessions=600_000, rate=0.5, ratio=0.8, log_sd=1.5, turns_sd=turns_sd)
    assert world.draw(np.random.default_rng(0)).history.ratio == pytest.approx(world.truth, abs=0.01)
    assert world.truth > 0.84


@pytest.mark.slow
@pytest.mark.parametrize("world", [{"log_sd": 2}, {"ratio": 0.8, "rate": 0.5, "log_sd": 0.6}])
def test_looking_after_every_session_keeps_the_level(world):
    summary = assess(asks="errors", world=world | {"sessions": 1500}, histories=500)
    assert summary["scenarios"]["one"]["figures"]["betting"]["value"] <= 0.05


def test_a_method_that_errs_too_often_is_marked_missed(monkeypatch):
    monkeypatch.setattr(betting, "WEIGHTS", betting.WEIGHTS * 8)
    summary = assess(asks="errors", world={"sessions": 500, "rate": 0.5}, histories=100)
    assert summary["missed"] == ["one"] and summary["verdict"].startswith("Missed")


def test_betting_shows_a_saving_much_sooner_than_bernstein():
    world = {"sessions": 10_000, "rate": 0.5, "ratio": 0.8, "turns_sd": 0}
    assert assess(asks="speed", world=world, histories=100)["scenarios"]["one"]["share"] <= 0.4


@pytest.mark.parametrize(("published", "missed"), [(0.12, []), (0.5, ["one"])])
def test_a_figure_far_from_the_published_one_is_marked_missed(published, missed):
    theirs = {"histories": 200, "figures": {"h8": published}}
    assert assess(asks="cusum", world={"sessions": 1000}, histories=100, published=theirs)["missed"] == missed
