"""Rate limits, outages and stalls, as one gateway meets them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import anthropic
import httpx2
import pytest

from tarebench.core.endings import Ending
from tarebench.gateway.replies import Reply
from tarebench.gateway.retries import Failures
from tarebench.providers.base import Provider
from tests.support.metered import ASK, metered
from tests.support.strained import Pings, Strained
from tests.support.upstream import error, message, page, usage

MARKER = {"cache_control": {"type": "ephemeral"}}


def ask(m, *texts, stream=False, **request):
    turns = [
        {"role": ("user", "assistant")[number % 2], "content": [{"type": "text", "text": text}]}
        for number, text in enumerate(texts or ["Hello"])
    ]
    turns[-1]["content"][0] |= MARKER
    body = ASK | {"messages": turns, "stream": stream} | request
    headers = {"x-api-key": m.session.token}
    return httpx2.post(f"{m.gateway.url}/v1/messages", json=body, headers=headers, timeout=60, verify=False)


def limited(seconds):
    return error(429, "rate_limit_error", headers={"retry-after": str(seconds)})


def sized(request):
    return message(usage=usage(int(request["messages"][0]["content"][0]["text"]), 1, 0, 0, 0))


def test_tries_of_a_request_share_its_number_and_a_resend_is_one_of_them(upstream):
    upstream.script = [message(), error(529), message(cut=3)]
    with metered(upstream.url) as m:
        ask(m)
        ask(m, "Hello", "Hi", "Again", stream=True)
        ask(m, "Hello", "Hi", "Again")
        ask(m, "Hello", "Hi", "Again")
    assert [row.request for row in m.ended()] == [0, 1, 1, 1, 2]


@pytest.mark.parametrize(
    ("opening", "settings", "kept"),
    [("Hello", {}, True), ("Edited", {}, False), ("Hello", {"model": "claude-opus-5-5"}, False)],
)
def test_a_call_records_its_wait_and_whether_its_prompt_only_grew(upstream, opening, settings, kept):
    upstream.script = [message(), limited(0.2)]
    with metered(upstream.url) as m:
        ask(m)
        ask(m, opening, "Hi", "Again", **settings)
        ask(m, "Unhindered")
    first, refused, waited, last = m.ended()
    assert waited.waited_s >= 0.19 and waited.prefix_kept is kept
    assert (waited.started_at - refused.started_at).total_seconds() >= 0.2
    assert last.waited_s < waited.waited_s and first.prefix_kept is None


@pytest.mark.slow
def test_small_requests_cannot_starve_a_large_one():
    def answer(request):
        # On a busy machine the small requests come too slowly to use up the limit by themselves.
        if not server.faults["limited"]:
            server.empty()
        return sized(request)

    with (
        Strained(answer, tokens_a_minute=1000, minute_s=0.5) as server,
        metered(server.url, provider={}, steps=9999) as m,
        ThreadPoolExecutor(3) as pool,
    ):
        done = []

        def nibble():
            while not done:
                assert ask(m, "100").status_code == 200

        small = [pool.submit(nibble) for _ in range(3)]
        while not server.faults["limited"] and not small[0].done():
            time.sleep(0.01)
        try:
            status = ask(m, "950").status_code
        finally:
            done += [True]
        assert "rate limit" in m.ledger.notice()
        assert [future.result() for future in small] == [None] * 3
    [large] = [row for row in m.ended() if row.usage.input == 950]
    assert status == 200 and sum(row.request == large.request for row in m.ended()) <= 6
    assert m.ledger.known == pytest.approx(float(server.dollars)) and not m.session.ending


@pytest.mark.slow
def test_a_rate_limit_uses_up_neither_retries_nor_time(upstream):
    upstream.script = [limited(0.5)] * 5
    with metered(upstream.url, provider={"retries": 0}, seconds=2) as m:
        assert [ask(m).status_code, ask(m).status_code] == [200, 200]


@pytest.mark.parametrize("refusal", [limited(0.01), error(429, "rate_limit_error")], ids=["told", "untold"])
def test_a_limit_that_never_lifts_stops_the_run(upstream, refusal):
    upstream.answer = lambda request: refusal
    with metered(upstream.url, provider={"backoff_s": 0}) as m:
        assert ask(m).status_code == 402
    assert m.session.ending == Ending.USAGE_LIMIT and "Resume later" in m.session.detail


def test_a_request_that_can_never_fit_stops_the_run():
    with (
        Strained(sized, tokens_a_minute=1000, minute_s=0.2) as server,
        metered(server.url, provider={"max_wait_s": 0.5}) as m,
    ):
        ask(m, "2000")
    assert (m.session.ending, server.dollars) == (Ending.USAGE_LIMIT, 0) and len(server.seen) <= 4


@pytest.mark.slow
def test_a_held_request_whose_client_has_left_is_not_sent(upstream):
    upstream.script = [limited(3)]
    with metered(upstream.url) as m:
        with suppress(anthropic.APITimeoutError):
            m.client.with_options(timeout=1.5).messages.create(**ASK)
        while m.session.requests:
            time.sleep(0.01)
        assert len(upstream.seen) == 1 and m.session.abandoned
        m.client.messages.create(**ASK)
    assert [row.request for row in m.ended()] == [0, 0] and not m.session.abandoned


@pytest.mark.parametrize(
    ("fault", "settings", "tries"),
    [
        (error(529, "overloaded_error"), {}, 21),
        (page(524), {}, 5),
        (message(cut=1), {}, 5),
        (error(529, "overloaded_error"), {"retries": 1}, 2),
        (page(524), {"retries": 7}, 8),
    ],
)
def test_free_failures_get_many_tries_and_costly_ones_few(upstream, fault, settings, tries):
    upstream.answer = lambda request: fault
    with metered(upstream.url, provider={"backoff_s": 0, **settings}) as m:
        ask(m)
    assert (len(upstream.seen), m.session.ending) == (tries, Ending.PROVIDER_OUTAGE)
    assert "failing" in m.ledger.notice()


def test_by_default_an_overload_is_waited_out_for_minutes_with_capped_waits():
    failures, provider = Failures(), Provider(kind="anthropic")
    waits = list(iter(lambda: failures.failed(Reply(status=529), provider, cheap=True), None))
    assert 6 * 60 <= sum(waits) <= 8 * 60 and max(waits) <= 32


def test_an_address_that_has_never_answered_gets_few_tries(upstream):
    upstream.shutdown()
    upstream.server_close()
    with metered(upstream.url, provider={}) as m:
        ask(m)
    assert len(m.ended()) == 5


def test_one_reply_without_usage_does_not_end_a_trial_but_counts_against_the_budget(upstream):
    upstream.script = [message(usage=None)]
    with metered(upstream.url, budget=1.5, cost_usd=0.5) as m:
        assert [ask(m, max_tokens=64_000).status_code for _ in range(2)] == [200, 200]
        assert ask(m, max_tokens=100_000).status_code == 402
    assert m.session.ending == Ending.BUDGET


@pytest.mark.slow
def test_a_stream_that_only_pings_ends_with_the_trials_limit_as_the_providers_fault(caplog):
    with Strained(lambda request: message()) as server, metered(server.url, seconds=2) as m:
        server.script = [message(gate=Pings)]
        assert "broke off" in ask(m, stream=True).text
    [row] = m.ended()
    assert (m.session.ending, row.error, row.cost_usd) == (Ending.PROVIDER_OUTAGE, "stalled", None)
    assert m.ledger.known <= server.dollars <= m.ledger.upper and not caplog.records


@pytest.mark.slow
def test_pings_do_not_put_off_the_timeout():
    with Strained(lambda request: message()) as server, metered(server.url, provider={"timeout_s": 1}) as m:
        server.script = [message(gate=Pings)]
        ask(m, stream=True)
        ask(m, stream=True)
    assert [(row.request, row.error) for row in m.ended()] == [(0, "stalled"), (0, None)]
