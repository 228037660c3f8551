"""Faults and waits that would pass for a saving, through the real command and a server with a ledger."""

import json
import re
import time
from collections import Counter

import pytest

from tarebench.analysis import summarize
from tarebench.tasks import new
from tests.support.upstream import call, error, message, page, usage

FIX = "printf 'from statistics import median\\n' > averages.py"
TASKS = 8


@pytest.fixture
def trial_run(run, upstream, tmp_path):
    """Runs `control` against `tool`. The server asks `answer(task, tool, turn)` for each reply."""
    for number in range(TASKS):
        new.from_template(folder := tmp_path / f"suite/task{number}")
        (folder / "task.yaml").write_text(f"schema: 1\nprompt: Fix the median, case {number}.\n")

    def command(answer, *overrides):
        def reply(request):
            task = int(re.search(r"case (\d+)", json.dumps(request["messages"][0]))[1])
            tool = request.get("output_config", {}).get("effort") == "low"
            return answer(task, tool, len(request["messages"]) // 2)

        upstream.answer = reply
        arms = ["arms.truncate=null", "arms.aa=null", "+arms.tool.effort=low", "+analysis.margin=0.45"]
        limits = ["budget_usd=500", "limits.cost_usd=20", "provider.retries=0"]
        result = run(*upstream.paid, f"suite.path={tmp_path}/suite", *arms, *limits, *overrides)
        assert result.code == 0, result.err
        assert result.summary["spend_usd"] - 1e-9 <= upstream.dollars
        assert upstream.dollars <= result.summary["spend_upper_usd"] + 1e-9
        assert summarize(result.run, rules=1).contrasts[0].saves
        return result

    return command


def tokens(tool):
    return usage(plain=800 if tool else 1000, output=80 if tool else 100, read=0, short=0, long=0)


def solving(turn, used):
    return message(*([] if turn else [call("bash", command=FIX)]), usage=used)


def looping(turn):
    return message(call("bash", turn, command="true"), usage=tokens(True))


@pytest.mark.slow
def test_a_tool_that_loops_into_timeouts_on_some_tasks_does_not_save(trial_run, upstream):
    def answer(task, tool, turn):
        if tool and task == 0:
            return looping(turn) if turn < 4 else page(524, billed=tokens(True))
        return solving(turn, tokens(tool))

    result = trial_run(answer)
    (contrast,), arms = result.summary["contrasts"], result.summary["arms"]
    assert (contrast["cost"], contrast["saves"]) == ("inconclusive", False)
    assert contrast["cost_per_solved_ratio"]["value"] == pytest.approx(0.8)
    assert contrast["as_billed"]["solve_rate_change"]["value"] == -1 / TASKS
    tool, control = (arms[name]["as_billed"] for name in ("tool", "control"))
    assert (tool["lost_trials"], control["solved"], control["never_ran"]) == (1, TASKS, 0)
    # No try of the request that timed out was answered, so each costs its worst case.
    assert tool["cost_usd"] + control["cost_usd"] == pytest.approx(result.summary["spend_upper_usd"])
    assert re.search(r"cost \$[\d.]+ in 1 trial of tool, and left 1 without", result.summary["verdict"])


@pytest.mark.slow
def test_a_tool_whose_first_attempts_time_out_does_not_save(trial_run, upstream):
    attempts = Counter()

    def answer(task, tool, turn):
        attempts[task, tool] += not turn
        if tool and task % 2 and attempts[task, tool] == 1:
            return looping(turn) if turn < 8 else error(504, "timeout_error")
        return solving(turn, tokens(tool))

    summary = trial_run(answer).summary
    (contrast,) = summary["contrasts"]
    assert (contrast["withheld"], contrast["saves"], summary["dropped"]) == (["cheaper"], False, [])
    tool, control = (summary["arms"][name]["as_billed"] for name in ("tool", "control"))
    reported = tool["cost_usd"] - tool["estimated_usd"]
    assert reported + control["cost_usd"] == pytest.approx(float(upstream.dollars))
    assert reported / control["cost_usd"] == pytest.approx(0.8 * 3)
    assert f"cost ${tool['fault_usd']:.4f} in 4 trials of tool. Of that" in summary["verdict"]


@pytest.mark.slow
def test_a_control_whose_cache_expired_while_it_waited_is_not_dearer(trial_run):
    written, limited = {}, set()

    def answer(task, tool, turn):
        if turn and not tool and task not in limited:
            limited.add(task)
            return error(429, "rate_limit_error", headers={"retry-after-ms": "100"})
        warm = turn and (tool or time.monotonic() - written[task, tool] < 0.1)
        written[task, tool] = time.monotonic()
        return solving(turn, usage(read=20_000 if warm else 0, short=0 if warm else 20_000, long=0))

    summary = trial_run(answer, "provider.retries=2").summary
    (contrast,) = summary["contrasts"]
    assert (contrast["cost"], contrast["saves"]) == ("inconclusive", False)
    assert contrast["cost_per_solved_ratio"]["high"] < 0.6
    assert contrast["rewrites_as_reads"]["value"] == pytest.approx(1)
    assert "8 calls of control paid again for what was cached, which added $0.3840" in summary["verdict"]
