import pytest

from tarebench.config import compose
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.cost import likely_trials, limit_warnings, raised_limits
from tarebench.setup.benchmark import BenchmarkSetup

VERIFIED = "suite=swebench_verified agent=claude_code model=claude-sonnet-4-6"


def planned(words, earlier=None):
    setup = BenchmarkSetup.of(
        compose(["arms={a:{},b:{}}", "name=x", *words.split()], needs_experiment=False), earlier
    )
    return setup, likely_trials(setup, Assumptions(), {}, {})


@pytest.mark.parametrize(
    ("words", "paid"),
    [
        (VERIFIED, 1.47),
        ("agent=claude_code model=claude-sonnet-4-6", 0.54),
        ("suite=swebench_multilingual effort=max", 3),
    ],
)
def test_a_trial_costs_what_others_paid_and_the_default_limits_do_not_bind(words, paid):
    setup, trials = planned(words)
    assert trials["a"].usd == pytest.approx(paid, rel=0.05)
    assert trials["a"].cut_short(setup.experiment.limits) < 0.03


def test_an_old_run_or_lock_keeps_its_limits_and_is_told_that_they_bind():
    old = {"steps": 50, "seconds": 1800, "cost_usd": 1}
    setup, trials = planned(VERIFIED, {"limits": old})
    assert setup.experiment.limits.model_dump() == old
    # Of the published trials, 61% exceeded these.
    assert 0.45 < trials["a"].cut_short(setup.experiment.limits) < 0.65
    [warning] = limit_warnings(setup, trials)
    assert "cut short by limits.steps=50 or limits.cost_usd=1." in warning
    assert not raised_limits(*planned(f"{VERIFIED} {warning.partition('Set ')[2]}"))


def test_a_mined_suite_has_the_limits_of_its_heaviest_agent_unless_they_are_stated(tmp_path):
    (tmp_path / "fix").mkdir()
    (tmp_path / "fix/tests.json").touch()
    agent = "{kind:command,command:mine}"
    setup, trials = planned(f"suite.path={tmp_path} arms.b.agent={agent} limits.seconds=60")
    assert setup.experiment.limits.model_dump() == {"steps": 250, "seconds": 60, "cost_usd": 6}
    assert (trials["a"].turns, trials["b"].turns) == (36, 53)


def test_a_limit_that_a_setting_refers_to_has_that_value():
    setup, _ = planned(VERIFIED + " agent.env.TURNS=${limits.steps}")
    assert int(setup.experiment.arms["a"].agent["env"]["TURNS"]) == setup.experiment.limits.steps == 50


@pytest.mark.slow
def test_a_paid_run_is_warned_before_it_spends(cli, upstream):
    words = f"provider.base_url={upstream.url} sandbox=local limits.steps=2 budget_usd=0.01"
    result = cli("run", "--arm", "mask", *words.split())
    assert "are likely to be cut short by limits.steps=2" in result.err
    assert not upstream.seen
