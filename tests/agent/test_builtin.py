import pytest

from tarebench.agent.tools import ToolError, bash, edit
from tarebench.core.task import Task
from tests.support.upstream import call, error, message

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
