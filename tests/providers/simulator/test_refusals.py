"""Histories that the simulator refuses, and addresses that `provider=simulated` refuses."""

import socket

import httpx2
import pytest

from tarebench.providers.base import SIMULATED_HEADER
from tarebench.providers.simulator import Behaviour, Policy, Simulator
from tests.support.metered import ASK, CATALOG
from tests.support.upstream import call

TEXT, BLANK, EMPTY = ({"type": "text", "text": text} for text in ("Yes.", " \n", ""))
THOUGHT = {"type": "thinking", "thinking": "Hm", "signature": "c2ln"}


@pytest.fixture(scope="module")
def simulator():
    with Simulator(Policy(Behaviour()), CATALOG) as serving:
        yield serving


def result(content):
    return [{"type": "tool_result", "tool_use_id": "toolu_1", "content": content}]


@pytest.mark.parametrize(
    ("said", "answer", "status"),
    [
        ([THOUGHT, TEXT], "Go on.", 200),
        ([call("bash")], result(""), 200),
        ([EMPTY, TEXT], "Go on.", 400),
        ([TEXT, BLANK], "Go on.", 400),
        ([TEXT], " ", 400),
        ([call("bash")], result([EMPTY]), 400),
        ([TEXT, THOUGHT], "Go on.", 400),
    ],
)
def test_blank_text_and_a_turn_that_ends_in_thinking_are_refused(simulator, said, answer, status):
    messages = [*ASK["messages"], {"role": "assistant", "content": said}, {"role": "user", "content": answer}]
    request = ASK | {"model": "claude-sonnet-4-6", "messages": messages}
    assert httpx2.post(f"{simulator.url}/v1/messages", json=request, trust_env=False).status_code == status


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("GET", "/ledger", 200), ("GET", "/", 404), ("GET", "/v1/messages", 405), ("POST", "/v1/messages", 400)],
)
def test_every_answer_says_that_it_is_simulated(simulator, method, path, status):
    answer = httpx2.request(method, simulator.url + path, trust_env=False)
    assert answer.status_code == status and SIMULATED_HEADER in answer.headers


def test_another_servers_address_is_refused_before_any_call(run, upstream):
    ran = run("provider=simulated", f"provider.base_url={upstream.url}", "suite.limit=1")
    assert (ran.code, upstream.seen, upstream.dollars) == (2, [], 0)
    assert "is not a simulator" in ran.err


def test_an_address_at_which_nothing_listens_is_refused(run):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        ran = run(f"provider.base_url=http://127.0.0.1:{unused.getsockname()[1]}", "suite.limit=1")
    assert ran.code == 2 and "No simulator answers" in ran.err


def test_a_simulators_address_is_taken(run, simulator):
    before = simulator.dollars
    ran = run("provider=simulated", f"provider.base_url={simulator.url}", "suite.limit=1")
    assert ran.code == 0 and ran.summary["spend_usd"] == pytest.approx(simulator.dollars - before)
