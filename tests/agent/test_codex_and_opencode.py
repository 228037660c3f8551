"""The real Codex and OpenCode, built by their Dockerfiles and run against the simulated provider."""

import json
import shlex

import pytest

from tarebench.core.installed import shipped
from tarebench.core.prices import Usage
from tests.support.programs import CALL, TASK, sent_requests

CUTTER = {"kind": "truncate", "head": 40, "tail": 40}
TERSE = {"kind": "instructions", "file": "shipped:terse/instructions.md"}
SETTINGS = ("effort=medium", "suite.path=suite")
# The simulated model reads this file, so the cutter has something to cut.
LONG = "OTHER = 1\n" * 100 + "# Only the model reads this.\n" + "OTHER = 2\n" * 100
LONG_TASK = TASK | {
    "suite/rename/task.yaml": TASK["suite/rename/task.yaml"]
    + "test_command: command -v rg apply_patch; shopt login_shell\n",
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
        assert {call.effort for call in result.calls_of(arm)} == {"medium"} and outcome.actions[
            "instructions"
        ]
        assert "Only the model reads this" in json.dumps(sent_requests(result, arm))
        was_cut = "Only the model reads this" not in json.dumps(sent_requests(result, arm, upstream=True))
        assert was_cut == bool(outcome.actions.get("truncate")) == (arm != "control")
    last = json.dumps(sent_requests(result, "control")[-1])
    assert "/rg\\n" in last and "\\toff" in last, "it has ripgrep, and no login shell that would reset PATH"
    assert not any("another trial" in warning for warning in result.summary["warnings"])


@pytest.mark.installs
def test_codex_solves_a_task_with_and_without_a_cutter(experiment):
    cut = {"interventions": [TERSE, CUTTER]}
    arms = {"control": {"interventions": [TERSE]}, "cut": cut, "older": cut | {"model": "gpt-5.1-codex"}}
    result = experiment(arms, "agent=codex", "model=gpt-6.3-astra", *SETTINGS, files=LONG_TASK)
    check_solved_and_counted_alike(result)
    assert ["tools" in sent_requests(result, arm)[0] for arm in arms] == [False, False, True]
    assert "/apply_patch" in json.dumps(sent_requests(result, "control")[-1]["input"][-1])


@pytest.mark.installs
def test_opencode_solves_a_task_with_and_without_a_cutter(experiment):
    arms = {
        "control": {"interventions": [TERSE]},
        "cut": {"interventions": [TERSE, CUTTER], "model": "gpt-6.3-astra"},
    }
    result = experiment(arms, "agent=opencode", *SETTINGS, files=LONG_TASK)
    check_solved_and_counted_alike(result)
    assert "messages" in sent_requests(result, "control")[0] and "input" in sent_requests(result, "cut")[0]
    # It knows the price of the first model only.
    assert result.by_arm["control"].claims["cost_usd"] == pytest.approx(
        sum(call.cost_usd for call in result.calls_of("control"))
    )
    assert "cost_usd" not in result.by_arm["cut"].claims


def test_an_agents_own_account_of_a_failure_is_read(experiment):
    def failing(kind, *lines):
        printed = "\n".join(lines)
        script = f"{CALL}call()\nif 'Use no tools' not in input():\n    print({printed!r})\n    exit(1)"
        return {"agent": {"kind": kind, "command": f"python3 -c {shlex.quote(script)}"}}

    full = "Codex ran out of room in the model's context window."
    arms = {
        "codex": failing(
            "codex", '{"type":"turn.completed","usage":[', f'{{"type":"turn.failed","error":"{full}"}}'
        ),
        "opencode": failing(
            "opencode",
            '{"type":"step_finish","part":{"tokens":{"input":7,"cache":null}}}',
            '{"type":"error","error":"It broke."}',
        ),
    }
    arms["codex"]["model"] = "gpt-5.1-codex"
    result = experiment(arms, "suite.path=suite", files=TASK)
    assert (result.by_arm["codex"].ending, result.by_arm["codex"].claims) == ("context_limit", {})
    crashed = result.by_arm["opencode"]
    assert (crashed.ending, crashed.claims["prompt_tokens"]) == ("agent_crash", 7)
    assert "exit status 1: It broke." in crashed.detail


def test_codex_is_refused_a_model_that_is_not_served_in_its_format(experiment):
    result = experiment({"other": {"effort": "low"}}, "agent=codex", sandbox="local")
    assert (result.code, result.calls) == (2, [])
    assert "model=gpt-6.3-astra" in result.err


def test_a_budget_with_no_room_for_an_unlimited_call_is_refused_before_any_spend(experiment):
    settings = ("agent=codex", "model=gpt-6.3-astra", "limits.cost_usd=5", "budget_usd=20")
    result = experiment({"other": {"effort": "low"}}, *settings, sandbox="local")
    assert (result.code, result.calls) == (2, [])
    # At the priority rate, 128,000 tokens out at $40 a million, and 177,680 written to the cache at $10.
    assert "about $13.79 for" in result.err and "budget_usd to 24 plus" in result.err


def test_the_agents_from_npm_share_the_layer_that_installs_it():
    files = (
        shipped("agents", name, "Dockerfile").read_text() for name in ("claude_code", "codex", "opencode")
    )
    assert len({text[text.index("ARG BASE") : text.index("ARG VERSION")] for text in files}) == 1
