import json
import shutil
from pathlib import Path

import pytest
import yaml

from tarebench.core import installed
from tarebench.prereg import locks, registration
from tarebench.publish.results import registered
from tarebench.store import Run
from tests.support.published import LOCK, commit, git, replace, write_experiment

MINE = ("+experiment=mine", "sandbox=local")
RUN = ("run", *MINE, "budget_usd=5", "--json")


@pytest.fixture
def locked(cli, upstream):
    write_experiment(upstream.url)
    assert cli("register", *MINE, "budget_usd=5").code == 0
    commit("conf")


def is_registered(result):
    assert result.code == 0, result.err
    return json.loads(result.out)["registered"]


def test_a_lock_is_readable_and_needs_no_key(cli):
    write_experiment("https://api.anthropic.com")
    result = cli("register", "+experiment=mine")
    assert result.code == 0 and "git init" in result.out
    lock = yaml.safe_load(LOCK.read_text())
    terms = lock["terms"]
    assert lock["hypothesis"] == "Cutting output saves." and terms["analysis"]["margin"] == 0.05
    assert terms["arms"]["cut"]["model"] in terms["prices"] and "builtin_prompts" in terms["versions"]
    assert len(terms["tasks"]) == 1 and terms["exclusions"]["retries"] == 2


@pytest.mark.slow
def test_workers_paths_and_a_smaller_budget_are_no_departure(cli, locked, tmp_path):
    shutil.copytree(installed.shipped("suites", "quickstart"), tmp_path / "copy")
    assert is_registered(cli(*RUN, "workers=1", "out=elsewhere", "suite.path=copy", "budget_usd=4"))
    report = cli("report", "elsewhere").out
    # Only the larger run that it suggests is exploratory.
    assert report.startswith("mine: unverified, registered\n") and "Exploratory" not in report
    other = cli("analyze", "elsewhere", "--margin", "0.3", "--json")
    assert not is_registered(other) and "Exploratory" in other.out


def test_a_departure_is_refused_before_any_call_with_what_differs(cli, locked, upstream):
    changes = ("repeats=2", "suite.limit=2", "analysis.margin=0.2", "budget_usd=6", "hypothesis=Other")
    result = cli(*RUN, *changes, f"provider.base_url={upstream.url}/other")
    assert result.code == 2 and not upstream.seen and "exploratory=true" in result.err
    for key in (
        "repeats: was 1, now 2",
        "tasks: was 1, now 2",
        "margin",
        "at most 5",
        "base_url",
        "hypothesis",
    ):
        assert key in result.err


def test_a_changed_task_is_a_departure(cli, locked, tmp_path):
    shutil.copytree(installed.shipped("suites", "quickstart"), tmp_path / "copy")
    (task,) = yaml.safe_load(LOCK.read_text())["terms"]["tasks"]
    (tmp_path / "copy" / task / "repo" / "HINT").write_text("Look here.")
    assert f"tasks.{task}: was" in cli(*RUN, "suite.path=copy").err


def test_a_task_named_for_a_key_keeps_its_hash(cli):
    write_experiment("https://api.anthropic.com")
    shutil.copytree(installed.shipped("suites", "_template"), "suite/redact-api-key")
    cli("register", "+experiment=mine", "suite.path=suite")
    Path("suite/redact-api-key/repo/HINT").write_text("Look here.")
    assert "tasks.redact-api-key: was" in cli("register", "+experiment=mine", "suite.path=suite").err


def test_an_exploratory_run_is_labelled_and_cannot_be_resumed_into_a_registered_one(cli, locked):
    assert not is_registered(cli(*RUN, "--exploratory"))
    assert not is_registered(cli(*RUN))
    report = cli("report", "runs/mine").out
    assert "exploratory" in report.splitlines()[0] and "Exploratory:" in report


@pytest.mark.slow
def test_a_simulated_run_is_neither_refused_nor_registered(cli, locked):
    replace("conf/experiment/mine.yaml", "provider:", "# provider:")
    assert not is_registered(cli(*RUN, "provider=simulated", "seed=7"))
    invented = ["+experiment=cross_provider", "vars.second_model=sim-small"]
    assert "only in the simulated" in cli("register", *invented).err
    assert "never registered" in cli("register", "+experiment=quickstart").err


def test_a_lock_that_git_does_not_hold_is_refused_with_the_fix(cli, upstream):
    write_experiment(upstream.url)
    cli("register", *MINE)
    assert "git init" in cli(*RUN).err
    commit("conf/experiment")
    assert "is not committed" in cli(*RUN).err and not upstream.seen


def test_a_shipped_lock_outside_git_gives_an_exploratory_run(cli, upstream, monkeypatch, tmp_path):
    write_experiment(upstream.url)
    cli("register", *MINE)
    (tmp_path / "wheel/conf").mkdir(parents=True)
    LOCK.parent.rename(tmp_path / "wheel/conf/prereg")
    monkeypatch.setattr(registration, "shipped", (tmp_path / "wheel").joinpath)
    result = cli(*RUN, "seed=3")
    assert not is_registered(result) and "outside git" in result.err


def test_an_edited_or_rewritten_lock_does_not_count(cli, locked):
    replace(LOCK, "margin: 0.05", "margin: 0.5")
    assert "seal does not match" in cli(*RUN).err
    LOCK.unlink()
    assert "was committed and is gone" in cli("register", *MINE).err
    shutil.copytree("conf", "../" + (other := f"{Path.cwd().name}-conf"))
    cli("register", *MINE, "seed=9", "--config-dir", f"../{other}")
    shutil.copy(f"../{other}/prereg/mine.yaml", LOCK)
    commit("conf")
    assert "not the lock that was first committed" in cli(*RUN, "seed=9").err


@pytest.mark.slow
def test_an_amendment_is_added_beside_the_lock_and_takes_its_place(cli, locked):
    before = LOCK.read_bytes()
    assert "already registers" in cli("register", *MINE).out
    assert "never overwritten" in cli("register", *MINE, "seed=1").err
    assert "needs a reason" in cli("register", *MINE, "seed=1", "--amend", " ").err
    assert cli("register", *MINE, "seed=1", "--amend", "A new seed").code == 0
    commit("conf")
    (entry,) = registered(LOCK.parent, [])
    assert LOCK.read_bytes() == before and entry.state == "not yet run"
    assert [(a.reason, a.changes) for a in entry.amendments] == [("A new seed", ("seed: was 0, now 1",))]
    assert cli(*RUN).code == 2 and is_registered(cli(*RUN, "seed=1"))
    cli("register", *MINE, "seed=1", "--amend", "Too small", "--superseded-by", "larger")
    assert registered(LOCK.parent, [])[0].state == "superseded"
    assert "superseded by larger" in cli(*RUN, "seed=1", "out=again").err


@pytest.mark.slow
def test_resuming_above_the_locks_budget_needs_an_amendment(cli, locked):
    assert is_registered(cli(*RUN))
    assert "at most 5, now 8" in cli(*RUN, "budget_usd=8").err
    cli("register", *MINE, "budget_usd=8", "--amend", "Dearer than planned")
    commit("conf")
    assert is_registered(cli(*RUN, "budget_usd=8"))
    assert not is_registered(cli(*RUN, "budget_usd=9", "exploratory=true"))
    assert Run(Path("runs/mine")).manifest.registration is None


def test_a_shallow_clone_registers_and_says_what_it_cannot_see(cli, locked, tmp_path, monkeypatch):
    git("commit", "--allow-empty", "-m", "Later")
    git("clone", "--depth", "1", tmp_path.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    result = cli(*RUN)
    assert is_registered(result) and "--unshallow" in result.err


def test_what_cannot_be_read_is_left_open_and_the_rest_still_binds(cli, monkeypatch):
    def missing(name):
        raise installed.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(installed.metadata, "version", missing)
    assert cli("register", "+experiment=swebench_served").code == 0
    lock = yaml.safe_load(Path("conf/prereg/swebench_served.yaml").read_text())
    assert set(lock["left_open"]) == {"tasks", "versions"} and lock["terms"]["tasks"]["count"] == 300
    monkeypatch.setattr(installed.metadata, "version", lambda name: "1.0")
    assert "already registers" in cli("register", "+experiment=swebench_served").out
    assert (
        "tasks.count: was 300, now 20" in cli("register", "+experiment=swebench_served", "suite.limit=20").err
    )


@pytest.mark.slow
def test_the_shipped_locks_match_their_experiments(cli, monkeypatch):
    monkeypatch.chdir(installed.shipped())
    for entry in registered(LOCK.parent, []):
        if entry.state == "not yet run":
            result = cli("register", f"+experiment={entry.experiment}")
            assert "already registers" in result.out, result.err


@pytest.mark.parametrize("name", locks.experiments(installed.shipped("conf", "prereg")))
def test_each_shipped_experiment_still_matches_its_lock(cli, name):
    shutil.copytree(installed.shipped("conf", "prereg"), "conf/prereg")
    result = cli("register", f"+experiment={name}")
    assert "already registers this" in result.out, result.err
