"""The built-in agent behind a proxy that fails, where no gateway counts the failures."""

import tempfile
from pathlib import Path

import anthropic
import pytest
from aiohttp import web

from tarebench.agent import AGENTS, Assignment
from tarebench.core.endings import Ending
from tarebench.network.server import Server
from tarebench.wire.anthropic.streams import event
from tests.support.metered import ASK, CATALOG
from tests.support.upstream import error, message, stream_of

WHOLE = stream_of(message())
TOO_LONG = event(error(400, "invalid_request_error", "prompt is too long")["body"])


def work(answers, seen):
    """Each answer is a status, a message, a stream's events, or None to hang up."""

    async def handle(http):
        seen.append(await http.read())
        match answer := answers[len(seen) - 1]:
            case None:
                http.transport.close()
                return web.Response()
            case int():
                return web.json_response(error(answer)["body"], status=answer)
            case dict():
                return web.json_response(answer)
        return web.Response(body=b"".join(answer), content_type="text/event-stream")

    with tempfile.TemporaryDirectory() as folder:
        proxy = Server(socket=Path(folder, "api.sock"))
        proxy.app.router.add_post("/v1/messages", handle)
        unused = dict.fromkeys(["test_command", "effort", "plan_model", "sandbox", "key", "seconds_left"])
        job = Assignment(
            prompt="Fix it.",
            model=ASK["model"],
            socket=proxy.socket,
            token="dummy",
            catalog=CATALOG,
            interventions=(),
            **unused,
        )
        with proxy:
            return AGENTS.build({"kind": "builtin"}).work(job)


@pytest.mark.parametrize(
    ("answers", "ending"),
    [
        ([None, 502, WHOLE[:-1], WHOLE], Ending.FINISHED),
        ([message()], Ending.FINISHED),
        ([[TOO_LONG]], Ending.CONTEXT_LIMIT),
    ],
)
def test_the_same_request_is_sent_until_a_whole_answer_comes(answers, ending):
    seen = []
    assert work(answers, seen) == ending and seen == seen[:1] * len(answers)


@pytest.mark.parametrize(
    ("answer", "tries", "raised"),
    [(WHOLE[:3], 30, ConnectionError), (500, 3, anthropic.APIError), (402, 1, anthropic.APIError)],
)
def test_the_tries_are_bounded(answer, tries, raised):
    seen = []
    with pytest.raises(raised):
        work([answer] * 40, seen)
    assert len(seen) == tries
