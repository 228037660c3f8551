import json

import pytest

from tarebench.agent.tools import ToolError, bash, edit
from tarebench.core.task import Task
from tests.support.upstream import call, error, message, page, stream_of, usage

ONE_BLOCK = ["budget_usd=5", "suite.limit=1", "arms.truncate=null", "workers=1"]
WRITE = message(call("bash", command="echo x > new.txt"))


def test_the_editor_views_creates_and_replaces(sandboxes):
    with sandboxes.open(Task(id="t", prompt="", digest="")) as box:

        def use(command, path="-a dir/it's.txt", **arguments):
            return edit(box, {"command": command, "path": path, **arguments}, 30, 1000)

        use("create", file_text="one\r\ntwo $x é\nthree\n")
        use("str_replace", old_str="two", new_str="2")
        assert use("view", view_range=[1, 2]) == "     1\tone\r\n     2\t2 $x é\n"
        for command, arguments in [
            ("str_replace", {"old_str": "e"}),
            ("str_replace", {"old_str": "absent"}),
            ("view", {"path": "absent"}),
            ("view", {"view_range": "1; rm"}),
            ("create", {}),
        ]:
            with pytest.raises(ToolError):
                use(command, **arguments)
        assert bash(box, {"command": "echo no; exit 2"}, 30, 1000) == "no\n\n[exit status 2]"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("then", "overrides", "ending"),
    [
        (message(), [], "finished"),
        (
            message(call("bash", command="rm new.txt"), stop_reason="max_tokens"),
            ["limits.steps=3"],
            "step_limit",
        ),
        (message(call("no_such_tool")), ["limits.cost_usd=0.004"], "cost_limit"),
        (message(call("bash", command="sleep 600")), ["limits.seconds=4"], "time_limit"),
        (message(stop_reason="refusal"), [], "refusal"),
        (error(400, "invalid_request_error", "prompt is too long: 2000000 tokens"), [], "context_limit"),
        (error(400, "invalid_request_error"), [], "agent_crash"),
    ],
)
def test_what_the_arm_did_is_graded_and_charged(run, upstream, then, overrides, ending):
    upstream.answer = lambda request: then if len(request["messages"]) > 1 else WRITE
    result = run(*upstream.paid, *ONE_BLOCK, "workers=2", *overrides)
    assert [(outcome.ending, outcome.solved) for outcome in result.outcomes] == [(ending, False)] * 2
    assert ("crashed in 1 trial" in " ".join(result.out.split())) == (ending == "agent_crash")
    assert all(b"new.txt" in result.run.patch(outcome) for outcome in result.outcomes)
    assert sum(arm["cost_usd"] for arm in result.summary["arms"].values()) == pytest.approx(
        float(upstream.dollars)
    )


@pytest.mark.slow
def test_requests_are_cached_carry_the_effort_and_hold_no_answers(run, upstream, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-inherited: 1")
    upstream.script = [message(call("bash", command="env; find . -type f -not -path './.git/*'"))]
    result = run(*upstream.paid, *ONE_BLOCK, "effort=low")
    second = upstream.seen[1]
    assert second["body"]["output_config"] == {"effort": "low"} and "x-inherited" not in second["headers"]
    assert "cache_control" in second["body"]["system"][0]
    assert "cache_control" in second["body"]["messages"][-1]["content"][-1]
    assert (
        b"README" in second["raw"]
        and b"test_hidden" not in second["raw"]
        and b"sk-dummy" not in second["raw"]
    )
    assert {outcome.ending for outcome in result.outcomes} == {"empty_patch"}


THOUGHT = {"type": "thinking", "thinking": "Hm, é", "signature": "c2ln"}


@pytest.mark.slow
def test_a_streamed_reply_goes_back_as_it_came_less_what_the_provider_refuses(run, upstream):
    kept = [
        {"type": "redacted_thinking", "data": "ZGF0YQ=="},
        {**THOUGHT, "thinking": ""},
        {"type": "text", "text": " Looking.\n", "citations": None},
        {**call("bash", z=[1.5, None], command="echo"), "caller": {"type": "direct"}},
    ]
    blank = [{"type": "text", "text": text} for text in ("", " \n")]
    said = {"type": "text", "text": "So"}
    upstream.script = [
        message(*kept[:3], *blank, kept[3]),
        message(THOUGHT, blank[0], stop_reason="max_tokens"),
        message(said, THOUGHT, stop_reason="max_tokens"),
    ]
    result = run(*upstream.paid, *ONE_BLOCK)
    history = upstream.seen[3]["body"]["messages"]
    turns = [turn["content"] for turn in history if turn["role"] == "assistant"]
    assert json.dumps(turns) == json.dumps([kept, [said]])
    assert history[2]["content"][0]["content"] == "(no output)" and json.dumps(history).count("cut off") == 2
    assert result.code == 0 and all(seen["body"]["stream"] for seen in upstream.seen)


@pytest.mark.slow
def test_a_cut_stream_is_asked_for_again_and_loses_no_attempt(run, upstream):
    half_an_event = page(200, stream_of(WRITE)[0].decode() + 'data: {"type": "con', "text/event-stream")
    upstream.script = [WRITE, WRITE | {"cut": 5}, half_an_event | {"billed": usage()}, WRITE | {"cut": -1}]
    result = run(*upstream.paid, *ONE_BLOCK, "provider.backoff_s=0.001")
    assert len({seen["raw"] for seen in upstream.seen[1:5]}) == 1
    assert result.code == 0 and [outcome.attempt for outcome in result.outcomes] == [0, 0]
    assert result.summary["spend_usd"] <= upstream.dollars <= result.summary["spend_upper_usd"]


@pytest.mark.slow
def test_a_stream_that_always_breaks_is_the_providers_fault(run, upstream):
    upstream.answer = lambda request: WRITE | {"cut": 5}
    result = run(*upstream.paid, *ONE_BLOCK, "retries=0", "provider.retries=2", "provider.backoff_s=0.001")
    assert {outcome.ending for outcome in result.outcomes} == {"provider_outage"}
    assert len(upstream.seen) == 3 * len(result.outcomes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "limits"),
    [([], (16_000, 64_000)), (["+agent.max_tokens=16000"], (16_000,) * 2)],
)
def test_each_call_has_the_max_tokens_of_its_own_effort_unless_one_is_given(run, upstream, given, limits):
    rework = "+arms.plain.rework={model:claude-sonnet-5-5,effort:max}"
    run(*upstream.paid, *ONE_BLOCK, "effort=high", rework, *given)
    sent = {(seen["body"]["output_config"]["effort"], seen["body"]["max_tokens"]) for seen in upstream.seen}
    assert sent == {("high", limits[0]), ("max", limits[1])}
