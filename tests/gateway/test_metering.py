import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarebench.core.endings import Ending
from tarebench.core.prices import Usage
from tarebench.wire.anthropic.streams import StreamReader, events
from tests.support.metered import ASK, CATALOG, ask, metered
from tests.support.upstream import call, error, message, stream_of, usage


@pytest.mark.parametrize("stream", [False, True])
def test_each_token_class_is_priced_at_the_model_that_was_served(upstream, stream):
    upstream.script = [message(model="claude-opus-5-5")]
    with metered(upstream.url) as m:
        ask(m, stream)
    [row] = m.ended()
    assert row.usage == Usage(input=10, output=20, cache_read=300, cache_write_5m=400, cache_write_1h=50)
    assert (row.requested_model, row.sent_model, row.served_model) == (ASK["model"],) * 2 + (
        "claude-opus-5-5",
    )
    assert row.cost_usd == pytest.approx(float(upstream.dollars), abs=1e-12)
    assert row.status == 200 and row.latency_s > 0 and m.rows[0].upper_usd > row.cost_usd


def pass_of(model=None, **counts):
    return {"type": "message", "model": model, "input_tokens": 0, "output_tokens": 0, **counts}


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"model": "claude-haiku-5-5", "usage": usage(100_000, 0, 0, 0, 0)}, 0.01),
        ({"model": "claude-haiku-5-5", "usage": usage(1, 1000, 100_000, 0, 0)}, 0.0075005),
        ({"model": "claude-haiku-4-5-20251001", "usage": usage(1000, 0, 0, 0, 0)}, 0.001),
        ({"model": "claude-opus-5-5", "usage": {**usage(1000, 0, 0, 0, 0), "speed": "fast"}}, 0.008),
        ({"usage": {**usage(1000, 0, 0, 0, 0), "inference_geo": "us"}}, 0.0022),
        ({"usage": {**usage(0, 0, 0, 0, 1000), "cache_creation_input_tokens": 3000}}, 0.009),
        (
            {
                "usage": {
                    **usage(),
                    "iterations": [pass_of(input_tokens=1000), pass_of("opus", output_tokens=100)],
                }
            },
            0.004,
        ),
        ({"content": [], "stop_reason": "refusal", "usage": usage(1000, 0, 0, 0, 0)}, 0),
        (
            {
                "content": [],
                "stop_reason": "refusal",
                "stop_details": {"category": "bio"},
                "usage": usage(1000, 0, 0, 0, 0),
            },
            0.002,
        ),
    ],
)
def test_the_documented_billing_rules(upstream, fields, dollars):
    upstream.script = [message(**fields)]
    with metered(upstream.url) as m:
        ask(m)
    assert m.ended()[0].cost_usd == pytest.approx(dollars, abs=1e-12)


def test_prices_follow_the_date():
    model, reads = CATALOG.models["claude-sonnet-5-5"], Usage(cache_read=10**6)
    assert [model.dollars(reads, day)["cache_read"] for day in (date(2026, 10, 2), date(2026, 12, 1))] == [
        0.2,
        0.1,
    ]


@pytest.mark.parametrize(
    "counts",
    [None, {}, {"input_tokens": 5}, *({"input_tokens": n, "output_tokens": 1} for n in (-5, 10**400))],
)
def test_missing_usage_is_unknown_and_not_zero(upstream, counts):
    upstream.bill = lambda reply: None
    upstream.script = [message(usage=counts)]
    with metered(upstream.url) as m:
        ask(m)
    assert m.ended()[0].cost_usd is None and m.ledger.upper >= 0.01


@pytest.mark.parametrize("cut", [3, -1])
def test_a_stream_without_its_end_is_an_error_with_the_input_known(upstream, cut):
    upstream.script = [message(cut=cut)]
    with metered(upstream.url) as m:
        assert ask(m, stream=True) is None
        assert m.session.broken
        assert ask(m, stream=True) and not m.session.broken
    lost, _ = m.ended()
    assert lost.cost_usd is None and not lost.answered and lost.usage.cache_read == 300
    assert m.ledger.known <= float(upstream.dollars) + 1e-12 < m.ledger.upper


def test_retries_wait_as_told_and_each_attempt_is_logged(upstream):
    upstream.script = [error(429, "rate_limit_error", headers={"retry-after": "0.3"}), message(cut=1)]
    with metered(upstream.url) as m:
        assert ask(m)
    limited, cut, good = m.ended()
    assert (cut.started_at - limited.started_at).total_seconds() >= 0.3
    assert (limited.cost_usd, cut.cost_usd, good.answered, m.session.steps) == (0, None, True, 1)


@pytest.mark.parametrize(
    ("reply", "attempts", "ending"),
    [
        (error(500), 3, Ending.PROVIDER_OUTAGE),
        (error(529, "overloaded_error"), 3, Ending.PROVIDER_OUTAGE),
        (error(429, "rate_limit_error", error_code="ramp_limit_exceeded"), 3, Ending.PROVIDER_OUTAGE),
        (error(500, headers={"x-should-retry": "false"}), 1, Ending.PROVIDER_OUTAGE),
        (error(429, "rate_limit_error", headers={"retry-after": "86400"}), 1, Ending.USAGE_LIMIT),
        (error(429, "rate_limit_error", error_code="enforced_spend_limit_reached"), 1, Ending.USAGE_LIMIT),
        (error(402, "billing_error"), 1, Ending.USAGE_LIMIT),
        (error(400, "invalid_request_error", "Your credit balance is too low."), 1, Ending.USAGE_LIMIT),
        (error(401, "authentication_error"), 1, Ending.PROVIDER_REJECTED),
        (error(307, headers={"location": "/elsewhere"}), 1, Ending.PROVIDER_REJECTED),
        (message(model="claude-unheard-of"), 1, Ending.PROVIDER_REJECTED),
    ],
)
def test_each_failure_ends_in_its_class_after_bounded_attempts(upstream, reply, attempts, ending):
    upstream.answer = lambda request: reply
    with metered(upstream.url) as m:
        assert ask(m) is None and ask(m) is None
    assert (len(upstream.seen), len(m.ended()), m.session.ending) == (attempts, attempts, ending)


def test_an_unreachable_provider_costs_nothing(upstream):
    upstream.shutdown()
    upstream.server_close()
    with metered(upstream.url) as m:
        ask(m)
    assert (m.session.ending, m.ledger.upper) == (Ending.PROVIDER_OUTAGE, 0)


def test_an_unpriced_model_is_never_sent(upstream):
    with metered(upstream.url) as m:
        ask(m, model="claude-sonnet-55-6")
    assert not upstream.seen and "has no price" in m.session.detail


def test_a_model_that_answered_in_anothers_place_sets_the_worst_case(upstream):
    upstream.answer = lambda request: message(model="claude-opus-5-5", usage=usage(output=1000))
    with metered(upstream.url, budget=0.06) as m:
        for _ in range(5):
            ask(m, model="claude-haiku-5-5")
    assert 0 < upstream.dollars <= 0.06 and m.session.ending == Ending.BUDGET


def test_replies_without_usage_are_the_providers_fault_and_no_cost_limit(upstream):
    upstream.answer = lambda request: message(usage=None)
    with metered(upstream.url, cost_usd=0.02) as m:
        for _ in range(5):
            ask(m)
    assert m.session.ending == Ending.PROVIDER_OUTAGE


def test_calls_at_once_never_pass_the_budget(upstream):
    upstream.answer = lambda request: message(usage=usage(output=request["max_tokens"]))
    with metered(upstream.url, budget=0.1, steps=999) as m, ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda _: ask(m), range(64)))
    assert 0.07 < upstream.dollars <= 0.1 and m.session.ending == Ending.BUDGET


@pytest.mark.parametrize(
    ("limit", "calls", "ending"),
    [
        ({"steps": 2}, 2, Ending.STEP_LIMIT),
        ({"cost_usd": 0.004}, 3, Ending.COST_LIMIT),
        ({"seconds": 1e-6}, 0, Ending.TIME_LIMIT),
    ],
)
def test_a_trials_limits_bind_any_client(upstream, limit, calls, ending):
    with metered(upstream.url, **limit) as m:
        for _ in range(5):
            ask(m)
    assert (len(upstream.seen), m.session.ending) == (calls, ending)


@pytest.mark.slow
@given(st.text(), st.integers(1, 200), st.sampled_from([stream_of, events]))
def test_a_stream_reads_the_same_however_it_is_split(text, size, write):
    reply = message({"type": "text", "text": text}, call("bash", command=text))
    data, reader = b"".join(write(reply)), StreamReader()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    assert reader.complete and {key: reader.message[key] for key in reply} == reply


@pytest.mark.slow
def test_all_of_a_wait_for_the_budget_is_given_back_however_slow_the_ledger(upstream):
    with metered(upstream.url, seconds=60) as m:
        answers, begin = ["wait"] * 3, m.ledger.begin
        m.ledger.begin = lambda call: (time.sleep(0.5) or answers.pop()) if answers else begin(call)
        deadline = time.monotonic() + m.session.seconds_left()
        m.client.messages.create(**ASK)
        assert time.monotonic() + m.session.seconds_left() >= deadline + 1.5
        assert not answers and len(upstream.seen) == 1
