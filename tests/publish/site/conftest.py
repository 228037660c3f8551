"""A user's own results folder, with hostile names and every state that a lock can be in."""

import json
import re
import shutil
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from tarebench.analysis import summarize
from tarebench.cli import main
from tarebench.core.lock import Lock
from tarebench.prereg import locks
from tarebench.publish.site import build
from tarebench.store import Run

ARM, TASK = "<script>alert(1)</script>", "=CMD()"
CREDIT = ["--credit", "<b>Some authors</b>", "--source", "javascript:alert(1)", "--licence", "MIT"]


def command(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def import_rows(results, name, rows, *flags):
    file = results.parent / f"{name}.csv"
    pd.DataFrame(rows).to_csv(file, index=False)
    command("publish", file, "--results", results, "--name", "one", "--control", "plain", *CREDIT, *flags)


def write_lock(results, name, **fields):
    lock = Lock(experiment=name, hypothesis=f"{ARM} is cheaper", written=date(2026, 1, 1), **fields)
    locks.write(results.parent / "conf" / "prereg", lock)
    return lock.sealed()


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    home = tmp_path_factory.mktemp("own")
    results, run = home / "results", home / "run"
    tasks = [TASK, '"><img src=x onerror=alert(1)>', "long" * 40, *(f"t{n}" for n in range(97))]
    rows = [
        {
            "task": task,
            "arm": arm,
            "solved": 1,
            "cost_usd": cost * (1 + n % 5),
            "category": ARM if n % 2 else TASK,
        }
        | {"input_usd": cost * (1 + n % 5) / 4, "output_usd": cost * (1 + n % 5) / 2}
        for n, task in enumerate(tasks)
        for arm, cost in [("plain", 1.0), (ARM, 0.5), (TASK, 30.0), ("items", 1.0)]
    ]
    import_rows(results, "hostile", rows, "--real-model", "--margin", "0.1", "--title", ARM, "--note", ARM)
    nothing = [{"task": "t", "arm": arm, "solved": 0, "cost_usd": 0} for arm in ("plain", "idle")]
    import_rows(results, "nothing_solved", nothing)

    command("run", "+experiment=quickstart", "sandbox=local", "suite.limit=2", "repeats=1", f"out={run}")
    command("publish", run, "--results", results, "--name", "one", "--title", "A simulated agent")

    first = write_lock(results, "waiting", terms={"margin": 0.05, "tasks": [{"id": TASK}], "looks": [0.5]})
    write_lock(results, "waiting", terms={}, amendment=1, amends=first.seal, reason=ARM, changes=(TASK,))
    write_lock(results, "replaced", terms={}, superseded_by="waiting")
    for name, status in (("done", "complete"), ("halted", "stopped")):
        _as_if_registered(results, name, status)
    build(results, home / "site")
    return SimpleNamespace(results=results, site=home / "site", run=run, arm=ARM, task=TASK)


def _as_if_registered(results, name, status):
    """The simulated run's records, altered into those of a real one under a lock."""
    folder = shutil.copytree(results / "quickstart" / "one", results / name / "one")
    lock, design = write_lock(results, name, terms={}), Run(folder).manifest.experiment.analysis
    registration = {"file": lock.file, "seal": lock.seal, "commit": "c0ffee" * 6}
    registration["design"] = design.model_dump(mode="json")
    edit(folder / "manifest.json", upstream="real", registration=registration)
    calls = folder / "calls.jsonl"
    calls.write_text(re.sub(r'"simulated": ?true', '"simulated":false', calls.read_text()))
    (folder / "summary.json").write_text(json.dumps(summarize(Run(folder)).to_dict()))
    edit(folder / "publication.json", experiment=name, title=name, status=status, harness_check=False)


@pytest.fixture
def results(own, tmp_path):
    """A copy of one result, to spoil."""
    shutil.copytree(own.results / "quickstart", tmp_path / "results" / "quickstart")
    return tmp_path / "results"


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The project's own site."""
    out = tmp_path_factory.mktemp("published")
    build(Path(__file__).parents[3] / "results", out)
    return out


@pytest.fixture(name="edit")
def edit_fixture():
    return edit
