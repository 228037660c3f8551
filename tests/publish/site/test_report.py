import json
import shutil

import pytest

from tarebench.publish.site import templates


def test_a_run_leaves_a_page_that_names_no_path(own):
    page = (own.run / "report.html").read_text()
    assert "Simulated: these figures test the harness" in page
    assert "tarebench run +experiment=quickstart sandbox=local suite.limit=2 repeats=1 out=" in page
    assert str(own.run.parent) not in page


def test_a_run_that_stops_before_its_first_trial_still_has_a_page(run):
    done = run("budget_usd=0.0001", "suite.limit=2")
    assert done.code == 1, done.err
    assert "The run is incomplete" in (done.run.path / "report.html").read_text()


@pytest.mark.slow
def test_a_failing_page_neither_hides_the_verdict_nor_leaves_an_old_one(run, tmp_path, monkeypatch):
    monkeypatch.setattr(templates, "render", lambda *_, **__: 1 / 0)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("an earlier verdict")
    done = run("suite.limit=1", "repeats=1", "--json")
    assert (done.code, json.loads(done.out)) == (0, done.summary)
    assert "report.html was not written" in done.err
    assert not (tmp_path / "out/report.html").exists()


def test_report_writes_the_page_again_but_not_into_a_published_result(cli, own, results, tmp_path):
    folder = shutil.copytree(own.run, tmp_path / "run", ignore=shutil.ignore_patterns("report.html"))
    assert cli("report", folder).code == cli("report", results / "quickstart/one").code == 0
    assert (folder / "report.html").read_text() == (own.run / "report.html").read_text()
    assert not (results / "quickstart/one/report.html").exists()


def test_an_offline_study_is_reported_with_its_own_page(cli, published, tmp_path):
    source = next((published / "results/calibration").iterdir())
    folder = shutil.copytree(source, tmp_path / "run", ignore=shutil.ignore_patterns("publication.json"))
    done = cli("report", folder, "--json")
    assert json.loads(done.out) == json.loads((folder / "summary.json").read_text())
    assert "False cost verdicts" in (folder / "report.html").read_text()
