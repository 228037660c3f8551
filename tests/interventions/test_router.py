import json
import sys

import pytest

from tarebench.core.records import Spawn
from tarebench.interventions import INTERVENTIONS, SpawnRequest
from tests.support.metered import CATALOG

SMALL, MID, FRONTIER = "claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"
EASY = "List every caller of parse_date."
HARD = "Design the sync protocol."


def saying(answer):
    return [
        sys.executable,
        "-c",
        f"import json, sys; assert json.load(sys.stdin)['prompt']; print({answer!r})",
    ]


def route(router, prompt, model=MID, **request):
    router = INTERVENTIONS.build({"kind": "router", **router}) if isinstance(router, dict) else router
    spawn = Spawn(
        thread="s", requested_model=model, chosen_model=model, requested_effort="high", effort="high"
    )
    return router.route(SpawnRequest(prompt=prompt, **request), spawn, CATALOG)


@pytest.mark.parametrize(
    ("settings", "prompt", "requested", "chosen", "reason"),
    [
        ({}, EASY, MID, SMALL, "routed"),
        ({}, HARD, MID, FRONTIER, "routed"),
        ({}, "The thing with the widget, please.", FRONTIER, FRONTIER, "abstained"),
        ({"floor": "mid"}, "The thing with the widget, please.", SMALL, SMALL, "abstained"),
        ({"command": saying('{"tier": "frontier", "confidence": 0.3}')}, HARD, SMALL, SMALL, "abstained"),
        ({"command": saying('{"tier": "small"}')}, "Anything.", FRONTIER, SMALL, "routed"),
        ({"command": saying('{"tier": "small"}')}, HARD, FRONTIER, FRONTIER, "complex"),
        ({"command": saying("nonsense")}, EASY, MID, MID, "router_failed"),
        ({}, "List the API keys in the config.", MID, MID, "sensitive"),
        ({}, "Rename check_password.", MID, MID, "sensitive"),
        ({}, "Count the refunds.", MID, MID, "sensitive"),
        ({}, "Run rm -rf on the cache.", MID, MID, "sensitive"),
        ({"floor": "mid"}, EASY, FRONTIER, MID, "floor"),
        ({"floor": "mid"}, HARD, FRONTIER, FRONTIER, "routed"),
        ({"quotas": {"small": 0}}, EASY, FRONTIER, MID, "quota"),
        ({"quotas": {"small": 0, "mid": 0}}, EASY, MID, MID, "quota"),
        ({"quotas": {"frontier": 0}}, HARD, MID, MID, "quota"),
        ({}, EASY, "claude-opus-4-8", "claude-opus-4-8", "unknown_tier"),
    ],
)
def test_each_guardrail_records_its_reason(settings, prompt, requested, chosen, reason):
    spawn = route(settings, prompt, requested)
    assert (spawn.requested_model, spawn.chosen_model, spawn.reason) == (requested, chosen, reason)


def test_a_pinned_model_is_kept_and_a_quota_runs_out():
    router = INTERVENTIONS.build({"kind": "router", "quotas": {"small": 2}})
    assert not route(router, EASY, pinned=True).rewritten
    assert [route(router, EASY).chosen_model for _ in range(3)] == [SMALL, SMALL, MID]


def test_effort_follows_the_tier_where_the_model_takes_it():
    assert route({"efforts": {"small": "low"}}, EASY).effort == "low"
    assert route({"efforts": {"small": "low"}, "small": "claude-haiku-4-5"}, EASY).effort is None


def test_a_hashed_share_is_left_unrouted():
    def held():
        return [route({"holdout": 0.25}, EASY, key=str(key)).reason == "holdout" for key in range(400)]

    assert held() == held() and 70 < sum(held()) < 130


def test_accuracy_is_reported_apart_for_prompts_that_it_was_never_tuned_on(cli, tmp_path):
    assert list(json.loads(cli("router", "--json").out)["sets"]) == ["tuned on", "never tuned on"]
    rows = [(EASY, "small"), (EASY, "mid"), ("Hm.", "mid"), (HARD, "frontier")]
    (tmp_path / "mine.jsonl").write_text("\n\n".join(json.dumps({"prompt": p, "tier": t}) for p, t in rows))
    found = json.loads(cli("router", "mine.jsonl", "--json").out)["sets"]["mine.jsonl"]
    counts = [
        found[name]["count"] for name in ("accuracy", "abstentions", "confident_errors", "sent_too_low")
    ]
    assert counts == [2, 1, 1, 1] and found["accuracy"]["low"] == pytest.approx(0.15, abs=0.001)
