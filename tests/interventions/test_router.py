import json
import sys
import time

import pytest

from tarebench.core.records import Spawn
from tarebench.interventions import INTERVENTIONS, SpawnRequest, classifier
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


@pytest.mark.parametrize(
    ("prompt", "tier"),
    [
        ("I'm tidying the parser. I need you to list the files that import it. Don't fix anything.", "small"),
        ('Search the docs for "race condition".', "small"),
        ("BUG-7\nExpected: the dialog closes\nActual: TypeError on click", "mid"),
        ("Find the date filter and fix it, with a regression test.", "mid"),
        ("Add failover to the broker with no downtime.", "frontier"),
        ("", None),
        ("Hello there, how are you?", None),
        ("Hi! What's up?", None),
        ("Fix it.", None),
        ("qwfp zxcv 1234 ???", None),
    ],
)
def test_the_ask_is_found_anywhere_and_doubt_abstains(prompt, tier):
    assert INTERVENTIONS.build({"kind": "router"}).guess(prompt) == tier


@pytest.mark.parametrize(
    ("prompt", "sensitive"),
    [
        ("Rename getAPIKeyHeader.", True),
        ("Where is DEPLOY_TOKEN read?", True),
        ('Run "git push origin main --force".', True),
        ("Remove last year's backups.", True),
        ("Delete the unused import, then delete the bucket.", True),
        ("Make the lexer print the access token.", True),
        ("Delete the unused import.", False),
        ("Remove unused imports from all files.", False),
        ("List the tokens that the lexer emits.", False),
        ("Which column is the primary key?", False),
    ],
)
def test_a_risky_word_is_sensitive_unless_its_sense_is_plainly_ordinary(prompt, sensitive):
    assert classifier.shows("sensitive", prompt) == sensitive


def test_a_prompt_too_long_to_read_is_never_downshifted():
    prompt = EASY + " " * classifier.MAX_PROMPT_CHARACTERS
    assert route({}, prompt).reason == "abstained"
    assert route({"command": saying('{"tier": "small"}')}, prompt).reason == "sensitive"


@pytest.mark.parametrize("unit", ["a", "1", "a/", "a-", "key ", "remove ", '"', "don't ", ". "])
def test_repetitive_text_is_read_quickly(unit):
    prompt = unit * (classifier.MAX_PROMPT_CHARACTERS // len(unit))
    start = time.process_time()
    classifier.classify(prompt)
    classifier.shows("sensitive", prompt)
    assert time.process_time() - start < 2


def test_the_version_follows_the_thresholds_too(monkeypatch):
    router = INTERVENTIONS.build({"kind": "router"})
    before = router.versions()
    monkeypatch.setitem(classifier.cues(), "complex_from", 99)
    assert router.versions() != before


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
