"""What is free, what is unknown, and what an upstream says that it charged."""

import asyncio
import json
import socket

import aiohttp
import pytest

from tarebench.core.endings import Ending
from tarebench.gateway.exchange import keep_alive_connector
from tarebench.holdout.store import Holdout
from tests.support.live import live
from tests.support.metered import ASK, ask, metered
from tests.support.upstream import error, message, page, usage

FULL = usage(output=ASK["max_tokens"])
ZEROS = usage(0, 0, 0, 0, 0)
LITELLM = "x-litellm-response-cost"


def error_event(kind):
    events = ({"type": "ping"}, error(200, kind)["body"])
    text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return page(200, text, "text/event-stream")


BILLED_UNSEEN = {
    "a CDN's 524": page(524),
    "a CDN's 502": page(502),
    "an empty 503": page(503, ""),
    "another API's error": page(500, '{"error": {"type": "server_error"}}', "application/json"),
    "a gateway's 502": error(502),
    "the provider's 504": error(504, "timeout_error"),
    "a timeout as a 500": error(500, "timeout_error"),
    "a timeout as an event": error_event("timeout_error"),
    "an error that takes our own name": page(500, '{"error": {"type": "unreachable"}}', "application/json"),
    "zero usage": message(usage=ZEROS),
    "zero prompt tokens": message(usage=usage(0, 20, 0, 0, 0)),
    "zero usage, cut short": message(usage=ZEROS, cut=1),
}


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", BILLED_UNSEEN)
def test_a_server_that_bills_what_it_does_not_report_cannot_pass_the_budget(upstream, name, stream):
    # An answer between the faults keeps the trial going, so that only the budget can end it.
    upstream.script = [BILLED_UNSEEN[name] | {"billed": FULL}, message()] * 10
    with metered(upstream.url, budget=0.05, cost_usd=9) as m:
        for _ in range(10):
            ask(m, stream)
    assert m.session.ending == Ending.BUDGET
    assert (m.ended()[0].cost_usd, m.ended()[0].upper_usd) == (None, m.rows[0].upper_usd)
    assert m.ledger.known < upstream.dollars <= m.ledger.upper <= 0.05


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "rate_limit_error"),
        error(500),
        error(529, "overloaded_error"),
        error_event("overloaded_error"),
    ],
)
def test_the_providers_own_error_is_free_and_is_retried_unnoticed(upstream, refusal):
    upstream.script = [refusal]
    with metered(upstream.url) as m:
        assert ask(m, stream=True)
    assert [row.answered for row in m.ended()] == [False, True] and m.ended()[0].cost_usd == 0
    assert m.ledger.upper == pytest.approx(float(upstream.dollars))


def test_a_prompt_read_wholly_from_the_cache_has_a_known_cost(upstream):
    upstream.script = [message(usage=usage(0, 20, 300, 0, 0))]
    with metered(upstream.url) as m:
        ask(m)
    assert m.ended()[0].cost_usd == pytest.approx(float(upstream.dollars))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "stream", "stated"),
    [
        (message(usage=usage() | {"cost": 0.25}), False, 0.25),
        (message(usage=usage() | {"cost": 0.25}), True, 0.25),
        (message(headers={LITELLM: "2.5e-1"}), False, 0.25),
        (message(headers={LITELLM: "0.0001"}), True, None),
        (message(), False, None),
        *((message(usage=usage() | {"cost": n}), False, None) for n in (0, -1, True, {}, 10**400)),
        *((message(headers={LITELLM: text}), False, None) for text in ("None", "nan", "inf", "")),
    ],
)
def test_a_stated_cost_is_recorded_beside_the_cost_of_the_tokens(upstream, reply, stream, stated):
    upstream.script = [reply]
    with metered(upstream.url) as m:
        ask(m, stream)
    [row] = m.ended()
    assert row.stated_usd == stated
    assert row.cost_usd == row.upper_usd == pytest.approx(float(upstream.dollars))


@pytest.mark.parametrize(
    "reply", [message(usage=ZEROS | {"cost": 0.25}), error(500, headers={LITELLM: "0.25"})]
)
def test_an_unknown_cost_is_bounded_by_no_less_than_the_stated_one(upstream, reply):
    upstream.script = [reply]
    with metered(upstream.url) as m:
        ask(m)
    assert (m.ended()[0].cost_usd, m.ended()[0].upper_usd) == (None, 0.25)


def test_live_work_is_metered_by_the_same_rules(upstream, tmp_path):
    upstream.script = [
        page(524, billed=FULL),
        message(usage=ZEROS, billed=FULL),
        error(529, "overloaded_error"),
        message(usage=usage() | {"cost": 0.25}),
    ]
    with live(tmp_path, upstream.url) as proxy:
        assert [proxy.send().status for _ in range(4)] == [524, 200, 529, 200]
    calls = [entry.call for entry in Holdout(tmp_path).entries() if entry.call]
    ended = [call for call in calls if call.state == "ended"]
    assert [call.cost_usd for call in ended[:3]] == [None, None, 0] and ended[3].stated_usd == 0.25
    assert sum(call.known_usd for call in ended) < upstream.dollars <= sum(call.upper_usd for call in ended)


def test_a_connection_to_the_provider_sends_keep_alive_probes():
    async def options(listener):
        async with aiohttp.ClientSession(connector=keep_alive_connector()) as http:
            url = aiohttp.client.URL(f"http://127.0.0.1:{listener.getsockname()[1]}")
            request = aiohttp.ClientRequest("GET", url, loop=asyncio.get_running_loop())
            connection = await http.connector.connect(request, [], aiohttp.ClientTimeout())
            read = connection.transport.get_extra_info("socket").getsockopt
            found = (
                read(socket.SOL_SOCKET, socket.SO_KEEPALIVE),
                read(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL),
            )
            connection.close()
            return found

    with socket.create_server(("127.0.0.1", 0)) as listener:
        enabled, interval = asyncio.run(options(listener))
    assert enabled and interval == 60
