"""Delegation, routing, cutting, rework and a second provider, with the answer planted."""

import json

import pytest

from tests.support.openai_upstream import MODEL, ChatUpstream
from tests.support.upstream import Upstream, call, message
from tests.support.wires import KITS

SMALL, MID = "claude-haiku-5-5", "claude-sonnet-5-5"
PAIR = ["arms.aa=null", "provider.solve_chance=1"]
ROUTED = ["agent.delegation=true", "arms.aa=null", "arms.truncate.interventions=[{kind:router}]"]


def delegating(request):
    opening = len(request["messages"]) == 1 and any(tool["name"] == "delegate" for tool in request["tools"])
    return message(call("delegate", prompt="List every caller of parse.")) if opening else message()


@pytest.mark.slow
def test_subagents_are_metered_apart_on_the_model_that_the_router_chose(run, upstream):
    upstream.answer = delegating
    result = run(*upstream.paid, *ROUTED, "budget_usd=5", "suite.limit=1")
    [spawn] = next(outcome.spawns for outcome in result.outcomes if outcome.trial.arm == "truncate")
    assert (spawn.requested_model, spawn.chosen_model, spawn.served_model) == (MID, SMALL, SMALL)
    arm = result.summary["arms"]["truncate"]
    seen = arm["mediators"]["delegation"]
    [child] = [call for call in result.calls if call.served_model == SMALL]
    assert (seen["downshifted"], seen["reasons"], child.thread) == (1, {"routed": 1}, spawn.thread)
    assert seen["subagent_usd"] == child.cost_usd
    assert seen["coordination_usd"] == seen["parent_usd"] == pytest.approx(arm["cost_usd"] - child.cost_usd)
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars))


@pytest.mark.slow
def test_a_rewrite_that_was_not_honoured_saves_nothing(run, upstream):
    upstream.answer = lambda request: delegating(request) | {"model": MID}
    summary = run(*upstream.paid, *ROUTED, "budget_usd=5", "suite.limit=1").summary
    seen = summary["arms"]["truncate"]["mediators"]["delegation"]
    assert (seen["downshifted"], seen["not_honoured"]) == (0, 1)
    assert summary["contrasts"][0]["cost"] == "not_attributable"


@pytest.mark.slow
def test_a_router_that_never_fires_is_not_attributable_however_large_the_gap(run):
    never = ["agent.subagent_model=mid", "provider.effects.truncate.cost=0.3", "suite.limit=6"]
    [contrast] = run(*ROUTED, *never).summary["contrasts"]
    assert contrast["cost_per_solved_ratio"]["value"] < 0.6 and contrast["cost"] == "not_attributable"


@pytest.mark.slow
def test_a_cutter_that_breaks_the_cache_is_dearer_though_it_sends_fewer_tokens(run):
    result = run(*PAIR, "arms.truncate.interventions=[{kind:mask,keep:2,batch:1}]")
    control, masked = (sum(arm["mediators"]["tokens"].values()) for arm in result.summary["arms"].values())
    assert masked < control and result.summary["contrasts"][0]["cost"] == "dearer"
    assert all(call.status == 200 for call in result.calls), "edited history must leave no stale thinking"


@pytest.mark.slow
def test_a_cheaper_tier_that_fails_more_is_dearer_per_solved_task(run):
    tiers = ["model=frontier", "arms.truncate={model:mid,interventions:[]}", "repeats=3"]
    summary = run(*PAIR, *tiers, "provider.solve_chance_by_model.mid=0.15").summary
    assert summary["arms"]["truncate"]["cost_usd"] < summary["arms"]["control"]["cost_usd"]
    assert (summary["contrasts"][0]["cost"], summary["contrasts"][0]["quality"]) == ("dearer", "inferior")


@pytest.mark.slow
def test_rework_follows_the_visible_tests_and_is_charged_to_the_task(run):
    arms = ["model=small", "arms.truncate={rework:{model:mid},interventions:[]}", "suite.limit=2"]
    result = run(*PAIR, *arms, "provider.solve_chance_by_model.small=0")
    control, reworked = result.summary["arms"].values()
    assert (control["solved"], reworked["solved"], reworked["mediators"]["rework_rate"]) == (0, 2, 1)
    ours = [call for call in result.calls if call.trial.arm == "truncate"]
    assert {(call.thread, call.served_model) for call in ours} == {("main", SMALL), ("main:rework", MID)}
    assert reworked["cost_usd"] == pytest.approx(sum(call.cost_usd for call in ours))


@pytest.mark.slow
def test_rework_never_learns_from_the_hidden_tests(run, cli, upstream, tmp_path):
    cli("tasks", "new", "suite/one")
    with (tmp_path / "suite/one/task.yaml").open("a") as file:
        file.write("test_command: 'true'\n")
    write = message(call("bash", command="touch new"))
    upstream.answer = lambda request: message() if len(request["messages"]) > 1 else write
    result = run(*upstream.paid, "budget_usd=5", "suite.path=suite", "arms.truncate.rework.model=frontier")
    assert [(outcome.solved, outcome.reworked) for outcome in result.outcomes] == [(False, False)] * 3


@pytest.mark.slow
def test_each_provider_gets_its_own_models_key_and_prices(run, upstream, tmp_path, monkeypatch):
    upstream.answer = delegating
    paid = [*upstream.paid, "budget_usd=20", "suite.limit=1", "repeats=1"]
    invented = run(*paid, "vars.second_model=sim-small", experiment="cross_provider")
    assert "only in the simulated provider" in invented.err
    assert "has no price" in run(*paid, "vars.second_model=second/tiny", experiment="cross_provider").err
    with Upstream() as second:
        rates = dict.fromkeys(["input", "output", "cache_read", "cache_write_5m", "cache_write_1h"], 1)
        prices = {
            "provider": "second",
            "source": "Invented.",
            "checked": "2026-12-25",
            "models": {"tiny": {"prices": [rates]}},
        }
        (tmp_path / "conf/prices").mkdir(parents=True)
        endpoint = {"endpoint": {"base_url": second.url, "key_env": "SECOND_KEY"}}
        (tmp_path / "conf/prices/second.yaml").write_text(json.dumps(prices | endpoint))
        paid.append("vars.second_model=second/tiny")
        assert "SECOND_KEY is not set" in run(*paid, experiment="cross_provider").err
        monkeypatch.setenv("SECOND_KEY", "sk-second")
        result = run(*paid, experiment="cross_provider")
    [seen] = second.seen
    assert (seen["body"]["model"], seen["headers"]["authorization"]) == ("tiny", "Bearer sk-second")
    assert "output_config" not in seen["body"] and "sk-second" not in str(
        [s["headers"].items() for s in upstream.seen]
    )
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars) + 780e-6)


@pytest.mark.slow
def test_cross_provider_sends_a_subagent_to_openai_in_chat_completions(run, upstream, monkeypatch):
    upstream.answer = delegating
    with ChatUpstream(lambda request: KITS["openai_chat"].reply("Found.")) as second:
        paid = [*upstream.paid, f"provider.endpoints.openai.base_url={second.url}", "budget_usd=50"]
        paid += [f"vars.second_model={MODEL}", "suite.limit=1", "repeats=1"]
        assert "OPENAI_API_KEY is not set" in run(*paid, experiment="cross_provider").err
        monkeypatch.setenv("OPENAI_API_KEY", "sk-second")
        result = run(*paid, experiment="cross_provider")
    [seen] = second.seen
    assert (seen["path"], seen["headers"]["authorization"]) == ("/v1/chat/completions", "Bearer sk-second")
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars + second.dollars))
