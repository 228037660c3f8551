import json
import threading

import anthropic
import httpx2
import pytest

from tarebench.wire import encode
from tests.support.metered import ASK, KEY, metered, new_session
from tests.support.upstream import call, error, message

TOOL = {"name": "bash", "description": "Run.", "input_schema": {"type": "object"}}


def test_only_the_tag_and_the_key_change(upstream):
    body = {**ASK, "zebra": {"b": 1.5, "a": "é"}, "tools": [TOOL, {**TOOL, "name": "other"}]}
    with metered(upstream.url) as m:
        headers = {"x-api-key": m.session.token, "anthropic-version": "2023-06-01", "anthropic-beta": "a,b"}
        httpx2.post(f"{m.gateway.url}/v1/messages?beta=true", json=body, headers=headers).raise_for_status()
    [seen] = upstream.seen
    assert json.dumps(seen["body"]).replace(f"{m.session.tag} ", "", 1) == json.dumps(body)
    assert seen["body"]["tools"][0]["description"].startswith(m.session.tag)
    assert seen["path"] == "/v1/messages?beta=true"
    assert {name: seen["headers"][name] for name in headers} == {**headers, "x-api-key": KEY}


def test_the_sdk_works_over_the_socket_and_its_token_goes_no_further(upstream):
    with metered(upstream.url) as m:
        http = httpx2.Client(transport=httpx2.HTTPTransport(uds=str(m.gateway.socket)))
        reply = m.client.with_options(http_client=http, base_url="http://x").messages.create(
            **ASK, system="Hi"
        )
    [seen] = upstream.seen
    assert reply.content[0].text == "Done."
    assert seen["headers"]["authorization"] == f"Bearer {KEY}" and m.session.token not in str(seen["headers"])
    assert [block["text"] for block in seen["body"]["system"]] == [m.session.tag, "Hi"]


def test_tags_have_one_length_and_never_repeat():
    tags = {new_session()[0].tag for _ in range(50)}
    assert len(tags) == 50 and len({len(tag) for tag in tags}) == 1


def test_a_stream_is_passed_on_as_it_arrives_and_logged_before_it_ends(upstream):
    gate = threading.Event()
    upstream.script = [message(call("bash", command="ls"), gate=gate)]
    with metered(upstream.url) as m, m.client.messages.stream(**ASK) as stream:
        assert next(iter(stream)).type == "message_start"
        assert [row.state for row in m.rows] == ["sent"]
        gate.set()
        assert stream.get_final_message().content[0].input == {"command": "ls"}
    assert m.ended()[0].tools_called == ("bash",)


def test_a_client_that_leaves_early_is_still_metered(upstream):
    gate = threading.Event()
    upstream.script = [message(gate=gate)]
    with metered(upstream.url) as m:
        with m.client.messages.stream(**ASK) as stream:
            next(iter(stream))
        gate.set()
    assert m.ended()[0].cost_usd == pytest.approx(float(upstream.dollars))


def test_a_token_spends_only_while_its_trial_runs(upstream):
    with metered(upstream.url) as m:
        other, _ = new_session()
        with m.gateway.open(other):
            pass
        with pytest.raises(anthropic.AuthenticationError):
            m.client.with_options(api_key=other.token).messages.create(**ASK)
    assert not upstream.seen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"not json", 400),
        (b"[" * 100_000, 400),
        (json.dumps({**ASK, "messages": [{"role": "user", "content": 5}]}).encode(), 400),
        (json.dumps({**ASK, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}).encode(), 400),
        (b" " * (33 << 20), 413),
    ],
    ids=["text", "nested", "shape", "web tool", "huge"],
)
def test_a_bad_request_is_refused_without_spending(upstream, body, status):
    with metered(upstream.url) as m:
        answer = httpx2.post(
            f"{m.gateway.url}/v1/messages", content=body, headers={"x-api-key": m.session.token}
        )
    assert (answer.status_code, upstream.seen, m.rows) == (status, [], [])


def test_an_error_that_quotes_the_key_does_not_reach_the_agent_or_the_log(upstream):
    upstream.script = [error(400, "invalid_request_error", f"Bad request with {KEY}")]
    with metered(upstream.url) as m, pytest.raises(anthropic.BadRequestError) as caught:
        m.client.messages.create(**ASK)
    assert KEY not in str(caught.value) + str(m.rows) and len(upstream.seen) == 1


def test_half_of_a_surrogate_pair_is_passed_on_as_it_came():
    assert json.loads(encode({"text": "é \ud83d"})) == {"text": "é \ud83d"}
