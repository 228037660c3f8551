"""The study from its command to its verdict, with the simulated provider."""

import json
import shutil

import pytest

SIMULATED = "provider=simulated"


@pytest.fixture(scope="module")
def recordings(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    shutil.copy(data / "tau-bench" / "gpt-4o-airline.json", folder)
    shutil.copytree(data / "swebench" / "trajectories", folder / "swe")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(("grader", "status"), [("oracle", "pass"), ("null", "void"), ("flip", "fail")])
def test_on_real_recordings_the_oracle_passes_and_the_other_fakes_are_caught(run, recordings, grader, status):
    overrides = [SIMULATED, f"suite.path={recordings}", "suite.limit=8", f"study.grader={grader}"]
    result = run(*overrides, experiment="decision_equivalence")
    assert result.code == 0 and result.summary["evidence"] == "simulated"
    assert result.summary["variants"]["grader"]["status"] == status
    assert {call.trial.task.startswith("gpt-4o-airline") for call in result.calls} == {True, False}


@pytest.mark.slow
def test_the_control_bites_and_expand_recovers_what_compression_lost(study):
    result = study(SIMULATED, limit=20)
    rates = result.summary["variants"]["grader"]["rates"]
    assert rates["trunc_detect"] > 0.8 and rates["equiv_served_expand_act"] > 0.8
    assert max(rates["equiv_served_act"], rates["equiv_distil_act"]) < 0.5 < 0.8 < rates["equiv_expand_act"]
    assert {call.thread for call in result.calls if call.purpose == "expand"} == {
        "newest_expand",
        "served_expand",
    }
    spend = sum(call.cost_usd for call in result.calls)
    assert result.summary["spend_usd"] == pytest.approx(spend)
    assert sum(row["cost_usd"] for row in result.rows) == pytest.approx(spend)
    assert "Held-out cases" in (result.run.path / "report.html").read_text()


def test_a_compressor_that_never_acts_is_not_called_equivalent(study):
    result = study(SIMULATED, "study.grader=oracle", "study.compressor.kind=noop")
    assert result.summary["variants"]["grader"]["status"] == "undecided" and "changed no" in result.out
    assert len(result.calls) == 7 * 5, "with no tool to offer, the views with recovery are not paid for"


def test_distil_can_be_the_compressor(run, data):
    pytest.importorskip("distil")
    overrides = [
        f"suite.path={data / 'swebench/trajectories'}",
        "suite.limit=3",
        "study.compressor.kind=distil",
    ]
    result = run(SIMULATED, *overrides, experiment="decision_equivalence")
    assert result.code == 0 and result.summary["variants"]["grader"]["rates"]["acted_served"] > 0
    assert result.summary["variants"]["grader"]["rates"]["decided"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fakes", "status"),
    [
        (["arms.candidate.grader=flip"], "fail"),
        (["arms.candidate.grader=null"], "fail"),
        (["study.grader=flip"], "void"),
    ],
)
def test_a_broken_grader_cannot_migrate(study, fakes, status):
    result = study(
        SIMULATED, "study.grader=oracle", *fakes, "repeats=1", experiment="model_migration", limit=6
    )
    assert result.summary["candidates"]["candidate"]["status"] == status


@pytest.mark.slow
def test_a_migration_passes_once_explained_and_is_published_without_its_answers(study, cli, tmp_path):
    result = study(SIMULATED, "study.grader=oracle", experiment="model_migration", limit=6)
    folder = result.run.path
    assert "passes all 4 numeric gates" in result.summary["verdict"]
    assert "PRIVATE" in (folder / "answers.jsonl").read_text()
    assert cli("migration", folder, "--explain", "candidate=<b>Nothing</b> differs.").code == 0
    assert json.loads(cli("report", folder, "--json").out)["candidates"]["candidate"]["status"] == "pass"
    elsewhere = json.loads(cli("migration", folder / "rows.jsonl", "--incumbent", "incumbent", "--json").out)
    assert elsewhere["evidence"] == "simulated" and elsewhere["variants"] == result.summary["variants"]

    assert cli("publish", folder, "--name", "one").code == cli("verify").code == 0
    assert cli("site", "--out", "public").code == 0
    shown = [
        path for name in ("results", "public") for path in (tmp_path / name).rglob("*") if path.is_file()
    ]
    for path in [*shown, folder / "report.html"]:
        assert not any(text in path.read_text() for text in ("PRIVATE", str(tmp_path))), path
    assert "&lt;b&gt;Nothing" in (folder / "report.html").read_text()


@pytest.mark.parametrize("name", ["decision_equivalence", "model_migration"])
def test_the_shipped_size_can_pass_and_is_planned_with_no_data(cli, monkeypatch, tmp_path, name):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    plan = json.loads(cli("plan", f"+experiment={name}", "--json").out)
    assert plan["chance_of_passing"] > 0.8 and not plan["warnings"] and not (tmp_path / "cache").exists()
