"""What every wire must do. Where it can, the vendor's own SDK drives a gateway over a socket."""

import copy
import json
import random
import re
from contextlib import suppress
from datetime import date
from functools import partial

import pytest

from tarebench.core.endings import Ending
from tarebench.holdout.store import Holdout
from tarebench.interventions import INTERVENTIONS, OutputCutter
from tarebench.traces import TraceWriter, append_private
from tarebench.viewer.recording import from_trace
from tarebench.wire import WIRES_BY_NAME, encode, wire_for
from tarebench.wire.tags import new_tag
from tests.support.live import live, send
from tests.support.metered import CATALOG, KEY, metered
from tests.support.wires import CODEX, KITS

LOG = "\n".join(f"line {number} of the build" for number in range(300))
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(params=[*WIRES_BY_NAME, "codex"])
def name(request):
    return request.param


@pytest.fixture
def wire(name):
    return WIRES_BY_NAME["openai_responses" if name == "codex" else name]


@pytest.fixture
def kit(name):
    return CODEX if name == "codex" else KITS[name]


@pytest.fixture
def server(kit):
    with kit.server() as server:
        yield server


def ask(kit, trial, request, **options):
    return kit.send(trial.gateway.url, trial.session.token, request, **options)


def outputs(wire, request):
    return [wire.result_text(result.native) for result in wire.results(request)]


def test_a_wire_is_found_by_its_path_alone(wire):
    assert wire_for(wire.path) is wire and wire_for(f"/proxy{wire.path}/") is wire
    assert not any(map(wire_for, ("/", "/v1/models", *wire.free_paths)))


@pytest.mark.parametrize("body", [b"", b"[]", b"{}", b'{"model": 1}', b"[" * 10_000])
def test_a_body_that_is_no_request_is_refused(wire, body):
    with pytest.raises(ValueError):
        wire.parse(body)


def test_a_request_is_read(wire, kit):
    request = wire.parse(encode(kit.request("one", "two")))
    call = {"type": "tool_use", "id": "call_1", "name": "bash", "input": {"command": "make"}}
    assert request == kit.request("one", "two") and outputs(wire, request) == ["one", "two"]
    assert [result.seen for result in wire.results(request)] == [True, False]
    assert wire.results(request)[1].call == wire.past_calls(request)[1] == call
    assert [text for texts in wire.user_texts(request) for text in texts] == ["Fix it."]
    assert wire.turns(request) in [request.get(name) for name in wire.list_fields]
    assert wire.keeps_prefix(kit.request("one"), request)
    assert not wire.keeps_prefix(kit.request("other"), request)


def test_edits_leave_their_argument_and_unknown_fields_alone(wire, kit):
    request = kit.request("one") | {"a_field_to_come": {"of": "the provider's"}}
    before = copy.deepcopy(request)
    edited = [
        wire.tagged(request, new_tag("0" * 12)),
        wire.with_tools(request, [{"name": "expand", "description": "", "input_schema": {}}]),
        wire.with_tool_choice(request, "none"),
        wire.map_results(request, lambda result: wire.edit_result(result.native, str.upper)),
        wire.follow_up(request, wire.exchange(kit.reply(), [])),
    ]
    assert request == before == wire.map_results(request, lambda result: result.native)
    for each in edited:
        assert before != wire.parse(encode(each)) and each["a_field_to_come"] == before["a_field_to_come"]


def test_two_trials_share_no_cache_and_one_keeps_its_own(wire, kit):
    ours, theirs = new_tag("0" * 12), new_tag("0" * 12)
    first = wire.tagged(kit.request(), ours)
    assert wire.keeps_prefix(first, wire.tagged(kit.request("one"), ours))
    assert not wire.keeps_prefix(first, wire.tagged(kit.request("one"), theirs))


@pytest.mark.parametrize("seed", range(3))
def test_a_stream_is_read_in_pieces_of_any_size_and_is_whole_only_at_its_end(wire, kit, seed):
    reply, rng = kit.reply("Héllo 🙂", ("bash", {"command": "ls"})), random.Random(seed)
    for rest in (b"".join(kit.stream(reply)).rstrip(), b"".join(wire.events(reply)).rstrip()):
        reader = wire.reader()
        while rest:
            assert not reader.complete
            size = rng.randint(1, 40)
            reader.feed(rest[:size])
            rest = rest[size:]
        reader.feed(b"\n\n")
        assert reader.complete and wire.text(reader.message) == "Héllo 🙂"
        assert wire.tool_calls(reader.message) == wire.tool_calls(reply)
        assert wire.stop_reason(reader.message) == "tool_use"
        assert [charge.usage for charge in wire.charges(reader.message, kit.model, CATALOG)] == [kit.usage]


@streamed_or_not
def test_a_trial_is_metered_as_the_provider_bills_it(wire, kit, server, stream):
    server.script, request = [kit.reply()], kit.request(LOG)
    with metered(server.url) as trial:
        assert wire.text(ask(kit, trial, request, stream=stream)) == "Done."
    (call,), (seen,) = trial.ended(), server.seen
    assert (call.usage, call.stop_reason) == (kit.usage, "end_turn")
    assert 0 < call.cost_usd == pytest.approx(float(server.dollars))
    assert call.cost_usd <= wire.worst_case(request, encode(request), CATALOG.models[kit.model], date.today())
    assert wire.token(seen["headers"]) == KEY and trial.session.token not in str(seen["headers"])
    assert trial.session.tag.encode() in seen["raw"]


@pytest.mark.parametrize("fault", ["cut", "no usage"])
def test_a_cut_stream_or_lost_usage_is_unknown_and_never_zero(kit, server, fault):
    server.script = [kit.reply() | {"cut": 5} if fault == "cut" else kit.without_usage(kit.reply())]
    with metered(server.url) as trial, suppress(kit.sdk_error):
        ask(kit, trial, kit.request(), stream=fault == "cut")
    assert trial.ended()[0].cost_usd is None and trial.ended()[0].upper_usd > 0


def test_nothing_is_sent_past_the_budget_or_with_a_tool_that_has_no_worst_case(kit, server):
    with metered(server.url) as trial, pytest.raises(kit.sdk_error, match="run at the provider"):
        ask(kit, trial, kit.with_hosted_tool(kit.request()))
    with metered(server.url, budget=0.001) as trial, pytest.raises(kit.sdk_error):
        ask(kit, trial, kit.request())
    assert trial.session.ending == Ending.BUDGET and not server.seen


def test_an_overloaded_provider_is_asked_again_for_free(wire, kit, server):
    server.script = [kit.error("overloaded"), kit.reply()]
    with metered(server.url) as trial:
        assert wire.text(ask(kit, trial, kit.request())) == "Done."
    assert [call.cost_usd > 0 for call in trial.ended()] == [False, True]


@pytest.mark.parametrize(
    ("kind", "ending"), [("quota", Ending.USAGE_LIMIT), ("key", Ending.PROVIDER_REJECTED), ("too_long", None)]
)
def test_a_lasting_error_is_told_from_one_of_the_request(wire, kit, server, kind, ending):
    server.script = [kit.error(kind)]
    with metered(server.url) as trial, pytest.raises(kit.sdk_error) as raised:
        ask(kit, trial, kit.request())
    assert (trial.session.ending, len(server.seen)) == (ending, 1)
    assert wire.too_long(str(raised.value)) == (kind == "too_long")


def test_a_plug_in_cutter_reads_its_call_as_a_tool_use_block(wire, kit, server):
    class Naming(OutputCutter):
        def cut(self, text, call):
            return f"{call['type']} {call['id']} {call['name']} {call['input']['command']}: {text}"

    server.script = [kit.reply()]
    with metered(server.url, Naming(kind="naming")) as trial:
        ask(kit, trial, kit.request("ok"))
    assert outputs(wire, server.seen[0]["body"]) == ["tool_use call_0 bash make: ok"]


def test_old_results_are_masked(wire, kit, server):
    server.script = [kit.reply()]
    with metered(server.url, INTERVENTIONS.build({"kind": "mask", "keep": 1, "batch": 2})) as trial:
        ask(kit, trial, kit.request(LOG, LOG, LOG, LOG))
    assert [text == LOG for text in outputs(wire, server.seen[0]["body"])] == [False, False, True, True]


@streamed_or_not
def test_an_added_tool_is_hidden_from_the_client_and_kept_for_the_model(wire, kit, server, stream):
    def answer(request):
        if len(server.seen) > 1:
            return kit.reply()
        return kit.reply("Looking.", ("expand", {"handle": re.search(r"handle=(\w+)", str(request))[1]}))

    server.answer, request = answer, kit.request(LOG)
    with metered(server.url, {"kind": "digest"}) as trial:
        message = ask(kit, trial, request, stream=stream)
        turns = [*wire.turns(request), *wire.returnable(message), wire.user_turn("Go on.")]
        ask(kit, trial, wire.with_turns(request, turns), stream=stream)
    assert wire.text(message).endswith("Done.") and not wire.tool_calls(message)
    _, again, later = (seen["body"] for seen in server.seen)
    assert outputs(wire, again)[1] == LOG and wire.keeps_prefix(again, later)
    assert sum(call.cost_usd for call in trial.ended()) == pytest.approx(float(server.dollars))


def test_a_request_that_the_wire_writes_is_one_that_the_sdk_sends(wire, kit, server):
    tool = {"name": "bash", "description": "A shell.", "input_schema": {"type": "object"}}
    prompt = wire.prompt("Be brief.", [tool], [wire.user_turn("Fix it.")], cache=True)
    server.script = [kit.reply()]
    kit.send(server.url, KEY, wire.with_model(prompt, kit.model, 500, "low"))
    sent = wire.parse(server.seen[0]["raw"])
    assert (wire.max_output(sent), wire.effort(sent), len(wire.tools(sent))) == (500, "low", 1)
    assert "Be brief." in wire.prompt_text(sent) and "Fix it." in wire.prompt_text(sent)
    assert wire.token(wire.client_headers(KEY)) == wire.token(server.seen[0]["headers"]) == KEY


def test_live_work_passes_an_untouched_request_byte_for_byte(wire, kit, server, tmp_path):
    body = json.dumps(kit.request("short"), indent=3).encode()
    server.script = [reply := kit.reply()]
    with live(tmp_path, server.url, {"kind": "truncate"}) as work:
        answer = send(work.url, body, path=wire.path)
    assert server.seen[0]["raw"] == body and json.loads(answer.body) == reply


@streamed_or_not
def test_live_work_is_treated_and_metered_as_the_provider_bills_it(wire, kit, server, tmp_path, stream):
    server.script = [kit.reply("Looking.", ("expand", {"handle": "none"})), kit.reply()]
    with live(tmp_path, server.url, {"kind": "digest"}) as work:
        message = kit.send(work.url, KEY, kit.request(LOG), stream=stream)
    assert wire.text(message).endswith("Done.") and "handle=" in outputs(wire, server.seen[0]["body"])[0]
    calls = [
        entry.call for entry in Holdout(tmp_path).entries() if entry.call and entry.call.state == "ended"
    ]
    assert len(calls) == 2 and sum(call.cost_usd for call in calls) == pytest.approx(float(server.dollars))


@streamed_or_not
def test_an_added_tool_that_is_called_beside_the_agents_own_is_answered_too(wire, kit, server, stream):
    server.script = [
        kit.reply("Both.", ("expand", {"handle": "none"}), ("bash", {"command": "ls"})),
        kit.reply(),
    ]
    request = kit.request(LOG)
    with metered(server.url, {"kind": "digest"}) as trial:
        message = ask(kit, trial, request, stream=stream)
        (call,) = wire.tool_calls(message)
        turns = [*wire.turns(request), *wire.exchange(message, [wire.tool_result(call, "a.py")])]
        ask(kit, trial, wire.with_turns(request, turns))
    results = wire.results(server.seen[1]["body"])[1:]
    assert (call["name"], call["input"]) == ("bash", {"command": "ls"})
    assert {each.call["name"]: wire.result_text(each.native) for each in results} == {
        "expand": "No result has that handle.",
        "bash": "a.py",
    }


def test_the_budget_holds_however_many_calls_are_made(wire, kit, server):
    server.answer, request = lambda _: kit.reply(), kit.request()
    worst = wire.worst_case(request, encode(request), CATALOG.models[kit.model], date.today())
    with metered(server.url, budget=worst + 0.02) as trial, pytest.raises(kit.sdk_error):
        for _ in range(50):
            ask(kit, trial, request)
    assert trial.session.ending == Ending.BUDGET and server.seen
    assert trial.ledger.known == pytest.approx(float(server.dollars)) and server.dollars < 0.03


def test_a_trace_shows_what_was_said_and_what_a_cutter_changed(wire, kit, server, tmp_path):
    path = tmp_path / "traces/task/trace.jsonl"
    server.script = [kit.reply("Again.", ("bash", {"command": "ls"})), kit.reply()]
    cutter, trace = {"kind": "truncate", "head": 50, "tail": 50}, TraceWriter(partial(append_private, path))
    with metered(server.url, cutter, trace=trace) as trial:
        ask(kit, trial, kit.request(), stream=True)
        ask(kit, trial, kit.request(LOG))
    recording, (first, second) = from_trace(path), (call.id for call in trial.ended())
    assert (recording.problem, recording.prompts, recording.outputs) == (
        None,
        {"main": "Fix it."},
        {"call_0": LOG},
    )
    said = recording.replies[first]
    assert (said.text, [call["input"] for call in said.commands]) == ("Again.", [{"command": "ls"}])
    assert not recording.compared[first].differs and not recording.compared[second].edited
    assert [each.place for each in recording.compared[second].differences] == [
        ("tool_output", "result", "call_0")
    ]
