"""What a proxy sends is its arm's doing."""

import anthropic
import pytest

from tests.support.faults import FIX
from tests.support.metered import ASK, metered
from tests.support.proxies import SENDING, TRIM, proxy
from tests.support.upstream import call, error, message

AFTER_CANARY = "        if 'Use no tools' not in str(request):\n"
SIDE_CALLS = """\
            for model in ('claude-haiku-5-5', 'claude-opus-5-5'):
                side = HTTPConnection(os.environ['UPSTREAM'].removeprefix('http://'))
                body = {'model': model, 'max_tokens': 9, 'messages': [{'role': 'user', 'content': 'Sum up'}]}
                side.request('POST', self.path, json.dumps(body), dict(self.headers))
                side.getresponse().read()
"""
EDITS = {
    "blank": "            request['messages'][0]['content'].insert(0, {'type': 'text', 'text': ''})\n",
    "side": SIDE_CALLS,
    "refusing": "            return self.send_error(400)\n",
}


def answer(request):
    if request["model"] == "claude-opus-5-5":
        return error(404, "not_found_error", "model: claude-opus-5-5")
    if request["model"] == "claude-haiku-5-5" or request["messages"][0]["content"][0]["text"] == "":
        return error(400, "invalid_request_error", "text content blocks must be non-empty")
    return message(call("bash", command=FIX)) if len(request["messages"]) == 1 else message()


def test_a_proxys_refused_requests_drop_no_block_and_stop_no_run(experiment, upstream):
    upstream.answer = answer
    files = {
        f"{name}.py": TRIM.replace(SENDING, AFTER_CANARY + edit + SENDING) for name, edit in EDITS.items()
    }
    arms = {name: {"interventions": [proxy(f"{name}.py")]} for name in EDITS}
    result = experiment(arms, *upstream.paid, "budget_usd=20", files=files)
    assert result.code == 0 and len(result.outcomes) == 4, result.err
    endings = {arm: outcome.ending for arm, outcome in result.by_arm.items()}
    assert endings["blank"] == endings["refusing"] == "agent_crash"
    assert endings["side"] == endings["control"] == "finished"
    assert {400, 404} < {call.status for call in result.calls_of("side")}
    assert not any(contrast["saves"] for contrast in result.summary["contrasts"])
    assert all("x-tarebench-changed" not in seen["headers"] for seen in upstream.seen)


def test_a_refused_request_that_nothing_changed_is_no_arms_failure(run, upstream):
    upstream.answer = lambda request: error(400, "invalid_request_error", "This model takes no effort.")
    result = run(*upstream.paid, "budget_usd=20", "suite.limit=1", "retries=0")
    assert result.code == 1 and {outcome.ending for outcome in result.outcomes} == {"request_rejected"}


@pytest.mark.parametrize("kind", ["wrapper", "hook"])
@pytest.mark.parametrize("acted", [False, True])
def test_a_refusal_is_the_arms_once_its_tool_has_acted(upstream, kind, acted):
    upstream.script = [error(400, "invalid_request_error")]
    with metered(upstream.url, {"kind": kind, "command": "true"}) as m:
        if acted:
            m.interventions[0].acted("a command")
        with pytest.raises(anthropic.BadRequestError):
            m.client.messages.create(**ASK)
    assert m.session.ending == (None if acted else "request_rejected")
