"""A request that does not state its length is held only up to the provider's limit."""

import hashlib
import json
import threading
from contextlib import closing
from http.client import HTTPConnection

from aiohttp import web

from tarebench.holdout.store import Holdout
from tarebench.network.server import Server
from tests.support.live import LONG, TRUNCATE, live
from tests.support.upstream import error


def send_chunked(url, pieces):
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("POST", "/v1/messages", pieces, {"x-tarebench-session": "one"})
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_past_the_limit_a_chunked_request_is_passed_on_as_it_arrives(tmp_path):
    sent, received, arriving = hashlib.sha256(), hashlib.sha256(), threading.Event()

    async def refuse(http):
        async for chunk in http.content.iter_any():
            received.update(chunk)
            arriving.set()
        return web.json_response(error(413, "request_too_large")["body"], status=413)

    def pieces():
        for number in range(36):
            if number == 34:
                assert arriving.wait(20)
            sent.update(piece := bytes([number]) * (1 << 20))
            yield piece

    server = Server()
    server.app.router.add_post("/v1/messages", refuse)
    with server, live(tmp_path, server.url, TRUNCATE) as proxy:
        assert send_chunked(proxy.url, pieces())[0] == 413
    assert received.digest() == sent.digest()


def test_under_the_limit_a_chunked_request_is_treated_like_any_other(tmp_path, upstream):
    body = json.dumps(LONG).encode()
    with live(tmp_path, upstream.url, TRUNCATE) as proxy:
        assert send_chunked(proxy.url, iter([body[:99], body[99:]]))[0] == 200
    assert len(upstream.seen[0]["raw"]) < len(body) and Holdout(tmp_path).sessions()[0]["cost_usd"] > 0
