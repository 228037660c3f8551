"""Stopping, for whatever reason, loses no dollar and repeats no finished trial."""

import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.grading.hidden import HiddenTests
from tests.support.upstream import call, error, message, usage

SMALL = ["suite.limit=4", "arms.truncate=null"]


def graded(result):
    return Counter(outcome.trial.id for outcome in result.outcomes if outcome.solved is not None)


def assert_whole(result, upstream):
    assert result.code == 0 and list(graded(result).values()) == [1] * 8
    assert result.summary["spend_usd"] - 1e-9 <= upstream.dollars <= result.summary["spend_upper_usd"] + 1e-9


@pytest.mark.slow
def test_a_finished_run_repeats_nothing_and_refuses_other_settings(run, upstream):
    first = run(*upstream.paid, *SMALL, "budget_usd=5")
    again = run(*upstream.paid, *SMALL, "budget_usd=9", "workers=1")
    assert again.summary == first.summary and len(upstream.seen) == 8
    changed = run(*upstream.paid, *SMALL, "budget_usd=5", "repeats=2")
    assert changed.code == 2 and "repeats: was 1, now 2" in changed.err and len(upstream.seen) == 8


@pytest.mark.slow
def test_the_budget_stops_the_run_between_blocks(run, upstream):
    upstream.answer = lambda request: message(usage=usage(output=15_000))
    result = run(*upstream.paid, *SMALL, "budget_usd=1")
    assert result.code == 1 and "Raise budget_usd" in result.err and 0 < upstream.dollars <= 1
    assert len(result.outcomes) == len(graded(result)) in (2, 4, 6)
    assert_whole(run(*upstream.paid, *SMALL, "budget_usd=5"), upstream)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (error(400, "invalid_request_error", "Your credit balance is too low"), "credit balance"),
        (error(401, "authentication_error"), "401"),
        (error(400, "invalid_request_error", "Bad parameter"), "Bad parameter"),
        (error(529, "overloaded_error"), "trial after trial failed"),
    ],
)
def test_a_lasting_failure_stops_the_run_and_costs_no_block(run, upstream, failure, said):
    upstream.script, upstream.answer = [message()] * 2, lambda request: failure
    result = run(*upstream.paid, *SMALL, "budget_usd=5", "workers=1", "provider.retries=0")
    assert result.code == 1 and said in result.err and "To resume" in result.err and len(graded(result)) == 2
    upstream.answer = lambda request: message()
    assert_whole(run(*upstream.paid, *SMALL, "budget_usd=5"), upstream)


@pytest.mark.slow
def test_a_trial_that_keeps_failing_takes_its_block_out_of_every_arm_but_not_out_of_the_spend(run, upstream):
    upstream.script = [message(), *[message(call("bash", command="ls")), error(500)] * 3]
    result = run(*upstream.paid, *SMALL, "budget_usd=5", "workers=1", "provider.retries=0")
    assert result.code == 0 and [arm["trials"] for arm in result.summary["arms"].values()] == [3, 3]
    assert [outcome.attempt for outcome in result.outcomes if outcome.ending == Ending.PROVIDER_OUTAGE] == [
        0,
        1,
        2,
    ]
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars))
    assert run(*upstream.paid, *SMALL, "budget_usd=5").outcomes == result.outcomes


def failing(upstream, failure, when):
    upstream.answer = lambda request: failure if when(request) else message()
    return [*upstream.paid, "budget_usd=5", "arms.truncate=null", "workers=1", "provider.retries=0"]


@pytest.mark.slow
def test_one_task_that_is_always_refused_is_dropped_and_holds_nothing_up(run, upstream):
    def the_first_task(request):
        return request["messages"] == upstream.seen[0]["body"]["messages"]

    result = run(*failing(upstream, error(400, "invalid_request_error"), the_first_task), "suite.limit=3")
    assert result.code == 0 and len(graded(result)) == 4 and len(result.summary["dropped"]) == 1


@pytest.mark.slow
def test_an_arm_whose_model_refuses_everything_stops_the_run_and_is_not_scored(run, upstream):
    refused = failing(
        upstream, error(400, "invalid_request_error"), lambda request: "haiku" in request["model"]
    )
    result = run(*refused, "arms.aa.plan_model=mid", "arms.aa.model=small")
    assert result.code == 1 and "claude-haiku-5-5 refused its first request" in result.err
    assert len(graded(result)) <= 3 and not any("/aa/" in trial for trial in graded(result))


@pytest.mark.slow
def test_tasks_that_fail_in_every_sitting_are_dropped_in_the_end(run, upstream):
    def not_the_first_task(request):
        return request["messages"] != upstream.seen[0]["body"]["messages"]

    overrides = [*failing(upstream, error(500), not_the_first_task), "suite.limit=4", "retries=0"]
    assert [run(*overrides).code for _ in range(3)] == [1, 1, 0]


@pytest.mark.slow
def test_a_graders_fault_costs_a_regrade_and_no_new_call(run, upstream, monkeypatch):
    def broken(*_):
        raise Fault(Ending.GRADER_FAULT, "broken")

    write = message(call("bash", command="touch new"))
    upstream.answer = lambda request: message() if len(request["messages"]) > 1 else write
    with monkeypatch.context() as patch:
        patch.setattr(HiddenTests, "grade", broken)
        result = run(*upstream.paid, *SMALL, "budget_usd=5")
    assert result.code == 1 and not graded(result)
    assert_whole(run(*upstream.paid, *SMALL, "budget_usd=5"), upstream)
    assert len(upstream.seen) == 16


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_in_mid_call_loses_nothing(run, upstream, tmp_path, number):
    reached, gate = threading.Event(), threading.Event()

    def hold(request):
        reached.set()
        return message(call("bash", command="sleep 600"), gate=gate)

    upstream.script, upstream.answer = [message()] * 3, hold
    overrides = [*upstream.paid, *SMALL, "budget_usd=5", "workers=1"]
    command = [sys.executable, "-m", "suites.run", "+experiment=quickstart", "sandbox=local", *overrides]
    with subprocess.Popen([*command, f"out={tmp_path}/out"], stderr=subprocess.PIPE, text=True) as driver:
        assert reached.wait(120)
        driver.send_signal(number)
        if number == signal.SIGKILL:
            driver.wait()
        gate.set()
        said = driver.communicate(timeout=120)[1]
    if number != signal.SIGKILL:
        assert driver.returncode == 1 and "To resume" in said and "Traceback" not in said
    upstream.answer = lambda request: message()
    result = run(*overrides)
    assert_whole(result, upstream)
    assert len(result.calls) == len(upstream.seen) == 9
    assert result.summary["unknown_calls"] == (number == signal.SIGKILL)
