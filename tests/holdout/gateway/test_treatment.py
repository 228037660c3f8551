"""A treatment acts, every call that it causes counts, and its failure is not the user's."""

import json
import sys

import pytest

from tarebench.core.errors import InputError
from tarebench.holdout.gateway import live_policy, treatment
from tarebench.holdout.store import Holdout
from tarebench.interventions import INTERVENTIONS
from tarebench.interventions.digest import Digest
from tarebench.interventions.truncate import Truncate
from tarebench.providers.simulator.policy import Behaviour, Policy
from tarebench.providers.simulator.server import Simulator
from tarebench.wire.anthropic.messages import of_type
from tests.support.live import BASH, LOG, LONG, TRUNCATE, live
from tests.support.metered import ASK, CATALOG
from tests.support.upstream import call, error, message

DIGEST = {"kind": "digest", "verbatim": []}


def calls(folder):
    return [entry.call for entry in Holdout(folder).entries() if entry.call and entry.call.state == "ended"]


def turn(client, history, stream=True):
    request = {**ASK, "tools": [BASH], "messages": history}
    if stream:
        with client.messages.stream(**request) as events:
            reply = events.get_final_message()
    else:
        reply = client.messages.create(**request)
    content = [block.model_dump(exclude_none=True) for block in reply.content]
    history.append({"role": "assistant", "content": content})
    results = [
        {"type": "tool_result", "tool_use_id": used["id"], "content": f"{len(history)}\n{LOG}"}
        for used in of_type(history[-1:], "tool_use")
    ]
    history.append({"role": "user", "content": results or "Go on."})


@pytest.mark.slow
@pytest.mark.parametrize(("after", "stream"), [([DIGEST], True), ([DIGEST], False), ([], True)])
def test_a_restart_leaves_no_invalid_thinking(tmp_path, after, stream):
    history = [*ASK["messages"]]
    with Simulator(Policy(Behaviour(expand_chance=1)), CATALOG) as simulator:
        for interventions in ([DIGEST], after):
            with live(tmp_path, simulator.url, *interventions) as g:
                for _ in range(3):
                    turn(g.client, history, stream)
    assert {made.status for made in calls(tmp_path)} == {200}
    assert "expand" in {made.purpose for made in calls(tmp_path)}
    assert {used["name"] for used in of_type(history, "tool_use")} == {"bash"}
    assert list(of_type(history, "thinking"))
    assert Holdout(tmp_path).sessions()[0]["cost_usd"] == pytest.approx(simulator.dollars)


def test_a_hidden_exchange_is_put_back_after_a_joined_stream(tmp_path, upstream):
    aside = {"type": "text", "text": "Looking."}
    upstream.script = [message(aside, call("expand", handle="x")), message()]
    history = [*LONG["messages"]]
    with live(tmp_path, upstream.url, DIGEST) as g:
        turn(g.client, history)
        turn(g.client, history)
    assert [block["text"] for block in history[3]["content"]] == ["Looking.", "Done."]
    _, requery, later = (seen["body"]["messages"] for seen in upstream.seen)
    assert later[: len(requery)] == requery


def test_a_failed_requery_reaches_a_streaming_client_as_an_error(tmp_path, upstream):
    upstream.script = [message(call("expand", handle="x")), error(529, "overloaded_error")]
    with live(tmp_path, upstream.url, DIGEST) as g:
        body = g.send({**LONG, "stream": True}).body
    assert b"overloaded_error" in body and b"message_stop" not in body and b"expand" not in body


def test_requeries_end_even_if_the_added_tool_keeps_failing(tmp_path, upstream, monkeypatch):
    monkeypatch.setattr(Digest, "answer", lambda *_: 1 / 0)
    upstream.answer = lambda asked: (
        message() if "tool_choice" in asked else message(call("expand", handle="x"))
    )
    with live(tmp_path, upstream.url, DIGEST) as g:
        assert json.loads(g.send(LONG).body)["stop_reason"] == "end_turn"
    assert len(calls(tmp_path)) == 1 + live_policy.MAX_REQUERIES


@pytest.mark.parametrize("broken", [lambda _, request: request.pop("messages")["private"], lambda *_: {}])
def test_a_failing_intervention_lets_the_request_through(tmp_path, upstream, monkeypatch, broken):
    monkeypatch.setattr(Truncate, "rewrite", broken)
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        assert g.send(LONG).status == 200
    assert [seen["body"] for seen in upstream.seen] == [LONG]
    assert Holdout(tmp_path).sessions()[0]["arm"] == "treated"
    assert "An intervention raised" in g.said[0]


def test_a_rewrite_that_the_provider_refuses_gives_way_to_the_original(tmp_path, upstream):
    upstream.answer = lambda asked: message() if asked == LONG else error(400)
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        assert [g.send(LONG).status, g.send(LONG).status] == [200, 200]
    assert [made.status for made in calls(tmp_path)] == [400, 200, 200]


def test_state_does_not_grow_with_sessions_or_requests(tmp_path, upstream, monkeypatch):
    monkeypatch.setattr(treatment, "MAX_SESSIONS", 3)
    monkeypatch.setattr(treatment, "MAX_REQUESTS", 2)
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        for name in "abcdeeeee":
            g.send(LONG, name)
        assert [state.requests for state in g.gateway._treatment._states.values()] == [1, 1, 1]


# It drops every header of the client's, asks a question of its own first, and does as a prompt says.
PROXY = """
import json, os, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        order = asked["messages"][0]["content"]
        if order == "die":
            os._exit(1)
        body = b'{"content": []}'
        own = {**asked, "messages": [{"role": "user", "content": "Summarise."}]}
        for request in [] if order in ("fail", "skip") else [own, asked]:
            url = os.environ["UPSTREAM"] + self.path
            body = urllib.request.urlopen(url, json.dumps(request).encode()).read()
        self.send_response(500 if order == "fail" else 200)
        self.end_headers()
        self.wfile.write(body)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


def proxy(command=f'{sys.executable} -c "$CODE"'):
    return INTERVENTIONS.build({"kind": "proxy", "command": command, "env": {"CODE": PROXY}})


@pytest.mark.slow
def test_a_proxys_hidden_calls_count_and_its_failures_are_gone_round(tmp_path, upstream):
    with live(tmp_path, upstream.url, rate=1) as g:
        g.send(session="held")
    with live(tmp_path, upstream.url, proxy=proxy()) as g:
        for order in ("held", "work", "skip", "fail", "die", "dead"):
            assert g.send({**ASK, "messages": [{"role": "user", "content": order}]}, order).status == 200
    each, sessions = float(upstream.dollars) / len(upstream.seen), Holdout(tmp_path).sessions()
    assert [(round(s["cost_usd"] / each), s["turns"], s["actions"], s["unpriced"]) for s in sessions] == [
        (2, 2, 0, False),
        (2, 1, 1, False),
        (0, 1, 1, True),
        *[(1, 1, 0, False)] * 3,
    ]


def test_a_proxy_that_cannot_start_is_refused_before_any_work(tmp_path, upstream):
    with pytest.raises(InputError, match=r"exited with status 127.*no-such-proxy"):
        live(tmp_path, upstream.url, proxy=proxy("no-such-proxy")).__enter__()
