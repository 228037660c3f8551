"""The real Codex and OpenCode, built by their Dockerfiles and run against the simulated provider."""

import json

import pytest

from tarebench.core.installed import shipped
from tarebench.core.prices import Usage
from tests.support.programs import TASK, sent_requests

CUTTER = {"kind": "truncate", "head": 40, "tail": 40}
# The simulated model reads this file, so the cutter has something to cut.
LONG = "OTHER = 1\n" * 100 + "# Only the model reads this.\n" + "OTHER = 2\n" * 100
LONG_TASK = TASK | {
    "suite/rename/repo/limits.py": f"LIMT = 3\n{LONG}",
    "suite/rename/solution/limits.py": "LIMIT = 3\n",
}


def check_solved_and_counted_alike(result):
    assert result.code == 0, result.err
    for arm, outcome in result.by_arm.items():
        assert (arm, outcome.ending, outcome.solved) == (arm, "finished", True), outcome.detail
        metered = sum((charge.usage for call in result.calls_of(arm) for charge in call.charges), Usage())
        own = [outcome.claims[f"{kind}_tokens"] for kind in ("prompt", "cache_read", "output")]
        assert own == [metered.prompt, metered.cache_read, metered.output] and all(own)
        assert result.summary["arms"][arm]["mediators"]["claims"]["prompt_tokens"] == metered.prompt
        assert {call.effort for call in result.calls_of(arm)} == {"medium"}
        assert "Only the model reads this" in json.dumps(sent_requests(result, arm))
        was_cut = "Only the model reads this" not in json.dumps(sent_requests(result, arm, upstream=True))
        assert was_cut == bool(outcome.actions.get("truncate")) == (arm != "control")
    assert not any("another trial" in warning for warning in result.summary["warnings"])


@pytest.mark.installs
def test_codex_solves_a_task_with_and_without_a_cutter(experiment):
    arms = {
        "cut": {"interventions": [CUTTER]},
        "older": {"model": "gpt-5.1-codex", "interventions": [CUTTER]},
    }
    settings = ("agent=codex", "model=gpt-6.3-astra", "effort=medium", "suite.path=suite")
    result = experiment(arms, *settings, files=LONG_TASK)
    check_solved_and_counted_alike(result)
    assert ["tools" in sent_requests(result, arm)[0] for arm in ("control", "cut", "older")] == [
        False,
        False,
        True,
    ]


@pytest.mark.installs
def test_opencode_solves_a_task_with_and_without_a_cutter(experiment):
    arms = {"cut": {"interventions": [CUTTER], "model": "gpt-6.3-astra"}}
    result = experiment(arms, "agent=opencode", "effort=medium", "suite.path=suite", files=LONG_TASK)
    check_solved_and_counted_alike(result)
    assert "messages" in sent_requests(result, "control")[0] and "input" in sent_requests(result, "cut")[0]


def test_codex_is_refused_a_model_that_is_not_served_in_its_format(experiment):
    result = experiment({"other": {"effort": "low"}}, "agent=codex", sandbox="local")
    assert (result.code, result.calls) == (2, [])
    assert "model=gpt-6.3-astra" in result.err


def test_the_agents_from_npm_share_the_layer_that_installs_it():
    files = (
        shipped("agents", name, "Dockerfile").read_text() for name in ("claude_code", "codex", "opencode")
    )
    assert len({text[text.index("ARG BASE") : text.index("ARG VERSION")] for text in files}) == 1
