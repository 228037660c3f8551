import json
import shlex
from pathlib import Path

import pytest

from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.forecast import plan
from tarebench.setup.benchmark import BenchmarkSetup


def experiment(*words):
    return BenchmarkSetup.of(compose(words)).experiment


def test_arms_need_no_experiment_and_their_order_does_not_matter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("conf/arm").mkdir(parents=True)
    Path("conf/arm/my.tool.yaml").write_text("model: haiku\n")
    found = experiment("--arm=truncate", "--arm=my.tool", "--arm=truncate", "arms.truncate.effort=low")
    assert (found.name, found.analysis.control) == ("compare-my.tool-truncate", "control")
    assert list(found.arms) == ["control", "my_tool", "truncate"]
    assert not found.arms["control"].interventions
    assert (found.arms["my_tool"].model, found.arms["truncate"].effort) == ("claude-haiku-5-5", "low")


def test_they_replace_all_of_an_experiments_arms_but_its_control():
    found = experiment("+experiment=quickstart", "--arm=mask", "--arm=truncate")
    assert set(found.arms) == {"control", "mask", "truncate"}
    assert found.arms["truncate"].interventions[0]["head"] == 400  # The experiment's own, and not the file.
    assert (found.name, found.hypothesis) == ("quickstart-mask-truncate", "")


def test_the_analysis_of_an_arm_that_is_left_out_goes_with_it():
    design = experiment("+experiment=output_cutting", "--arm=mask").analysis
    assert ([gate.arm for gate in design.gates], design.composition, design.margin) == ([None], None, 0.14)


@pytest.mark.parametrize(
    ("name", "message"),
    [("rkt", "no arm 'rkt'. Choose from: compactor, .* rtk,"), ("control", "always there")],
)
def test_a_wrong_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        compose([f"--arm={name}"])


@pytest.mark.slow
def test_a_run_keeps_its_arms_and_reports_the_limits_that_bind(cli):
    words = ["run", "--arm", "mask", "provider=simulated", "sandbox=local", "suite.limit=1", "limits.steps=1"]
    result = cli(*words)
    said = " ".join(result.out.split())
    assert "Limits cut trials short: 1 of 1 in control, 1 of 1 in mask." in said
    assert "start a new run with limits.steps=3" in said
    folder = Path("runs/compare-mask-simulated")
    rows = (folder / "trials.jsonl").read_bytes()
    rerun = shlex.split(json.loads((folder / "manifest.json").read_text())["rerun"])
    assert cli(*rerun[1:]).code == 0
    assert (folder / "trials.jsonl").read_bytes() == rows
    [command] = [line for line in result.out.splitlines() if "tarebench run" in line]
    assert "--arm=mask" in command
    warnings = plan(
        BenchmarkSetup.of(compose(["--arm=mask", "suite.limit=1"])), Assumptions(pilot=folder, saving=0)
    )["warnings"]
    assert any("Limits cut short 100% of the pilot's trials" in each for each in warnings)
