"""Bad input is a short error that names the fix, and nothing is spent."""

import importlib.metadata

import pytest

from tarebench.config import compose

NO_ENGINE = "unix:///nonexistent/docker.sock"
MINE = """# @package _global_
defaults:
  - /arm@arms.plain: plain
arms:
  short:
    interventions: [{kind: truncate, head: 10}]
"""


@pytest.mark.parametrize(
    ("overrides", "fix"),
    [
        ("repeets=3", "Did you mean 'repeats'?"),
        ("limits.stepz=3", "Did you mean 'steps'?"),
        ("suite.limt=3", "Did you mean 'limit'?"),
        ("provider.base_ur=x", "Did you mean 'base_url'?"),
        ("analysis.margn=0.1", "Did you mean 'margin'?"),
        ("arms.truncate.interventions.0.hed=1", "Did you mean 'head'?"),
        ("arms.truncate.interventions.0.kind=truncat", "Did you mean 'truncate'?"),
        ("analysis.control=contrl", "Did you mean 'control'?"),
        ("provider=antropic", "Did you mean 'anthropic'?"),
        ("model=claude-sonnet-55-6", "has no price"),
        ("model=claude-haiku-4-5 effort=low", "Set effort=null"),
        ("workers=0", "workers: Input should be greater"),
        ("budget_usd=lots", "budget_usd: Input should be a valid number"),
        ("budget_usd=nan", "budget_usd"),
        ("budget_usd=null", "Add budget_usd="),
        ("provider.key_env=NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        ("provider.base_url=localhost:80", "base_url"),
        ("provider.base_url=http://127.0.0.1:99999", "Port out of range"),
        ("provider.http_proxy=127.0.0.1:1", "write an address"),
        ("suite.path=nowhere", "no folder of tasks"),
        ("hypothesis=${HOME}", r"write \${NAME}"),
        ("repeats", "Write KEY=VALUE"),
        ("repeats=[", "does not compose"),
    ],
)
def test_a_bad_override(run, upstream, overrides, fix):
    result = run(*upstream.paid, "budget_usd=5", *overrides.split())
    assert result.code == 2 and fix in result.err and len(result.err) < 500
    assert not upstream.seen and not result.run.started


def test_an_unknown_or_missing_experiment(cli):
    assert "Did you mean 'quickstart'?" in cli("run", "+experiment=quikstart").err
    assert "swebench_served" in cli("run").err


def test_a_missing_extra(run, monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", missing)
    result = run("provider=simulated", experiment="swebench_served")
    assert result.code == 2 and ".[distil]" in result.err and ".[swebench]" in result.err


@pytest.mark.slow
def test_auto_never_gives_this_machine_to_a_real_model(run, upstream, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", NO_ENGINE)
    result = run(*upstream.paid, "budget_usd=5", sandbox="auto")
    assert result.code == 2 and "No Docker engine" in result.err and not upstream.seen
    assert run("suite.limit=1", sandbox="docker").code == 2
    result = run("suite.limit=1", sandbox="auto")
    assert result.code == 0 and result.run.manifest.sandbox["kind"] == "local"


@pytest.mark.slow
def test_a_users_folder_adds_experiments_but_cannot_shadow_ours(run, tmp_path):
    folder = tmp_path / "conf/experiment"
    folder.mkdir(parents=True)
    (folder / "mine.yaml").write_text(MINE)
    result = run("provider=simulated", "suite.limit=1", experiment="mine")
    assert result.code == 0 and list(result.summary["arms"]) == ["plain", "short"]
    (folder / "bare.yaml").write_text("repeats: 2")
    assert "@package _global_" in run(experiment="bare").err
    (folder / "broken.yaml").write_text("arms: [")
    assert run(experiment="broken").code == 2
    (folder / "quickstart.yaml").write_text(MINE)
    assert "Rename yours" in run().err


@pytest.mark.parametrize("name", ["001", "my runs/a,b=(c)", "résultats", "it's"])
def test_a_folders_name_is_taken_as_typed(name):
    assert str(compose(["+experiment=quickstart", f"out={name}"]).folder) == name
