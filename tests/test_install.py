"""A new environment and an empty folder, as a user has them."""

import json
import os
import subprocess
import sys

import pytest

from tarebench.core.installed import shipped

NEWEST = os.environ.get("TAREBENCH_TEST_NEWEST_PYTHON")
EXPERIMENT = """# @package _global_
suite: {name: mine, path: tasks}
arms:
  plain: {}
  short: {interventions: [{kind: truncate, head: 10, tail: 10}]}
"""
DIGESTS = """
import json
from tarebench.tasks import SUITES
names = "quickstart", "outcome", "agentic"
suites = (SUITES.build({"kind": "folder", "name": name, "grader": {}}) for name in names)
print(json.dumps({task.id: task.digest for suite in suites for task in suite.load()}))
"""


@pytest.mark.skipif(not NEWEST, reason="needs a package index and TAREBENCH_TEST_NEWEST_PYTHON")
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.installs
def test_an_installed_copy_does_all_that_a_checkout_does(tmp_path, source):
    def call(*command, cwd=tmp_path):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if source == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=shipped())
        [target] = tmp_path.glob("*.whl")
    else:
        target = f"git+{shipped().as_uri()}"
    call(sys.executable if source == "wheel" else NEWEST, "-m", "venv", "env")
    python, tarebench = tmp_path / "env/bin/python", tmp_path / "env/bin/tarebench"
    call(python, "-m", "pip", "install", "-q", "--no-compile", target)

    assert json.loads(call(python, "-c", DIGESTS)) == json.loads(call(sys.executable, "-c", DIGESTS))
    quickstart = call(python, "-m", "suites.run", "+experiment=quickstart", "sandbox=local", "suite.limit=2")
    assert "SIMULATED" in quickstart and (tmp_path / "runs/quickstart-simulated/report.html").exists()
    # distil is not installed here, so a plan cannot tell where its arm would fork.
    plan = json.loads(call(tarebench, "plan", "+experiment=swebench_served", "coupled=true", "--json"))
    assert (plan["trials"], plan["coupling"]["arms"]["served"]["forked"]) == (600, None)

    call(tarebench, "tasks", "new", "tasks/first")
    (tmp_path / "conf/experiment").mkdir(parents=True)
    (tmp_path / "conf/experiment/mine.yaml").write_text(EXPERIMENT)
    summary = call(tarebench, "run", "+experiment=mine", "provider=simulated", "sandbox=local", "--json")
    assert [arm["trials"] for arm in json.loads(summary)["arms"].values()] == [1, 1]
    call(tarebench, "publish", "runs/mine-simulated")
    call(tarebench, "verify")
    call(tarebench, "site", "--out", "public")
    assert any("mine" in page.read_text() for page in (tmp_path / "public").glob("*.html"))
