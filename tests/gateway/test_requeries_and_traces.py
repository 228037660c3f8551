"""A trial streams added tools as live work does, survives a cut re-query, and writes its trace."""

import json
import threading
from functools import partial

import httpx2
import pytest

from tarebench.core.endings import Ending
from tarebench.traces import TraceWriter, append_private, read_trace
from tarebench.wire import DEFAULT_WIRE
from tests.support.live import LOG, LONG, live
from tests.support.metered import metered
from tests.support.upstream import call, error, message

DIGEST = {"kind": "digest", "verbatim": []}
LOOKING = {"type": "text", "text": "Looking."}
EXPANDS = message(LOOKING, call("expand", handle="x"))


def post(m, request=LONG, stream=True, headers=None):
    headers = {"x-api-key": m.session.token, **(headers or {})}
    url = f"{m.gateway.url}/v1/messages"
    return httpx2.post(url, json=request | {"stream": stream}, headers=headers, verify=False)


def read(answer):
    reader = DEFAULT_WIRE.reader()
    reader.feed(answer.content)
    return reader


def traced(m, folder):
    path = folder / "traces" / "arm" / "trace.jsonl"
    m.session.trace = TraceWriter(partial(append_private, path))
    return partial(read_trace, path)


def test_a_trial_and_live_work_stream_the_same_bytes(tmp_path, upstream):
    upstream.script = [EXPANDS, message()] * 2
    with metered(upstream.url, DIGEST) as m, live(tmp_path, upstream.url, DIGEST) as g:
        answer = post(m)
        assert answer.content == g.send(LONG | {"stream": True}).body
    assert [block["text"] for block in read(answer).message["content"]] == ["Looking.", "Done."]


def test_a_trial_sees_text_before_the_requery_is_answered(upstream):
    gate = threading.Event()
    upstream.script = [EXPANDS, message(gate=gate)]
    with metered(upstream.url, DIGEST) as m, m.client.messages.stream(**LONG) as stream:
        assert next(stream.text_stream) == "L"
        assert "expand" not in [row.purpose for row in m.ended()]
        gate.set()
        assert stream.get_final_text() == "Looking.Done."


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("cut", [1, 4, -1])
def test_a_turn_that_is_cut_in_a_requery_resumes_there(upstream, cut, stream):
    upstream.script = [EXPANDS, message(cut=cut), message(cut=cut)]
    with metered(upstream.url, DIGEST) as m:
        for _ in range(2):
            broken = read(post(m))
            assert broken.error and not broken.complete and m.session.broken
        answer = post(m, stream=stream)
        content = (read(answer).message if stream else answer.json())["content"]
        assert (m.session.steps, m.session.broken, m.session.ending) == (2, {}, None)
        later = [{"role": "assistant", "content": content}, {"role": "user", "content": "Go on."}]
        post(m, LONG | {"messages": LONG["messages"] + later})
    assert [block["text"] for block in content] == ["Looking.", "Done."][not stream :]
    assert [(row.purpose, row.request, row.answered) for row in m.ended()] == [
        ("turn", 0, True),
        *[("expand", 1, False)] * 2,
        ("expand", 1, True),
        ("turn", 2, True),
    ]
    requery, following = (seen["body"]["messages"] for seen in upstream.seen[-2:])
    assert following[: len(requery)] == requery
    assert m.ledger.known <= float(upstream.dollars) + 1e-12 < m.ledger.upper


@pytest.mark.parametrize("failure", [error(529, "overloaded_error"), message(cut=0)])
def test_a_requery_that_fails_before_its_message_is_retried_unnoticed(upstream, failure):
    upstream.script = [EXPANDS, failure]
    with metered(upstream.url, DIGEST) as m:
        reader = read(post(m))
    assert reader.complete and not reader.error
    assert [row.request for row in m.ended()] == [0, 1, 1]


def test_a_refused_requery_is_not_taken_for_an_outage(upstream):
    upstream.script = [EXPANDS, *[error(400, "invalid_request_error", "Bad history.")] * 2]
    with metered(upstream.url, DIGEST) as m:
        assert read(post(m)).error["message"] == "Bad history."
        assert post(m).status_code == 400
    assert "Bad history." in m.session.rejection and (m.session.steps, m.session.broken) == (1, {})


def test_a_limit_that_stops_a_requery_ends_the_stream_with_an_error(upstream):
    upstream.script = [EXPANDS]
    with metered(upstream.url, DIGEST, steps=1) as m:
        reader = read(post(m))
    assert not reader.complete and "step_limit" in reader.error["message"]
    assert m.session.ending == Ending.STEP_LIMIT


def test_on_live_work_an_empty_requery_does_not_look_like_a_whole_message(tmp_path, upstream):
    pings = {"status": 200, "headers": {"content-type": "text/event-stream"}, "body": b": ping\n\n"}
    upstream.script = [EXPANDS, pings]
    with live(tmp_path, upstream.url, DIGEST) as g:
        body = g.send(LONG | {"stream": True}).body
    assert b"event: error" in body and b"message_stop" not in body


def test_the_trace_has_each_call_before_it_is_sent_and_then_its_reply(tmp_path, upstream):
    script, before = [error(529, "overloaded_error"), EXPANDS, message()], []
    with metered(upstream.url, DIGEST) as m:
        trace = traced(m, tmp_path)
        upstream.answer = lambda _: before.append(len(trace().calls)) or script.pop(0)
        post(m)
    whole = trace()
    [sent], calls = whole.sent.values(), list(whole.calls.values())
    assert sent.request == LONG | {"stream": True} and before == [1, 2, 3]
    assert [(c.id, c.sent, c.request) for c in calls] == [
        (row.id, sent, seen["body"]) for row, seen in zip(m.ended(), upstream.seen, strict=True)
    ]
    assert json.dumps(LOG) not in json.dumps(calls[0].request) and "overloaded_error" in calls[0].error
    assert [c.reply and c.reply["content"] for c in calls] == [None, EXPANDS["content"], message()["content"]]


def test_behind_a_proxy_a_call_is_linked_to_what_the_agent_sent(tmp_path, upstream):
    with metered(upstream.url) as m:
        trace = traced(m, tmp_path)
        post(m, headers={"x-tarebench-sent": str(m.session.trace.sent("main", {"as": "sent"}))})
        post(m, headers={"x-tarebench-changed": "1"})
        post(m, headers={"x-tarebench-sent": "nonsense"})
    linked = [c.sent and c.sent.request for c in trace().calls.values()]
    assert linked == [{"as": "sent"}, None, LONG | {"stream": True}]
    assert not any("x-tarebench" in str(seen["headers"]) for seen in upstream.seen)
