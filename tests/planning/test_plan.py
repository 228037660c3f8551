import json
import subprocess
import sys

import pytest

from tarebench.config import choices
from tarebench.planning import forecast as planning


@pytest.fixture
def plan(cli, monkeypatch):
    """The command's JSON. The searches take most of a plan's time, and have their own tests."""
    monkeypatch.setattr(planning, "needed", lambda *_: None)
    monkeypatch.setattr(planning, "choose", lambda *_: None)
    for search in ("smallest_saving", "smallest_margin"):
        monkeypatch.setattr(planning.Forecast, search, lambda *_: None)

    def command(*arguments, experiment="swebench_served"):
        result = cli("plan", f"+experiment={experiment}", "--json", *arguments)
        assert result.code == 0, result.err
        return json.loads(result.out)

    return command


@pytest.mark.parametrize("experiment", choices("experiment"))
def test_every_shipped_experiment_has_a_plan(plan, experiment):
    found = plan(experiment=experiment)
    assert found["trials"] >= found["tasks"] * len(found["arms"])
    assert 0 <= found["likely_usd"] <= found["worst_usd"]


@pytest.mark.slow
def test_a_plan_needs_no_key_tool_extra_or_network_and_writes_nothing(tmp_path):
    program = (
        "import sys; from tarebench.cli import main\n"
        "sys.modules.update(dict.fromkeys(['distil', 'swebench', 'datasets', 'huggingface_hub']))\n"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and sys.exit('connected'))\n"
        "sys.exit(main(['plan', '+experiment=swebench_served', 'suite.limit=40']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env={"PATH": ""}, cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "40 tasks × 2 arms × 1 repeat = 80 trials" in done.stdout
    assert "--saving=0.2" in done.stdout
    assert not list(tmp_path.iterdir())


def test_each_arm_is_priced_by_its_own_model(plan):
    tokens = "--turns=2", "--prompt-tokens=1000", "--output-tokens=100", "--tool-tokens=400"
    found = plan(
        "suite.limit=10",
        "repeats=2",
        "model=opus",
        "effort=null",
        "arms.served.model=claude-haiku-4-5",
        *tokens,
    )
    assert (found["arms"], found["tasks"], found["trials"]) == (["plain", "served"], 10, 40)
    assert found["by_arm"]["plain"]["trial_usd"] == pytest.approx((1500 * 5 + 1000 * 0.2 + 200 * 20) / 1e6)
    # This model caches nothing so short.
    assert found["by_arm"]["served"]["trial_usd"] == pytest.approx((2500 * 1 + 200 * 5) / 1e6)
    assert found["likely_usd"] == pytest.approx(20 * (0.0117 + 0.0035))
    assert (found["worst_usd"], found["worst_with_retries_usd"]) == (40, 120)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overrides", "warning", "reachable"),
    [
        ("suite.limit=5 repeats=20 analysis.margin=0.9", "No verdict is possible with 5 tasks", False),
        (
            "suite.limit=6 arms.third={} analysis.margin=0.9",
            "No cost verdict is possible with 6 tasks",
            False,
        ),
        ("suite.limit=24", "cannot show the margin of 5 points: they show 13.8.", False),
        ("suite.limit=80 budget_usd=1.5", "stop the run at once", True),
        ("suite.limit=80 limits.cost_usd=0.01", "cut short by limits.cost_usd", True),
    ],
)
def test_a_design_that_would_waste_money_is_named(plan, overrides, warning, reachable):
    found = plan(*overrides.split())
    assert [warning in each for each in found["warnings"]] == [True]
    assert found["reachable"] == reachable
    # A margin that identical outcomes cannot show is still met when the arm solves more, by luck.
    assert reachable or found["chances"]["saves"] <= (0 if "possible" in warning else 0.05)


@pytest.mark.slow
def test_shared_alpha_and_a_voiding_gate_lower_the_chance(plan):
    design = "suite.limit=30", "analysis.margin=0.25"
    gate = "{name:g,voids:true,require:[{metric:solve_rate_change,bound:value,at_least:0}]}"
    alone = plan(*design)["chances"]["saves"]
    assert plan(*design, "arms.b={}", "arms.c={}")["chances"]["saves"] < alone - 0.05
    assert plan(*design, f"analysis.gates=[{gate}]")["chances"]["saves"] < alone - 0.02


@pytest.mark.slow
def test_a_pilot_file_sets_costs_and_noise_unless_they_are_stated(plan, tmp_path):
    lines = [
        f"t{n};{arm};{'yes' if n % 2 else 'no'};0,{cost}" for n in range(8) for arm, cost in ("a2", "b1")
    ]
    (tmp_path / "rows.csv").write_text("\n".join(["Task;Arm;Solved;Cost_USD", *lines]))
    design = "suite.limit=10", "model=opus", "--pilot", "rows.csv"
    found = plan(*design, "--run-sd", "30%")
    assert found["likely_usd"] == pytest.approx(20 * 0.2)
    assert found["assumptions"]["solve_rate"] == {"value": 0.5, "source": "pilot"}
    assert found["assumptions"]["run_sd"] == {"value": 0.3, "source": "stated"}
    assert any("only 8 tasks" in warning for warning in found["warnings"])
    assert plan(*design, "--pilot-model", "claude-opus-4-8")["likely_usd"] < 0.8 * found["likely_usd"]


@pytest.mark.slow
def test_a_simulated_pilot_run_is_not_passed_off_as_real(plan, run):
    pilot = run("suite.limit=1")
    found = plan("repeats=2", "--pilot", pilot.run.path, experiment="quickstart")
    assert found["likely_usd"] == pytest.approx(pilot.summary["spend_usd"] * found["tasks"] * 2)
    assert any("pilot is simulated" in warning for warning in found["warnings"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--saving=20", "0.2 or 20%"),
        ("--task-sd=nan", "--task-sd"),
        ("--change=0.5", "a solve rate of 120%"),
        ("--pilot=missing.csv", "missing.csv"),
        ("--pilot-model=opus", "goes with a --pilot"),
    ],
)
def test_a_bad_assumption_is_named(cli, option, message):
    result = cli("plan", "+experiment=quickstart", option)
    assert result.code == 2
    assert message in result.err
