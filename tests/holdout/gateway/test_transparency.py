"""What the user's agent sends and receives is as it would be without the gateway."""

import gzip
import json
import threading
from http.client import IncompleteRead

import pytest
from aiohttp import web

from tarebench.holdout.store import Holdout
from tarebench.network.server import Server
from tests.support.live import KEY, LONG, TRUNCATE, live, sending
from tests.support.metered import ASK
from tests.support.upstream import error, message, stream_of

STREAM = b"".join(stream_of(message(model=ASK["model"])))


class Mirror(Server):
    """Keeps any request's bytes, and answers with `reply`."""

    def __init__(self, reply=b"{}", kind="application/json", cut=False):
        super().__init__()
        self.seen = []

        async def handle(http):
            self.seen.append((http.method, http.raw_path, await http.read()))
            response = web.StreamResponse(headers={"content-type": kind})
            await response.prepare(http)
            await response.write(reply)
            if cut:
                http.transport.close()
            return response

        self.app = web.Application(client_max_size=0, handler_args={"auto_decompress": False})
        self.app.router.add_route("*", "/{path:.*}", handle)


@pytest.mark.parametrize(("rate", "request_"), [(1, LONG), (0, ASK)], ids=["held_out", "nothing_to_cut"])
def test_bytes_are_unchanged_both_ways(tmp_path, upstream, rate, request_):
    body = json.dumps({**request_, "stream": True, "system": "é"}, indent=3).encode()
    with live(tmp_path, upstream.url, TRUNCATE, rate=rate) as g:
        reply = g.send(body, path="/v1/messages?beta=true&x=%2F", headers={"anthropic-beta": "new"})
    [seen] = upstream.seen
    assert (seen["raw"], seen["path"], reply.body) == (body, "/v1/messages?beta=true&x=%2F", STREAM)
    assert (seen["headers"]["x-api-key"], seen["headers"]["anthropic-beta"]) == (KEY, "new")
    assert "user-agent" not in seen["headers"]


@pytest.mark.parametrize(("rate", "kind"), [(1, "truncate"), (0, "truncate"), (0, "digest")])
def test_a_stream_is_not_held_until_it_ends(tmp_path, upstream, rate, kind):
    gate = threading.Event()
    upstream.script = [message(gate=gate)]
    with (
        live(tmp_path, upstream.url, {"kind": kind}, rate=rate) as g,
        sending(g.url, {**LONG, "stream": True}) as reply,
    ):
        first = reply.readline()
        assert Holdout(tmp_path).sessions()[0]["unpriced"]
        gate.set()
        assert first + reply.read() == STREAM
    assert Holdout(tmp_path).sessions()[0]["cost_usd"] == pytest.approx(float(upstream.dollars))


@pytest.mark.parametrize("status", [400, 401, 429, 529])
def test_an_error_comes_back_as_it_came_and_is_not_retried(tmp_path, upstream, status):
    upstream.script = [refusal := error(status, headers={"retry-after": "7"})]
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        reply = g.send()
    assert (reply.status, reply.headers["retry-after"], len(upstream.seen)) == (status, "7", 1)
    assert reply.body == json.dumps(refusal["body"]).encode()
    [session] = Holdout(tmp_path).sessions()
    assert (session["cost_usd"], session["unpriced"], session["ending"]) == (0, False, "error")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"{not json", {}),
        (b'{"model": 3}', {}),
        (b"[" * 100_000, {}),
        (gzip.compress(json.dumps(LONG).encode()), {"content-encoding": "gzip"}),
        (b" " * (33 << 20), {}),
    ],
    ids=["text", "shape", "deep", "compressed", "huge"],
)
def test_a_request_that_cannot_be_read_still_goes_and_is_priced(tmp_path, body, headers):
    with Mirror(STREAM, "text/event-stream") as mirror, live(tmp_path, mirror.url, TRUNCATE) as g:
        assert g.send(body, headers=headers).body == STREAM
    assert mirror.seen == [("POST", "/v1/messages", body)]
    [session] = Holdout(tmp_path).sessions()
    assert (session["arm"], session["unpriced"], session["cost_usd"] > 0) == ("treated", False, True)


@pytest.mark.parametrize("kind", ["text/event-stream", "application/json"])
def test_a_reply_that_cannot_be_read_is_passed_on_and_not_taken_for_free(tmp_path, kind):
    odd = b"data: {oops\n\n" + STREAM
    with Mirror(odd, kind) as mirror, live(tmp_path, mirror.url) as g:
        assert g.send().body == odd
    [session] = Holdout(tmp_path).sessions()
    assert session["unpriced"] and session["upper_usd"] > 0


def test_a_cut_stream_is_not_made_to_look_whole(tmp_path):
    with (
        Mirror(STREAM[:400], "text/event-stream", cut=True) as mirror,
        live(tmp_path, mirror.url) as g,
        pytest.raises(IncompleteRead),
    ):
        g.send()
    assert Holdout(tmp_path).sessions()[0]["unpriced"]


def test_other_paths_pass_and_start_no_session(tmp_path):
    asked = [
        ("GET", "/v1/models?limit=2", None),
        ("POST", "/v1/messages/count_tokens", b"{ }"),
        ("HEAD", "/", None),
    ]
    with Mirror(b"anything") as mirror, live(tmp_path, mirror.url) as g:
        bodies = [g.send(body, path=path, method=method).body for method, path, body in asked]
    assert bodies == [b"anything", b"anything", b""]
    assert mirror.seen == [(method, path, body or b"") for method, path, body in asked]
    assert Holdout(tmp_path).sessions() == []


def test_an_upstream_that_is_down_is_an_error_that_clients_retry(tmp_path):
    with Mirror() as mirror, live(tmp_path, mirror.url) as g:
        mirror.wait_for(next(iter(mirror._runner.sites)).stop())
        assert [g.send().status, g.send(path="/v1/models").status] == [502, 502]
    assert not Holdout(tmp_path).sessions()[0]["unpriced"]


def test_provider_tools_and_unpriced_models_pass(tmp_path, upstream):
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        assert g.send({**ASK, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}).status == 200
        assert g.send({**LONG, "model": "claude-new-9"}, "two").status == 200
    searching, new = Holdout(tmp_path).sessions()
    assert (searching["unpriced"], new["unpriced"], new["upper_usd"], new["actions"]) == (
        False,
        True,
        None,
        1,
    )
    assert "claude-new-9 has no price" in g.said[0]


@pytest.mark.parametrize(
    "headers",
    [{"origin": "https://page.test"}, {"origin": "null"}, {"host": "page.test:80"}, {"host": "a:b"}],
)
def test_a_web_page_is_refused(tmp_path, upstream, headers):
    with live(tmp_path, upstream.url) as g:
        assert {g.send(headers=headers, path=path).status for path in ("/v1/messages", "/x")} <= {400, 403}
    assert (upstream.seen, Holdout(tmp_path).sessions()) == ([], [])
