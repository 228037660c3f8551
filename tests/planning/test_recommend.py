import json
import shlex

import pytest

from tarebench.planning import forecast

pytestmark = pytest.mark.slow

THIRTY = "--arm", "mask", "suite=swebench_lite", "suite.size=30", "agent=claude_code", "--saving=25%"


@pytest.fixture(autouse=True)
def _without_the_other_searches(monkeypatch):
    monkeypatch.setattr(forecast, "needed", lambda *_: None)
    for search in ("smallest_saving", "smallest_margin"):
        monkeypatch.setattr(forecast.Forecast, search, lambda *_: None)


def plan(cli, *words):
    result = cli("plan", "--json", *words)
    assert result.code == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize(
    ("words", "narrow", "said"),
    [
        ("repeats=1 limits.cost_usd=1", True, "these 30 tasks only"),
        ("budget_usd=100", True, "Yours can show a saving of"),
        ("suite.size=300 suite.limit=30 budget_usd=400", False, "other tasks like these"),
    ],
)
def test_the_overrides_give_the_stated_chance_within_the_budget(cli, words, narrow, said):
    found = plan(cli, *THIRTY, *words.split())["recommended"]
    assert (found["on_these_tasks"], found["margin"] <= 0.1) == (narrow, True)
    assert said in " ".join(found["text"]) and "where the experiment allows 5" in " ".join(found["text"])
    again = plan(cli, *THIRTY, *words.split(), *found["overrides"])
    assert again["chances"]["saves"] == found["chance"] >= 0.8
    assert again["likely_usd"] == pytest.approx(found["likely_usd"])
    assert again["budget_usd"] == found["budget_usd"] >= 1.5 * again["likely_usd"]
    assert (again["warnings"], again["recommended"]["overrides"]) == ([], [])


def test_the_printed_command_is_the_typed_one_with_the_overrides(cli):
    [line] = [line for line in cli("plan", *THIRTY).out.splitlines() if "tarebench run" in line]
    assert {"--arm=mask", "agent=claude_code", "analysis.on_these_tasks=true"} < set(shlex.split(line))


def test_too_few_tasks_get_no_design(cli):
    assert "Get more tasks" in cli("plan", *THIRTY, "suite.size=5").out
