"""Running the real command line."""

import json
from types import SimpleNamespace

import pytest

from tarebench.cli import main
from tarebench.store import Run
from tests.support.upstream import Upstream


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return command


@pytest.fixture
def run(cli, tmp_path):
    """Runs an experiment, by default in local sandboxes, and reads back its folder."""

    def command(*overrides, experiment="quickstart", sandbox="local"):
        folder = tmp_path / "out"
        usual = [f"+experiment={experiment}", f"sandbox={sandbox}", f"out={folder}", "retry_pause_s=0"]
        result = cli("run", *usual, *overrides)
        result.run = Run(folder)
        result.outcomes, result.calls = list(result.run.outcomes), list(result.run.calls())
        summary = folder / "summary.json"
        result.summary = json.loads(summary.read_text()) if summary.exists() else None
        return result

    return command


@pytest.fixture
def upstream(monkeypatch):
    """An independent server, and in `paid` the overrides that make it the provider."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-key")
    with Upstream() as server:
        server.paid = ["provider=anthropic", f"provider.base_url={server.url}", "provider.backoff_s=0.001"]
        yield server
