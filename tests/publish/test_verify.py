import json
import shutil
from pathlib import Path

import pytest

from tarebench.core.installed import shipped
from tarebench.publish.results import load, registered
from tests.support.published import LOCK, commit, git, rehash, replace, write_experiment

DISTIL = "results/distil_swebench_lite/2026-10-02"
RATIO = f"{DISTIL}/summary.json#contrasts.0.cost_per_solved_ratio.value"
MINE = ("+experiment=mine", "sandbox=local", "budget_usd=5")


def copy(experiment):
    shutil.copytree(shipped("results", experiment), Path("results", experiment))
    return load(Path("results"))[0].path


def fails(cli, *words, options=()):
    result = cli("verify", *options)
    assert result.code == 1, result.out + result.err
    assert any(all(word in line for word in words) for line in result.out.splitlines()), result.out


@pytest.mark.slow
def test_the_shipped_results_and_the_figures_that_cite_them_verify(cli):
    result = cli("verify", "--results", shipped("results"), "--json")
    found = json.loads(result.out)
    assert (result.code, found["problems"]) == (0, [])
    assert found["checked"]["call"] and found["checked"]["cited figure"]


def test_a_changed_row_names_its_file_and_the_figure_that_it_moves(cli):
    copy("distil_swebench_lite")
    assert "order of locks and runs was not checked" in cli("verify").out
    replace(f"{DISTIL}/rows.jsonl", "0.013277", "0.013278")
    fails(cli, f"{DISTIL}/rows.jsonl", "has changed")
    rehash(DISTIL)
    fails(cli, "summary.json", "arms.plain.cost_usd")


def test_a_summary_may_differ_in_its_last_digits_and_in_nothing_else(cli):
    copy("distil_swebench_lite")
    path = Path(DISTIL, "summary.json")
    summary = json.loads(path.read_text())
    summary["contrasts"][0]["cost_per_solved_ratio"]["low"] *= 1 + 1e-13
    path.write_text(json.dumps(summary))
    rehash(DISTIL)
    assert cli("verify").code == 0
    replace(path, '"solved": 201', '"solved": 202')
    replace(path, '"evidence": "D"', '"evidence": "E"')
    rehash(DISTIL)
    fails(cli, "arms.distil.solved is 202, but the rows give 201")
    fails(cli, "evidence is 'E'")


@pytest.mark.parametrize("name", ["publication.json", "manifest.json", "summary.json", "rows.jsonl"])
def test_a_damaged_or_missing_file_is_a_finding_and_no_crash(cli, name):
    folder = copy("tokentrial_pilot")
    for text in ("{\n", "[]\n", "{}\n", ""):
        (folder / name).write_text(text)
        fails(cli, name)
    (folder / name).unlink()
    fails(cli, name)


def test_a_changed_price_is_found_in_the_run_and_in_the_price_list(cli, monkeypatch, tmp_path):
    folder = copy("quickstart")
    shutil.copytree(shipped("conf", "prices"), "lists/conf/prices")
    with monkeypatch.context() as patch:
        patch.setattr("tarebench.core.prices.shipped", (tmp_path / "lists").joinpath)
        path = Path("lists/conf/prices/anthropic.yaml")
        path.write_text(path.read_text().replace("output: 10,", "output: 11,"))
        fails(cli, "prices.claude-sonnet-5-5.output is 10.0", "conf/prices has 11.0")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["prices"]["models"]["claude-sonnet-5-5"]["prices"][-1]["output"] += 0.01
    (folder / "manifest.json").write_text(json.dumps(manifest))
    rehash(folder)
    fails(cli, "calls.jsonl: call", "prices of claude-sonnet-5-5")


def test_a_cited_figure_must_round_to_its_result(cli):
    copy("distil_swebench_lite")
    at = f"{DISTIL}/summary.json#"
    good = [
        f'[+17.4%]({RATIO} "change") [**1.17×**]({RATIO}) [$0.0341]({at}arms.plain.cost_per_solved_usd)',
        f"[−3.0 points]({at}contrasts.0.solve_rate_change.value) [D]({at}evidence)",
        f"[dearer]({at}contrasts.0.cost) `[9]({RATIO})`",
    ]
    Path("README.md").write_text("\n".join(good))
    result = cli("verify")
    assert result.code == 0 and "6 cited figures" in result.out
    Path("docs").mkdir()
    bad = [f'[+17.5%](../{RATIO} "change")', f"[E](../{at}evidence)", f"[1](../{at}task)", f"[1]({RATIO})"]
    Path("docs/page.md").write_text("\n".join(bad))
    out = cli("verify").out
    assert "docs/page.md, line 1: it says +17.5%" in out and "is +17.4%" in out
    assert "line 2: it says E" in out and "Did you mean 'tasks'" in out and "no published result" in out


def test_only_a_rerun_finds_rows_that_the_seed_does_not_give(cli):
    scenario = "{asks: quality, world: {change: -0.05}, sizes: [[6, 1], [8, 1], [9, 1]], experiments: 20}"
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/tiny.yaml").write_text(
        f"# @package _global_\nstudy: {{kind: calibration, scenarios: {{a: {scenario}}}}}"
    )
    assert cli("run", "+experiment=tiny").code == 0 == cli("publish", "runs/tiny", "--name", "one").code
    assert "3 repeated cells" in cli("verify", "--rerun").out
    assert "2 repeated cells" in cli("verify", "--sample", "2").out
    replace("results/tiny/one/rows.jsonl", '"experiments":20', '"experiments":21')
    rehash("results/tiny/one")
    assert cli("publish", "results/tiny/one").code == 0 == cli("verify").code
    fails(cli, "cell a/6x1", "experiments is 21, but a rerun gives 20", options=["--rerun"])


@pytest.fixture
def claimed(cli, upstream):
    """A registered run, published and committed."""
    write_experiment(upstream.url)
    cli("register", *MINE)
    commit("conf")
    assert cli("run", *MINE).code == 0
    assert "registered" in cli("publish", "runs/mine", "--name", "one").out
    commit("results")


@pytest.mark.slow
def test_a_registered_result_fails_once_it_or_its_lock_changes(cli, claimed):
    result = cli("verify")
    assert result.code == 0 and "1 registered run" in result.out
    assert registered(LOCK.parent, load(Path("results")))[0].state == "run"
    replace("results/mine/one/manifest.json", '"steps": 50', '"steps": 51')
    fails(cli, "mine.yaml: limits.steps is 50", "manifest.json has 51")
    replace(LOCK, "margin: 0.05", "margin: 0.5")
    fails(cli, str(LOCK), "edited")
    LOCK.unlink()
    fails(cli, str(LOCK), "committed and is gone")


@pytest.mark.slow
def test_the_order_is_checked_where_git_can_show_it(cli, claimed, tmp_path, monkeypatch):
    git("clone", "--depth", "1", tmp_path.as_uri(), "shallow")
    shallow = cli("verify", "--results", "shallow/results")
    assert shallow.code == 0 and "--unshallow" in shallow.out
    shutil.rmtree(".git")
    outside = cli("verify")
    assert outside.code == 0 and "outside git" in outside.out
    commit("conf", GIT_AUTHOR_DATE="2090-01-01T00:00:00Z")
    fails(cli, str(LOCK), "after the run's")
    shutil.rmtree(".git")
    commit("results")
    commit("conf", GIT_AUTHOR_DATE="2001-01-01T00:00:00Z")
    fails(cli, str(LOCK), "does not come before")


@pytest.mark.slow
def test_a_registered_run_cannot_be_reworded_regraded_or_withdrawn(cli, claimed):
    folder = Path("results/mine/one")
    rows = [json.loads(line) for line in (folder / "trials.jsonl").read_text().splitlines()]
    rows[0]["solved"] = not rows[0]["solved"]
    (folder / "trials.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    rehash(folder)
    assert cli("publish", folder).code == 0
    commit("results")
    fails(cli, "trials.jsonl", "not the file that was first committed")
    replace(folder / "manifest.json", "Cutting output saves", "Cutting output costs")
    fails(cli, "mine.yaml: hypothesis", "Cutting output costs")
    shutil.rmtree(folder)
    commit("results")
    fails(cli, str(folder), "registered run was committed and is gone")


def download(folder, *locks):
    """As a reader saves a page's files: among others, and with a lock as text."""
    shutil.copytree(folder, "saved")
    Path("saved/notes.txt").write_text("/home/someone/private")
    for lock in locks:
        shutil.copy(lock, f"saved/{lock.name}.txt")


def test_a_pages_downloads_verify_in_any_folder_until_one_is_changed_or_missing(cli):
    download(shipped(DISTIL))
    assert cli("verify", "saved").code == 0
    replace("saved/rows.jsonl", "0.013277", "0.013278")
    fails(cli, "FAIL saved/rows.jsonl", "has changed", options=["saved"])
    rehash("saved")
    fails(cli, "FAIL saved/summary.json", "arms.plain.cost_usd", options=["saved"])
    Path("saved/LICENSE.txt").unlink()
    fails(cli, "saved/LICENSE.txt", "Save it from the result's page", options=["saved"])


def test_a_copy_of_the_site_verifies_and_the_repository_still_allows_no_other_file(cli):
    folder = copy("quickstart")
    (folder / "tasks.csv").touch()
    assert cli("verify", folder).code == 0
    fails(cli, "tasks.csv", "does not list it")


def test_a_readers_own_prices_do_not_fail_a_download(cli, monkeypatch, tmp_path):
    download(shipped("results/quickstart/2026-12-25"))
    path = shutil.copytree(shipped("conf", "prices"), tmp_path / "conf/prices") / "anthropic.yaml"
    path.write_text(path.read_text().replace("output: 10,", "output: 11,"))
    monkeypatch.setattr("tarebench.core.prices.shipped", tmp_path.joinpath)
    done = cli("verify", "saved")
    assert done.code == 0 and "NOT CHECKED" in done.out and "output is 10.0" in done.out


@pytest.mark.slow
def test_a_registered_download_is_held_to_its_lock(cli, claimed):
    download("results/mine/one", LOCK)
    done = cli("verify", "saved")
    assert done.code == 0 and "1 lock" in done.out and "outside git" in done.out
    replace("saved/manifest.json", '"steps": 50', '"steps": 51')
    fails(cli, "saved/mine.yaml: limits.steps is 50", options=["saved"])
    Path("saved/mine.yaml.txt").unlink()
    fails(cli, "saved/mine.yaml.txt", "missing", options=["saved"])


def test_naming_the_wrong_level_of_the_results_does_not_pass_with_nothing_checked(cli):
    folder = copy("tokentrial_pilot")
    for wrong in (folder, folder.parent):
        fails(cli, str(folder), "was not checked", options=["--results", wrong])


def test_a_row_that_does_not_fit_its_manifest_is_a_finding_and_no_crash(cli):
    folder = copy("quickstart")
    replace(folder / "trials.jsonl", '"arm":"', '"arm":"z')
    fails(cli, "trials.jsonl", "has changed")
