import subprocess
import sys

import anthropic
import pytest

from tarebench.providers.simulator import Behaviour, Policy, Simulator
from tarebench.providers.simulator.server import Trouble
from tests.support.metered import ASK, CATALOG, metered

BASH = {"name": "bash", "input_schema": {"type": "object"}}


@pytest.fixture(scope="module")
def client():
    with Simulator(Policy(Behaviour()), CATALOG) as simulator:
        yield anthropic.Anthropic(base_url=simulator.url, api_key="dummy", max_retries=0)


@pytest.mark.parametrize(
    ("fields", "refusing", "accepting"),
    [
        ({"tools": [BASH], "tool_choice": {"type": "any"}}, "claude-sonnet-5-5", "claude-haiku-5-5"),
        ({"output_config": {"effort": "low"}}, "claude-haiku-4-5", "claude-sonnet-5-5"),
        ({"output_config": {"effort": "xhigh"}}, "claude-sonnet-4-6", "claude-opus-4-8"),
    ],
)
def test_each_model_has_its_request_rules(client, fields, refusing, accepting):
    assert client.messages.create(**ASK | fields | {"model": accepting}).model == accepting
    with pytest.raises(anthropic.BadRequestError):
        client.messages.create(**ASK | fields | {"model": refusing})


def test_thinking_is_bound_to_the_history_before_it(client):
    messages = list(ASK["messages"])

    def send():
        with client.messages.stream(**ASK | {"tools": [BASH], "messages": messages}) as events:
            return events.get_final_message()

    for _ in range(3):
        content = [block.to_dict() for block in send().content]
        result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": "output"}
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
    middle = messages[3]["content"].pop(0)
    with pytest.raises(anthropic.BadRequestError, match="thinking"):
        send()
    del messages[1]["content"][0]
    assert middle["type"] == "thinking" and send()
    messages[2]["content"][0]["content"] = "masked"
    with pytest.raises(anthropic.BadRequestError, match="thinking"):
        send()


@pytest.mark.parametrize(
    "fault", ["rate_limit", "server_error", "overloaded", "cut_reply", "no_message_stop"]
)
def test_injected_faults_are_survived_and_the_bill_stays_within_our_bounds(fault):
    with (
        Simulator(Policy(Behaviour()), CATALOG, Trouble(faults={fault: 0.3})) as simulator,
        metered(simulator.url) as m,
    ):
        for _ in range(5):
            m.client.messages.create(**ASK)
    assert any(row.error for row in m.ended()) and all(row.simulated for row in m.ended())
    assert m.ledger.known - 1e-12 <= simulator.dollars <= m.ledger.upper + 1e-12


@pytest.mark.slow
def test_served_alone_it_cannot_be_passed_off_as_a_real_model(run, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    command = [sys.executable, "-m", "tarebench", "simulate", "provider.solve_chance=1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            paid = [
                "provider=anthropic",
                f"provider.base_url={url}",
                "provider.serves=a-real-model",
                "budget_usd=5",
            ]
            result = run(*paid, "suite.limit=1")
        finally:
            server.terminate()
    assert result.summary["evidence"] == "simulated" and server.returncode == 0
    assert [outcome.solved for outcome in result.outcomes] == [True] * 3


def test_a_result_that_is_resent_as_a_string_is_the_same_history(client):
    def send(*messages):
        reply = client.messages.create(**ASK | {"tools": [BASH], "messages": [*ASK["messages"], *messages]})
        return {"role": "assistant", "content": [block.to_dict() for block in reply.content]}

    def result(turn, content):
        block = {"type": "tool_result", "tool_use_id": turn["content"][-1]["id"], "content": content}
        return {"role": "user", "content": [block]}

    marked = [{"type": "text", "text": "files", "cache_control": {"type": "ephemeral"}}]
    first = send()
    second = send(first, result(first, marked))
    assert send(first, result(first, "files"), second, result(second, marked))["content"]
    with pytest.raises(anthropic.BadRequestError):
        send(first, result(first, "other files"), second, result(second, marked))
