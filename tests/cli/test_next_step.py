import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis import analyze, next_step, summarize
from tarebench.core.endings import Ending
from tarebench.core.lock import Registration
from tarebench.core.privacy import shareable_override, storable_override
from tarebench.report.next_step import Origin, what_next
from tarebench.stats.power import Forecast, Layout
from tarebench.stats.simulate import World, draw
from tarebench.store import Run
from tarebench.store.invocation import Invocation

EXPERIMENT = """# @package _global_
defaults: [{override /provider: simulated}]
arms: {plain: {}, cut: {interventions: [{kind: truncate, head: 50, tail: 50}]}}
limits: {steps: 2, cost_usd: 0.2}
"""


def simulated(world, tasks, repeats, seed=0):
    trials = draw(world, tasks, repeats, np.random.default_rng(seed))
    labels = {"task": trials.task.astype(str), "repeat": np.arange(tasks * repeats) // tasks}
    arms = [
        pd.DataFrame(labels | {"arm": arm, "solved": trials.solved[:, n], "cost_usd": trials.cost[:, n]})
        for n, arm in enumerate(["cut", "plain"])
    ]
    return analyze(pd.concat(arms), control="plain")


def origin(writer, available, **fields):
    run = writer().run
    overrides = ("+experiment=mine", "budget_usd=5", "suite.limit=20")
    found = Invocation(overrides=overrides, cwd=run.path.parent, folder=run.path, suite_tasks=available)
    return Origin(run.path, run.manifest.model_copy(update=fields), found, shared=True)


def measuring(ratio):
    """An open contrast on 20 tasks, with this estimate and an interval of 30% either way."""
    summary = simulated(World(), 20, 1)
    (contrast,) = summary.contrasts
    ends = {"value": ratio, "low": ratio / 1.3, "high": ratio * 1.3}
    changes = {"cost_per_solved_ratio": contrast.cost_per_solved_ratio.model_copy(update=ends)}
    changes |= {"decision": "unknown", "unknown_because": "wide_intervals"}
    return summary.model_copy(update={"contrasts": (contrast.model_copy(update=changes),)})


@pytest.mark.slow
def test_the_scaled_sizes_have_about_the_stated_chance_in_simulation():
    world = World(ratio=0.8)
    contrasts = [simulated(world, 20, 3, seed).contrasts[0] for seed in range(5)]
    noises = [next_step.noise(each, 0.05)._replace(distance=-np.log(0.8)) for each in contrasts]
    tasks = int(np.median([each.tasks_needed(3) for each in noises]))
    assert 0.65 < Forecast(world, Layout(tasks, 3), 1).chances().cheaper < 0.92
    tasks = int(np.median([next_step.tasks_for_quality(each, 0.05) for each in contrasts]))
    assert 0.65 < Forecast(world, Layout(tasks), 1).chances().non_inferior < 0.92


def test_tasks_come_before_repeats_and_repeats_have_a_limit(writer):
    summary = measuring(0.85)
    # 20 × (log 1.3 / 2.093)² × (2.802 / log 0.85)² + 1.92 = 95.3
    assert "suite.limit=96 repeats=1 budget_usd=" in what_next(summary, origin(writer, 300))[-1]
    assert "suite.limit=50 repeats=3 " in what_next(summary, origin(writer, 50))[-1]
    (line,) = what_next(summary, origin(writer, 20))
    assert "96 tasks" in line and "repeating them is unlikely to be enough" in line


def test_a_lock_makes_the_new_run_exploratory(writer):
    registration = Registration.model_construct(file="mine.yaml")
    command = what_next(measuring(0.85), origin(writer, 300, registration=registration))[-1]
    assert command.endswith("exploratory=true out=0-96x1")


def test_imported_rows_get_sizes_and_a_decided_arm_gets_nothing(rows):
    (line,) = what_next(measuring(0.85))
    assert "96 tasks (about $" in line and "tarebench" not in line
    assert what_next(analyze(rows(tasks=12, cut=2), control="plain")) == []


@pytest.mark.parametrize(
    ("tasks", "actions", "said"), [(3, None, "it takes at least 6"), (8, {}, "never changed anything")]
)
def test_each_reason_has_its_line(writer, tasks, actions, said):
    written = writer(tasks=tasks)
    written.fill(written.blocks, actions=actions)
    (line,) = what_next(summarize(written.run))
    assert said in line


def test_only_the_terminal_quotes_why_a_run_stopped(writer):
    written = writer()
    stopped = {"ending": Ending.ENGINE_FAULT, "detail": "no socket in /home/me"}
    found = Invocation(overrides=("+experiment=mine",), cwd=Path("/"), folder=written.run.path, **stopped)
    for shared in (True, False):
        lines = what_next(summarize(written.run), Origin(found.folder, written.run.manifest, found, shared))
        assert "containers or workers kept failing" in lines[0] and ("/home/me" in lines[0]) != shared


@pytest.mark.parametrize(
    ("override", "stored", "shared"),
    [
        ("arms.a.interventions=[{kind:truncate,head:5}]", True, True),
        ("suite.only=[a,b]", True, True),
        ("arms.a.interventions=[{kind:note,text:hello}]", True, False),
        ("arms.a={url:gateway.corp:8080}", True, False),
        ("provider.base_url=http://10.0.0.1", True, False),
        ("provider.base_url=https://me:pw@example.com", False, False),
        ("provider.headers.x=abc", False, False),
        ("agent.env={API_KEY:abc}", False, False),
    ],
)
def test_what_a_command_keeps(override, stored, shared):
    blank = override.partition("=")[0] + "=..."
    assert storable_override(override) == (override if stored else blank)
    assert shareable_override(storable_override(override)) == (override if shared else blank)


@pytest.mark.slow
def test_the_commands_on_a_page_work(cli, tmp_path):
    (tmp_path / "my conf/experiment").mkdir(parents=True)
    (tmp_path / "my conf/experiment/mine.yaml").write_text(EXPERIMENT)
    folder = tmp_path / "kept/one"

    def commands():
        page = (folder / "report.html").read_text()
        assert str(tmp_path) not in page
        return [shlex.split(html.unescape(each)) for each in re.findall("<pre><code>tarebench (.*?)<", page)]

    usual = ["+experiment=mine", "sandbox=local", "suite.limit=1", "--config-dir", tmp_path / "my conf"]
    assert cli("run", *usual, f"out={folder}", "budget_usd=0.01").code == 1
    later = cli("report", folder).out
    resume, _ = commands()
    assert "its budget did not cover" in " ".join(later.split())
    assert f"  tarebench {shlex.join(resume)}\n" in later and "budget_usd=1" in resume
    assert cli(*resume).code == 0

    larger, again = commands()
    calls = (folder / "calls.jsonl").read_bytes()
    assert "budget_usd=1" in again and Run(folder).manifest.rerun.endswith("budget_usd=1")
    assert json.loads(cli(*again, "--json").out) == json.loads((folder / "summary.json").read_text())
    assert (folder / "calls.jsonl").read_bytes() == calls and not (tmp_path / "runs").exists()

    assert cli(*larger, "--require", "adopt").code == 3
    assert summarize(Run(tmp_path / "kept/one-8x1")).blocks == 8
