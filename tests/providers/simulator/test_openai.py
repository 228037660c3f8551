"""The simulator in OpenAI's formats, through the vendor's SDK."""

import json
from datetime import date

import openai
import pytest

from tarebench.core.endings import Ending
from tarebench.providers.simulator import Behaviour, Policy, Simulator
from tarebench.providers.simulator.openai_cache import OpenAICache, prompt_of
from tarebench.providers.simulator.server import Trouble
from tarebench.wire import WIRES, WIRES_BY_NAME
from tests.support.metered import CATALOG

RESPONSES, CHAT = WIRES_BY_NAME["openai_responses"], WIRES_BY_NAME["openai_chat"]
OLD, NEW = "gpt-5.1-codex", "gpt-6.3-astra"
BASH = {"name": "bash", "input_schema": {"type": "object"}}
LONG = "Fix it. " * 1000
both = pytest.mark.parametrize("wire", [RESPONSES, CHAT], ids=lambda wire: wire.name)


@pytest.fixture
def simulator():
    with Simulator(Policy(Behaviour()), CATALOG) as serving:
        yield serving


def ask(wire, text=LONG, model=OLD, tools=(BASH,), **fields):
    return wire.with_model(wire.prompt("Work.", tools, [wire.user_turn(text)]), model, 5000, None) | fields


def send(simulator, wire, request, stream=False):
    client = openai.OpenAI(base_url=f"{simulator.url}/v1", api_key="dummy", max_retries=0)
    if not stream:
        return (client.chat.completions if wire is CHAT else client.responses).create(**request).to_dict()
    if wire is RESPONSES:
        with client.responses.stream(**request) as events:
            return events.get_final_response().to_dict()
    with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as events:
        return events.get_final_completion().to_dict()


def answered(wire, request, message):
    results = [wire.tool_result(call, "output " * 100) for call in wire.tool_calls(message)]
    return wire.follow_up(request, wire.exchange(message, results))


@both
@pytest.mark.parametrize(("model", "stream"), [(OLD, True), (NEW, False)])
def test_a_conversation_is_cached_and_the_wire_reads_the_ledgers_bill(simulator, wire, model, stream):
    request, usages, dollars = ask(wire, model=model, service_tier="priority"), [], 0
    while True:
        message = send(simulator, wire, request, stream)
        [charge] = wire.charges(message, model, CATALOG)
        usages.append(charge.usage)
        dollars += charge.factor * sum(CATALOG.models[model].dollars(charge.usage, date.today()).values())
        if wire.stop_reason(message) == "end_turn":
            break
        request = answered(wire, request, message)
    assert len(usages) > 4 and charge.factor == 2 and dollars == pytest.approx(simulator.dollars)
    first, second = usages[:2]
    if model == OLD:
        assert (first.cache_read, first.cache_write_5m) == (0, 0)
        assert second.cache_read == first.input // 128 * 128
    else:
        assert (first.input, first.cache_read, second.input) == (0, 0, 0)
        assert second.cache_read == first.cache_write_5m > 2000


def test_one_policy_runs_the_same_commands_in_every_format():
    policy, commands = Policy(Behaviour()), {}
    for wire in WIRES:
        [call] = policy.reply(ask(wire), OLD, wire).content
        commands[wire.name] = call["name"], call["input"]
    assert list(commands.values()) == [("bash", {"command": "git ls-files | head -n 150"})] * 3


def billed(*requests, breakpoints, apart=1):
    cache = OpenAICache()
    for number, request in enumerate(requests):
        prompt = prompt_of(RESPONSES, request, breakpoints=breakpoints)
        usage = cache.read(prompt, 1024, number * apart)
        cache.write(prompt, 1024, number * apart)
    return usage


@pytest.mark.parametrize("breakpoints", [False, True])
def test_what_loses_the_cache(breakpoints):
    long, short = ask(RESPONSES), ask(RESPONSES, "Fix it.")
    assert billed(long, long, breakpoints=breakpoints).cache_read > 1900
    assert billed(short, short, breakpoints=breakpoints).cache_read == 0
    assert billed(long, long, breakpoints=breakpoints, apart=100_000).cache_read == 0
    for other in (
        RESPONSES.tagged(long, "[another]"),
        long | {"prompt_cache_key": "a"},
        long | {"model": NEW},
    ):
        assert billed(long, other, breakpoints=breakpoints).cache_read == 0


def test_newer_models_read_and_write_only_at_breakpoints():
    def two_parts(ending, marker=None, **options):
        parts = [{"text": LONG, "prompt_cache_breakpoint": marker}, {"text": ending}]
        return ask(RESPONSES, input=[{"role": "user", "content": parts}], prompt_cache_options=options)

    assert billed(two_parts("a"), two_parts("b"), breakpoints=False).cache_read > 1900
    assert billed(two_parts("a"), two_parts("b"), breakpoints=True).cache_read == 0
    marked = [two_parts(ending, {"mode": "explicit"}) for ending in "ab"]
    assert billed(*marked, breakpoints=True).cache_read > 2000
    assert billed(two_parts("a", mode="explicit"), breakpoints=True).cache_write_5m == 0
    lasting = two_parts("a", ttl="12h")
    assert billed(lasting, breakpoints=True).cache_write_1h > 2000
    assert billed(lasting, lasting, breakpoints=True, apart=3600).cache_read > 2000
    assert billed(two_parts("a"), two_parts("a"), breakpoints=True, apart=3600).cache_read == 0


@both
def test_refusals_and_a_cut_reply(simulator, wire):
    request = ask(wire)
    unanswered = wire.follow_up(request, wire.returnable(send(simulator, wire, request)))
    with pytest.raises(openai.BadRequestError, match="needs an output"):
        send(simulator, wire, unanswered)
    with pytest.raises(openai.BadRequestError, match="effort"):
        send(simulator, wire, wire.with_model(request, OLD, 5000, "max"))
    with pytest.raises(openai.BadRequestError) as refused:
        send(simulator, wire, ask(wire, "long" * 400_000))
    assert wire.too_long(refused.value.code)
    with pytest.raises(openai.NotFoundError):
        send(simulator, wire, ask(wire, model="no-such-model"))
    cut = send(simulator, wire, wire.with_model(request, OLD, 16, None))
    assert (wire.stop_reason(cut), wire.tool_calls(cut)) == ("max_tokens", [])
    assert wire.charges(cut, OLD, CATALOG)[0].usage.output == 16


@both
@pytest.mark.parametrize(
    ("trouble", "ending"),
    [({"spend_limit_usd": 0}, Ending.USAGE_LIMIT), ({"faults": {"rate_limit": 1}}, None)],
)
def test_a_quota_can_be_told_from_a_rate_limit(wire, trouble, ending):
    with (
        Simulator(Policy(Behaviour()), CATALOG, Trouble(**trouble)) as simulator,
        pytest.raises(openai.RateLimitError) as refused,
    ):
        send(simulator, wire, ask(wire))
    assert wire.ending(wire.read_error(refused.value.response.content)[0]) == ending


def test_a_chat_stream_gives_its_usage_only_if_asked(simulator):
    client = openai.OpenAI(base_url=f"{simulator.url}/v1", api_key="dummy")
    assert not any(chunk.usage for chunk in client.chat.completions.create(**ask(CHAT), stream=True))


def test_codex_gets_a_script_where_its_shell_is_offered_only_to_one(simulator):
    tool = {"type": "custom", "name": "exec", "description": "Call `tools.exec_command`."}
    tools = {
        "type": "additional_tools",
        "tools": [{"type": "namespace", "name": "functions", "tools": [tool]}],
    }
    message = send(simulator, RESPONSES, {"model": NEW, "input": [tools, RESPONSES.user_turn("Fix it.")]})
    assert message["output"][-1]["type"] == "custom_tool_call"
    assert json.dumps("git ls-files | head -n 150") in message["output"][-1]["input"]
