"""What `tasks mine` refuses, and the experiment that it writes."""

import json
import shutil

import pytest

from tarebench.cli.mined_report import _next
from tarebench.cli.starter import write_starter
from tarebench.sandbox.trees import Unreadable
from tarebench.tasks.mined import MinedSuite
from tarebench.tasks.mining.journal import Journal
from tests.support.history import History, fix
from tests.support.mined import add_task, git


@pytest.fixture
def repo(tmp_path):
    with History(tmp_path / "repo") as history:
        history.commit("Add tax", fix("tax"))
    return history.path


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere", "--out", "suite"], "is not a git repository"),
        (["repo", "--out", "repo"], "is no mined suite"),
        (["repo", "--out", "repo/HEAD"], "is a file"),
        (["repo", "--out", "suite", "--since", "2030"], "within those dates"),
        (["repo", "--out", "suite", "--dockerfile", "Dockerfile"], "needs a test command"),
        (["repo", "--out", "suite", "--prompt-model", "claude-sonnet-5-5"], "needs a budget"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, repo, tmp_path, arguments, said):
    before = sorted(tmp_path.rglob("*"))
    done = cli("tasks", "mine", *arguments, "sandbox=local")
    assert done.code == 2 and said in done.err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_second_miner_is_kept_out(cli, repo, tmp_path):
    with Journal.opened(tmp_path / "suite"):
        assert "Another `tasks mine`" in cli("tasks", "mine", "repo", "--out", "suite", "sandbox=local").err


def test_mining_stops_early_if_nothing_can_be_built(cli, tmp_path, monkeypatch):
    with History(tmp_path / "repo") as history:
        for number in range(9):
            history.commit("Fix", {"lib/a.rb": f"a = {number}\n", "spec/a_spec.rb": f"a == {number}\n"})
    monkeypatch.chdir(history.path)
    done = cli("tasks", "mine", "sandbox=local", "--out", tmp_path / "suite")
    assert done.code == 1 and done.err.count("rejected, no environment") == 5
    assert "--dockerfile" in done.out


@pytest.mark.slow
def test_the_starter_for_30_tasks_is_likely_to_adopt_a_saving_of_a_quarter(cli, repo, tmp_path):
    suite = tmp_path / "my suite"
    add_task(suite, repo, fail_to_pass=["test"])
    for number in range(29):
        shutil.copytree(suite / "fix", suite / f"fix-{number}")
    starter = write_starter(suite, {"kind": "auto"}, 150)
    done = cli("plan", "+experiment=starter", "--config-dir", suite / "_conf", "--saving=25%", "--json")
    plan, text = json.loads(done.out), starter.path.read_text()
    assert plan["tasks"] == 30 and plan["chances"]["saves"] == starter.design.chance >= 0.8
    assert f"The margin is {plan['margin'] * 100:g}" in text and "these 30 tasks only" in text
    assert "Run it as it is" in text and "As the experiment stands" not in " ".join(starter.design.text)
    check = f"tarebench tasks check '{suite}' sandbox=docker"
    assert [check in _next(starter, 30, where).what_next for where in ("local", "docker")] == [True, False]


@pytest.mark.slow
def test_the_starter_is_renewed_until_it_is_edited(repo, tmp_path):
    add_task(tmp_path / "suite", repo, fail_to_pass=["test"])
    write_starter(tmp_path / "suite", {"kind": "auto"}, 150)
    path = write_starter(tmp_path / "suite", {"kind": "auto"}, 400).path
    assert "timeout_s: 800" in path.read_text()
    path.write_text(edited := path.read_text() + "seed: 1\n")
    assert write_starter(tmp_path / "suite", {"kind": "auto"}, 150).edited and path.read_text() == edited


def test_a_partial_clone_fetches_nothing(tmp_path):
    with History(tmp_path / "repo", {"old.txt": "Not in the last commit"}) as history:
        history.commit("Add tax", fix("tax"))
        history.commit("Tidy", {"old.txt": None})
    git(history.path, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", history.path.as_uri(), "clone")
    before = sorted((tmp_path / "clone").rglob("*"))
    suite = MinedSuite(tmp_path / "suite")
    with pytest.raises(Unreadable):
        suite.trees.add(tmp_path / "clone", "HEAD^")
    assert sorted((tmp_path / "clone").rglob("*")) == before


def test_a_change_to_very_many_tests_is_not_run(cli, tmp_path):
    with History(tmp_path / "repo") as history:
        history.commit("Change the runner", fix("a") | {f"tests/test_{n}.py": "" for n in range(20)})
    done = cli("tasks", "mine", "repo", "--out", "suite", "sandbox=local")
    assert "a mass edit: 21 files of tests" in done.err


def test_nothing_is_built_for_tests_of_types_alone(cli, tmp_path):
    with History(tmp_path / "repo", {"package.json": '{"scripts": {"test": "jest"}}'}) as history:
        history.commit("Add types", {"index.js": "1;\n", "index.test-d.ts": "2;\n"})
    done = cli("tasks", "mine", "repo", "--out", "suite", "sandbox=local")
    assert "no test ran: jest runs none of its test files" in done.err and "Installing" not in done.err
