"""What users stored with a6c75ae opens, resumes and verifies."""

import json
from pathlib import Path

import pytest
from tarebench.store.holdout import Holdout


def data(result):
    assert result.code == 0, result.out + result.err
    return json.loads(result.out)


def stored(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def test_a_finished_run_gives_its_figures_and_resumes_with_nothing_to_do(cli, project):
    was, rows = stored("runs/finished"), Path("runs/finished/calls.jsonl").read_bytes()
    for command in ("report runs/finished", "run +experiment=small out=runs/finished"):
        now = data(cli(*command.split(), "--json"))
        assert now["complete"] and now["spend_usd"] == pytest.approx(was["spend_usd"])
        for name, arm in was["arms"].items():
            assert now["arms"][name]["solved"] == arm["solved"]
            assert now["arms"][name]["cost_usd"] == pytest.approx(arm["cost_usd"])
    assert Path("runs/finished/calls.jsonl").read_bytes() == rows


@pytest.mark.slow
def test_a_stopped_run_resumes_and_keeps_what_it_had(cli, project):
    was, rows = stored("runs/stopped"), Path("runs/stopped/trials.jsonl").read_bytes()
    now = data(cli("run", "+experiment=small", "out=runs/stopped", "--json"))
    assert (was["blocks"], now["blocks"], now["complete"], now["run_id"]) == (1, 2, True, was["run_id"])
    assert Path("runs/stopped/trials.jsonl").read_bytes().startswith(rows)


@pytest.mark.slow
@pytest.mark.parametrize("out", ["runs/registered", "runs/new"])
def test_a_run_resumes_or_begins_under_its_lock_with_the_locks_settings(cli, project, upstream, out):
    now = data(cli("run", "+experiment=registered", f"out={out}", "--json"))
    assert now["registered"] and now["complete"] and now["blocks"] == 2
    assert max(call["body"]["max_tokens"] for call in upstream.seen) == 16_000
    assert cli("publish", out, "--name", "two").code == 0
    assert data(cli("verify", "results/registered/two", "--json"))["checked"]["registered run"] == 1


def test_a_decision_equivalence_run_resumes_under_its_lock(cli, project):
    answers = Path("runs/equivalence/answers.jsonl")
    before = answers.read_text().splitlines()
    now = data(cli("run", "+experiment=screen", "out=runs/equivalence", "--json"))
    assert now["registered"] and now["complete"]
    after = answers.read_text().splitlines()
    assert before and after[: len(before)] == before and len(after) == 14


@pytest.mark.parametrize("name", ["registered", "sonnet", "screen"])
def test_a_lock_still_matches_its_experiment(cli, project, name):
    result = cli("register", f"+experiment={name}")
    assert "already registers this" in result.out, result.err


@pytest.mark.slow
def test_the_published_results_verify_and_render(cli, project):
    checked = data(cli("verify", "--json"))["checked"]
    assert (checked["result"], checked["lock"], checked["registered run"]) == (4, 3, 2)
    result = cli("site", "--out", "public")
    assert result.code == 0 and Path("public/index.html").exists(), result.err


def test_a_holdout_store_opens_whole(project):
    store = Holdout(Path("holdout"))
    sessions = store.sessions()
    assert len(sessions) == 8 and {session["arm"] for session in sessions} == {"treated", "holdout"}
    assert sum(session["cost_usd"] for session in sessions) == pytest.approx(8 * 0.00145)
    assert len([entry for entry in store.entries() if entry.call and entry.call.state == "ended"]) == 8
