"""What holds for every request intervention, and then for each alone."""

import copy
import json
import re
from importlib.util import find_spec

import anthropic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tarebench.core.endings import Ending
from tarebench.interventions import INTERVENTIONS, OutputCutter
from tarebench.wire.anthropic.messages import layout, mark_newest, unmarked
from tests.support.metered import ASK, metered
from tests.support.upstream import call, message

LOG = "\n".join(f"2026-01-01 worker {n * 7919 % 1000} handled item number {n}" for n in range(200))
BASH = {"name": "bash", "input_schema": {"type": "object"}}
needs_distil = pytest.mark.skipif(not find_spec("distil"), reason="needs the distil extra")
STABLE = [
    {"kind": "noop"},
    {"kind": "truncate", "head": 100, "tail": 50},
    {"kind": "compact"},
    {"kind": "digest"},
    pytest.param({"kind": "distil"}, marks=needs_distil),
]


def conversation(*steps):
    messages = [{"role": "user", "content": "Fix the worker."}]
    for number, (command, output) in enumerate(steps):
        result = {"type": "tool_result", "tool_use_id": f"toolu_{number}", "content": output}
        messages += [
            {"role": "assistant", "content": [call("bash", number, command=command)]},
            {"role": "user", "content": [result]},
        ]
    return {**ASK, "tools": [BASH], "messages": mark_newest(messages)}


commands = st.sampled_from(
    ["python run.py", "cat a.py", "grep -rn item .", "pytest -v", "ls -l", "sed -n 1,90p a.py"]
)
outputs = st.builds(
    lambda a, b, tail: "\n".join(LOG.splitlines()[a : a + b]) + tail,
    st.integers(0, 99),
    st.integers(0, 99),
    st.text(),
)


@pytest.mark.parametrize("spec", STABLE, ids=lambda spec: spec["kind"])
@settings(max_examples=25)
@given(steps=st.lists(st.tuples(commands, outputs), min_size=2, max_size=7))
def test_an_earlier_turn_is_rewritten_the_same_way_on_every_request(spec, steps):
    intervention, earlier = INTERVENTIONS.build(spec), []
    for count in range(len(steps) + 1):
        request = conversation(*steps[:count])
        original = copy.deepcopy(request)
        rewritten = intervention.rewrite(request)
        sent = [(place, unmarked(block)) for place, block in layout(rewritten)]
        assert sent[: len(earlier)] == earlier and request == original
        assert "cache_control" in rewritten["messages"][-1]["content"][-1]
        earlier = sent


@pytest.mark.parametrize("spec", STABLE, ids=lambda spec: spec["kind"])
def test_leaving_a_request_alone_is_no_action(spec):
    intervention, request = INTERVENTIONS.build(spec), conversation(("python run.py", "ok"))
    assert intervention.rewrite(request) == request and intervention.actions == 0


def test_truncate_keeps_both_ends_and_counts_a_result_once():
    cutter = INTERVENTIONS.build({"kind": "truncate", "head": 30, "tail": 10})
    for _ in range(2):
        text = cutter.rewrite(conversation(("python run.py", LOG)))["messages"][-1]["content"][0]["content"]
    assert text == f"{LOG[:30]}\n[… {len(LOG) - 40} characters cut …]\n{LOG[-10:]}" and cutter.actions == 1


@needs_distil
def test_distil_digests_the_newest_result_even_for_a_client_that_marks_nothing():
    request = conversation(("python run.py", LOG))
    del request["messages"][-1]["content"][0]["cache_control"]
    [result] = INTERVENTIONS.build({"kind": "distil"}).rewrite(request)["messages"][-1]["content"]
    assert "handle=" in result["content"] and len(result["content"]) < 1000 and "cache_control" not in result


@needs_distil
def test_a_client_that_marks_inside_a_result_keeps_one_breakpoint_and_one_history():
    distil, sent = INTERVENTIONS.build({"kind": "distil"}), []
    for count in (1, 2):
        request = conversation(*[("python run.py", LOG)] * count)
        [newest] = request["messages"][-1]["content"]
        newest["content"] = [{"type": "text", "text": LOG, "cache_control": newest.pop("cache_control")}]
        rewritten = distil.rewrite(request)
        assert json.dumps(rewritten).count("cache_control") == 1
        sent.append([unmarked(block) for _, block in layout(rewritten)])
    assert sent[1][: len(sent[0])] == sent[0]


def expanding(*also):
    def answer(request):
        last = json.dumps(request["messages"][-1])
        if handle := re.search(r"handle=([0-9a-f]{8})", last):
            return message(call("distil_expand", "x", handle=handle[1]), *also)
        return message(call("bash", 1, command="true"))

    return answer


@needs_distil
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("also", "purposes"), [((), ["turn", "expand"]), ([call("bash", 1, command="true")], ["turn"])]
)
def test_expand_is_answered_unseen_metered_and_kept_in_later_requests(upstream, stream, also, purposes):
    upstream.answer = expanding(*also)
    with metered(upstream.url, {"kind": "distil"}) as m:
        request = conversation(("python run.py", LOG))
        if stream:
            with m.client.messages.stream(**request) as events:
                reply = events.get_final_message()
        else:
            reply = m.client.messages.create(**request)
        assert [(block.name, block.input) for block in reply.content] == [("bash", {"command": "true"})]
        assert [row.purpose for row in m.ended()] == purposes
        m.client.messages.create(**conversation(("python run.py", LOG), ("true", "ok")))
    before, after = ([unmarked(block) for _, block in layout(seen["body"])] for seen in upstream.seen[-2:])
    assert after[: len(before)] == before
    assert [block["content"] for block in after if block.get("tool_use_id") == "toolu_x"] == [LOG]
    assert m.ledger.known == pytest.approx(float(upstream.dollars))


def test_a_crashing_intervention_ends_the_trial_as_its_own_failure(upstream):
    class Broken(OutputCutter):
        def cut(self, text, call):
            raise RuntimeError("oops")

    with metered(upstream.url, Broken(kind="broken")) as m, pytest.raises(anthropic.APIStatusError):
        m.client.messages.create(**conversation(("ls", "a")))
    assert m.session.ending == Ending.TOOL_CRASH and not upstream.seen
