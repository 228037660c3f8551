"""Writes project/ and interface.json. In a checkout of a6c75ae: PYTHONPATH=. python PATH/freeze.py"""

import contextlib
import io
import json
import os
import shutil
import tempfile
from pathlib import Path

import interface

from tarebench.cli import COMMANDS, main
from tarebench.core.installed import shipped
from tests.studies.equivalence.conftest import episode
from tests.support.live import LONG, TRUNCATE, live
from tests.support.published import commit
from tests.support.upstream import Upstream, error, message

HERE = Path(__file__).resolve().parent
IN_THE_MANUAL = [
    "tarebench.analyze",
    "tarebench.core.errors.InputError",
    "tarebench.core.privacy.scrub",
    "tarebench.store.holdout.Holdout",
]
EXPERIMENTS = {
    "small": """\
defaults: [override /provider: simulated, override /sandbox: local]
arms: {plain: {}, cut: {interventions: [{kind: truncate}, {kind: compact}]}}
effort: xhigh
suite: {limit: 2}
workers: 1
""",
    "registered": """\
defaults: [override /sandbox: local]
hypothesis: Cutting output saves.
arms: {plain: {}, cut: {interventions: [{kind: truncate}]}}
model: own-model
effort: xhigh
suite: {name: tasks, path: tasks}
provider: {base_url: null, backoff_s: 0.001}
repeats: 2
workers: 1
budget_usd: 5
""",
    "sonnet": """\
hypothesis: Masking old output saves.
arms: {plain: {}, mask: {interventions: [{kind: mask}]}}
suite: {name: tasks, path: tasks}
effort: max
""",
    "screen": """\
defaults: [override /suite: decision_points, override /sandbox: local]
hypothesis: Decisions hold.
study: {kind: equivalence}
arms: {grader: {}}
model: own-model
suite: {path: recorded.json, limit: 2}
provider: {base_url: null, backoff_s: 0.001}
workers: 1
budget_usd: 5
""",
}
PRICES = """\
schema: 1
provider: own
source: Invented.
checked: 2026-12-25
endpoint: {base_url: "%s", key_env: ANTHROPIC_API_KEY}
models:
  own-model:
    prices: [{input: 2, output: 10, cache_read: 0.1, cache_write_5m: 2.5, cache_write_1h: 4}]
    efforts: [xhigh]
"""


def cli(command, code=0):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(command.split()) == code, command + out.getvalue()
    return out.getvalue()


def write_project(server):
    for name, text in EXPERIMENTS.items():
        write(f"conf/experiment/{name}.yaml", f"# @package _global_\n{text}")
    write("conf/prices/own.yaml", PRICES % server.url)
    write("recorded.json", json.dumps([episode(number) for number in range(2)]))
    shutil.copytree(shipped("suites", "_template"), "tasks/median")
    for name in ("registered", "sonnet", "screen"):
        cli(f"register +experiment={name}")
    commit("conf")

    cli("run +experiment=small out=runs/finished")
    cli("run +experiment=small out=runs/stopped budget_usd=2.01", 1)
    cli("run +experiment=registered out=runs/whole")
    for name, out in (("registered", "registered"), ("screen", "equivalence")):
        server.script[:] = [message()] * 3 + [error(401, "authentication_error")] * 9
        cli(f"run +experiment={name} out=runs/{out}", 1)
    server.script.clear()
    cli("run +experiment=screen out=runs/screened")
    for run in ("finished", "whole", "screened"):
        cli(f"publish runs/{run} --name one")
    shutil.rmtree("runs/whole")
    shutil.rmtree("runs/screened")

    rows = ["task,arm,solved,cost_usd,status"]
    for task in range(100):
        cost = 0.2 + task % 7 / 100
        tool = ",5,api_error" if task < 15 else f"1,{cost * (0.6 + task % 5 / 50):.4f},finished"
        rows += [f"t{task},plain,1,{cost:.2f},finished", f"t{task},tool,{tool}"]
    write("faults.csv", "\n".join(rows) + "\n")
    cli("publish faults.csv --name one --control plain --credit Nobody --source Invented --licence MIT")
    Path("faults.csv").unlink()

    with live(Path("holdout"), server.url, TRUNCATE, rate=0.5) as proxy:
        for session in range(8):
            proxy.send(LONG, session=f"session-{session}")
    for page in Path("runs").glob("*/report.html"):
        page.unlink()


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def describe():
    listed = [
        f"{each.__name__}.{name}" for each in interface.modules() for name in getattr(each, "__all__", ())
    ]
    types = {}
    return {
        "commands": {name: " ".join(interface.flags(name)) for name in COMMANDS},
        "conf": {
            group: " ".join(sorted(path.stem for path in shipped("conf", group).glob("*.yaml")))
            for group in ("agent", "arm", "engine", "experiment", "provider", "sandbox", "suite")
        },
        "json": {
            command: sorted(interface.json_fields(json.loads(cli(f"{command} --json"))))
            for command in interface.JSON_COMMANDS[::-1]
        },
        "kinds": {
            group: {
                kind: interface.describe(interface.fields(point.load()), types)
                for kind, point in kinds._table.items()
            }
            for group, kinds in sorted(interface.registries().items())
        },
        "names": {
            name: interface.describe(interface.members(interface.resolve(name)), types)
            for name in sorted(listed + IN_THE_MANUAL)
        },
        "types": types,
    }


if __name__ == "__main__":
    os.environ["ANTHROPIC_API_KEY"] = "sk-dummy-key"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), Upstream() as upstream:
        write_project(upstream)
        shutil.rmtree(HERE / "project", ignore_errors=True)
        shutil.copytree(".", HERE / "project", ignore=shutil.ignore_patterns(".git", "__pycache__"))
        write(HERE / "interface.json", json.dumps(describe(), indent=1) + "\n")
