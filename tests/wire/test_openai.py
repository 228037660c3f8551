"""What OpenAI's two formats have and Messages has not, and the providers that serve them."""

import json
from contextlib import suppress
from datetime import date

import pytest

from tarebench.core.endings import Ending
from tarebench.core.prices import Usage
from tarebench.holdout.store import Holdout
from tarebench.interventions.commands import sorts
from tarebench.setup.base import PROVIDERS
from tarebench.wire import WIRES_BY_NAME, encode, join_url, wire_for
from tests.support.live import live, send
from tests.support.metered import CATALOG, KEY, metered
from tests.support.openai_upstream import MODEL, error
from tests.support.wires import CODEX, KITS

CHAT, RESPONSES = WIRES_BY_NAME["openai_chat"], WIRES_BY_NAME["openai_responses"]
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
chat_only = pytest.mark.parametrize("wire", [CHAT], ids=["chat"])
responses_only = pytest.mark.parametrize("wire", [RESPONSES], ids=["responses"])


@pytest.fixture(params=[RESPONSES, CHAT], ids=lambda wire: wire.name)
def wire(request):
    return request.param


@pytest.fixture
def kit(wire):
    return KITS[wire.name]


@pytest.fixture
def server(kit):
    with kit.server(lambda _: kit.reply()) as server:
        yield server


def trial_of(kit, server, request=None, stream=False):
    with metered(server.url) as trial, suppress(kit.sdk_error):
        kit.send(trial.gateway.url, trial.session.token, request or kit.request(), stream=stream)
    return trial


def worst_case(wire, request):
    return wire.worst_case(request, encode(request), CATALOG.models[MODEL], date.today())


@pytest.mark.parametrize(
    ("tokens", "tier", "dollars"),
    [(272_000, "default", 2.17532), (272_001, "default", 4.350256), (710, "priority", 0.01)],
)
def test_long_prompts_and_service_tiers_are_billed_at_their_rates(kit, server, tokens, tier, dollars):
    served = {"usage": kit.counts(tokens=tokens), "service_tier": tier, "model": f"{MODEL}-2026-12-11"}
    server.script = [kit.reply() | served]
    (call,) = trial_of(kit, server, stream=True).ended()
    assert call.cost_usd == pytest.approx(dollars) == float(server.dollars)


def test_a_service_tier_without_a_price_is_never_taken_for_the_list_price(kit, server):
    trial = trial_of(kit, server, kit.request() | {"service_tier": "scale"})
    assert "service tier 'scale'" in trial.session.detail and not server.seen
    server.script = [kit.reply() | {"service_tier": "scale"}]
    trial = trial_of(kit, server)
    assert trial.ended()[0].cost_usd is None and "service tier scale" in trial.session.detail


def test_without_a_limit_the_worst_case_is_the_longest_reply_at_the_dearest_default_tier(wire, kit, server):
    request = {name: value for name, value in kit.request().items() if name != kit.limit}
    assert worst_case(wire, request) == pytest.approx(2 * 128_000 * 40e-6, rel=0.01)
    assert worst_case(wire, request | {"service_tier": "default"}) == pytest.approx(128_000 * 40e-6, rel=0.01)
    server.script = [kit.reply() | {"usage": {server.prompt: 710}, "billed": kit.counts()}]
    (call,) = trial_of(kit, server, request).ended()
    assert call.cost_usd is None and call.known_usd > 0 and call.upper_usd > 10


def test_each_choice_counts_in_the_worst_case():
    request = KITS[CHAT.name].request() | {"service_tier": "default"}
    assert worst_case(CHAT, request | {"n": 3}) - worst_case(CHAT, request) == pytest.approx(0.08, rel=0.01)


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"completion_tokens": 5}, Usage(input=100, output=5)),
        ({"completion_tokens": 5, "total_tokens": 150}, Usage(input=100, output=50)),
        ({"completion_tokens": 5, "prompt_cache_hit_tokens": 90}, Usage(input=10, cache_read=90, output=5)),
        ({"completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 101}}, None),
    ],
)
def test_the_usage_of_compatible_servers(counts, usage):
    charges = CHAT.charges({"usage": {"prompt_tokens": 100, **counts}}, MODEL, CATALOG)
    assert [charge.usage for charge in charges] == ([usage] if usage else [])


def test_a_cache_write_for_twelve_hours_is_in_the_dearer_class():
    details = {"cache_write_tokens": 90, "cache_write_tokens_details": {"ttl_12h_tokens": 60}}
    counts = {"input_tokens": 100, "input_tokens_details": details, "output_tokens": 5}
    (charge,) = RESPONSES.charges({"usage": counts}, MODEL, CATALOG)
    assert charge.usage == Usage(input=10, output=5, cache_write_5m=30, cache_write_1h=60)


@pytest.mark.parametrize(
    ("wire", "extra", "allowed"),
    [
        (RESPONSES, {"previous_response_id": "resp_1"}, False),
        (RESPONSES, {"conversation": "conv_1"}, False),
        (RESPONSES, {"background": True}, False),
        (RESPONSES, {"input": [{"id": "msg_1"}]}, False),
        (RESPONSES, {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}, False),
        (RESPONSES, {"tools": [{"type": "a_tool_to_come"}]}, False),
        (RESPONSES, {"tools": [{"type": "shell"}, {"type": "tool_search", "execution": "client"}]}, True),
        (RESPONSES, {"previous_response_id": None, "background": False, "input": "Hello"}, True),
        (CHAT, {"web_search_options": {}}, False),
        (CHAT, {"plugins": [{"id": "web"}]}, False),
        (CHAT, {"model": f"{MODEL}:online"}, False),
        (CHAT, {"models": ["another"]}, False),
    ],
)
def test_what_cannot_be_bounded_is_told_from_what_can(wire, kit, extra, allowed):
    assert (wire.unbounded(wire.parse(encode(kit.request() | extra))) is None) == allowed


def test_a_rate_limit_is_waited_out_and_uses_no_retries(kit, server):
    server.script = [error(429, "tokens", "rate_limit_exceeded", headers={"retry-after-ms": "5"})] * 3
    trial = trial_of(kit, server)
    assert [call.error for call in trial.ended()] == [*["rate_limit_exceeded"] * 3, None]
    assert trial.ledger.upper == pytest.approx(float(server.dollars))


@streamed_or_not
@pytest.mark.parametrize(
    ("code", "tries", "cost", "ending"),
    [
        ("rate_limit_exceeded", 2, 0, None),
        ("server_error", 2, None, None),
        ("context_length_exceeded", 1, 0, None),
        ("insufficient_quota", 1, 0, Ending.USAGE_LIMIT),
        (402, 1, 0, Ending.USAGE_LIMIT),
    ],
)
def test_an_error_under_a_200_counts_as_its_own_status_would(
    wire, kit, server, stream, code, tries, cost, ending
):
    server.script = [kit.failure(code)]
    with metered(server.url) as trial:
        body = kit.request() | {"stream": stream}
        answer = send(
            trial.gateway.url,
            body,
            headers={"authorization": f"Bearer {trial.session.token}"},
            path=wire.path,
        )
    assert (len(server.seen), trial.ended()[0].cost_usd, trial.session.ending) == (tries, cost, ending)
    assert (str(code).encode() in answer.body) == (code == "context_length_exceeded")


@streamed_or_not
def test_an_error_under_a_200_does_not_pass_on_the_key(wire, kit, server, stream):
    server.script = [kit.failure("invalid_prompt") | {"error": {"code": "invalid_prompt", "message": KEY}}]
    with metered(server.url) as trial:
        headers = {"authorization": f"Bearer {trial.session.token}"}
        answer = send(trial.gateway.url, kit.request() | {"stream": stream}, headers=headers, path=wire.path)
    assert trial.session.rejection == "invalid_prompt: [key]" and KEY.encode() not in answer.body


@chat_only
def test_on_live_work_a_stream_is_asked_for_its_usage_and_the_client_gets_what_it_asked(
    kit, server, tmp_path
):
    plain = kit.request() | {"stream": True}
    asking = json.dumps(plain | {"stream_options": {"include_usage": True}}, indent=3).encode()
    server.script = [reply := kit.reply(), reply]
    with live(tmp_path, server.url, rate=1) as work:
        answers = [send(work.url, body, path=CHAT.path).body for body in (plain, asking)]
    assert answers == [b"".join(server.stream_of(reply, each)) for each in (plain, json.loads(asking))]
    assert server.seen[0]["body"] == json.loads(asking) and server.seen[1]["raw"] == asking
    costs = [entry.call.cost_usd or 0 for entry in Holdout(tmp_path).entries() if entry.call]
    assert sum(costs) == pytest.approx(float(server.dollars))


@chat_only
def test_live_work_goes_on_if_the_server_refuses_to_give_usage(kit, server, tmp_path):
    server.script = [error(400, "invalid_request_error", None, "Unknown field: stream_options")]
    with live(tmp_path, server.url, rate=1) as work:
        assert CHAT.text(kit.send(work.url, "key", kit.request(), stream=True)) == "Done."
    last = [entry.call for entry in Holdout(tmp_path).entries() if entry.call][-1]
    assert "stream_options" not in server.seen[1]["body"] and last.cost_usd is None and last.upper_usd > 0


@responses_only
def test_live_work_leaves_a_stored_conversation_alone_and_meters_a_compaction(kit, server, tmp_path):
    body = json.dumps(kit.request("line\n" * 500) | {"previous_response_id": "resp_1"}, indent=3).encode()
    with live(tmp_path, server.url, {"kind": "digest"}) as work:
        send(work.url, body, path="/v1/responses")
        send(work.url, {"model": MODEL, "input": "Hello"}, path="/responses/compact")
    costs = [entry.call.cost_usd or 0 for entry in Holdout(tmp_path).entries() if entry.call]
    assert server.seen[0]["raw"] == body and sum(costs) == pytest.approx(0.01) == float(server.dollars)


def test_a_request_with_no_tools_field_gains_none():
    added = {"name": "expand", "description": "", "input_schema": {}}
    request = RESPONSES.tagged(RESPONSES.with_tools(CODEX.request(), [added]), "[tag]")
    assert request.keys() == CODEX.request().keys()
    (namespace,) = request["input"][0]["tools"]
    assert [(tool["name"], tool["description"]) for tool in namespace["tools"]] == [
        ("bash", "[tag]"),
        ("expand", ""),
    ]


def test_a_last_chunk_with_content_and_calls_without_an_index_are_read_and_merged():
    kit = KITS[CHAT.name]
    calls = [kit.call("a", "expand", {}), kit.call("b", "bash", {"command": "ls"})]
    choice = {"delta": {"role": "assistant", "content": "Hi", "tool_calls": calls}, "finish_reason": "stop"}
    stream = f"data:{json.dumps({'id': '1', 'choices': [choice]})}\r\n\r\ndata: [DONE]\r\n\r\n".encode()
    merger = CHAT.merger(lambda call: call["name"] == "expand")
    for sent, names in ((stream, ["expand", "bash"]), (merger.feed(stream) + merger.ending(), ["bash"])):
        reader = CHAT.reader()
        reader.feed(sent)
        assert [call["name"] for call in CHAT.tool_calls(reader.message)] == names
        assert (CHAT.text(reader.message), CHAT.stop_reason(reader.message)) == ("Hi", "tool_use")


@pytest.mark.parametrize(
    "given",
    [
        {"cmd": "cat a.py"},
        {"command": ["bash", "-lc", "cat a.py"]},
        {"command": ["cat", "a.py"]},
        {"input": 'const r = await tools.exec_command({cmd: "cat \\"a.py\\""}); text(r.output)'},
    ],
)
def test_cutters_know_a_read_in_each_of_codexs_forms(given):
    assert sorts({"name": "exec", "input": given}) == {"read"}


@pytest.mark.parametrize(
    ("base", "path", "url"),
    [
        ("http://h", "/v1/responses", "http://h/v1/responses"),
        ("http://h/api/v1/", "/v1/chat/completions?a=1", "http://h/api/v1/chat/completions?a=1"),
        ("http://h/v1beta/openai", "/v1/chat/completions", "http://h/v1beta/openai/chat/completions"),
        ("http://h/v1", "/responses", "http://h/v1/responses"),
        ("http://h/api/v1", "/v1/messages", "http://h/api/v1/messages"),
        ("http://h/v1/account/anthropic", "/v1/messages", "http://h/v1/account/anthropic/v1/messages"),
    ],
)
def test_a_base_url_may_give_the_version(base, path, url):
    assert join_url(base, path) == url and wire_for(path.partition("?")[0])


@pytest.mark.parametrize("name", ["openai", "openrouter"])
def test_a_provider_sends_its_own_key_as_a_bearer_token_in_every_format(name, monkeypatch):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", "sk-dummy")
    provider = PROVIDERS.build({"kind": name, "base_url": "http://127.0.0.1:9/v1"})
    for wire in WIRES_BY_NAME.values():
        route = provider.route(MODEL, CATALOG)
        body = json.dumps(wire.with_model(wire.prompt("", [], []), MODEL, 1, None)).encode()
        url, headers, _ = provider.prepare(route, wire, wire.path, wire.client_headers("token"), body)
        assert url == f"http://127.0.0.1:9{wire.path}"
        assert headers["authorization"] == "Bearer sk-dummy" and "token" not in str(headers)


@chat_only
@pytest.mark.parametrize(("own_key", "stated"), [(False, 0.25), (True, 5.25)])
def test_openrouters_stated_cost_is_recorded_and_counts_against_the_budget(kit, server, own_key, stated):
    said = {"cost": 0.25, "is_byok": own_key, "cost_details": {"upstream_inference_cost": 5}}
    server.script = [kit.reply() | {"usage": kit.counts() | said, "model": f"openai/{MODEL}"}]
    trial = trial_of(kit, server, stream=True)
    assert trial.ended()[0].stated_usd == trial.ledger.upper == stated
    assert trial.ended()[0].cost_usd == pytest.approx(0.005)
