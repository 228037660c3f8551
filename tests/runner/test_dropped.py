"""Trials that run out of retries: which other trials still run, what is an outage, and trying again."""

import json
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.grading.hidden import HiddenTests
from tarebench.sandbox.local import LocalSandboxes
from tarebench.tasks import new
from tests.support.upstream import call, error, message

TASKS = 8


@pytest.fixture
def paid(upstream, tmp_path):
    """Two arms. The truncating one meets a 500 after a paid turn, on the tasks in `upstream.cursed`."""

    def answer(request):
        if len(request["messages"]) == 1:
            return message(call("bash", command="touch new; cat number; seq 3000"))
        seen = json.dumps(request["messages"][-1])
        cursed = any(f"number {number}." in seen for number in upstream.cursed)
        return error(500) if cursed and "characters cut" in seen else message()

    for number in range(TASKS):
        new.from_template(tmp_path / f"suite/task{number}")
        (tmp_path / f"suite/task{number}/repo/number").write_text(f"number {number}.\n")
    upstream.answer, upstream.cursed = answer, []
    settings = ["arms.aa=null", "budget_usd=50", "provider.retries=0", "retries=1"]
    return [*upstream.paid, f"suite.path={tmp_path}/suite", *settings]


def graded(result):
    return Counter(outcome.trial.arm for outcome in result.outcomes if not outcome.ending.is_fault)


def assert_billed(result, upstream):
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars))


@pytest.mark.slow
@pytest.mark.parametrize(("cursed", "workers"), [(2, 1), (7, 1), (7, 4), (8, 16)])
def test_a_tool_that_fails_its_own_arm_is_no_outage(run, upstream, paid, cursed, workers):
    upstream.cursed = range(cursed)
    result = run(*paid, f"workers={workers}")
    assert result.summary["complete"] and result.code == (cursed == TASKS)
    assert graded(result) == Counter(control=TASKS, truncate=TASKS - cursed)
    assert sum(outcome.dropped for outcome in result.outcomes) == len(result.summary["dropped"]) == cursed
    assert_billed(result, upstream)
    assert len(run(*paid).calls) == len(upstream.seen) == len(result.calls)


@pytest.mark.slow
def test_an_outage_of_one_arms_model_stops_the_run_and_drops_nothing(run, upstream, paid):
    upstream.answer = lambda request: error(529) if "haiku" in request["model"] else message()
    result = run(*paid, "workers=1", "arms.truncate.model=small")
    assert result.code == 1 and "trial after trial failed" in result.err
    assert graded(result)["control"] <= 4 and not any(outcome.dropped for outcome in result.outcomes)


@pytest.mark.slow
def test_a_dropped_block_whose_other_arm_never_ran_costs_nothing_on_a_resume(run, upstream, paid):
    upstream.cursed = [0]
    overrides = [*paid, "suite.only=[task0,task1]"]
    first = run(*overrides)
    kept = [each for each in first.outcomes if (each.trial.task, each.trial.arm) != ("task0", "control")]
    first.run.outcomes.path.write_text("".join(each.model_dump_json() + "\n" for each in kept))
    again = run(*overrides)
    assert again.code == 0 and again.outcomes == kept and len(upstream.seen) == len(first.calls)


@pytest.mark.slow
def test_the_printed_command_retries_dropped_blocks_on_the_record(run, cli, upstream, paid):
    upstream.cursed = [0, 1]
    overrides = [*paid, "suite.only=[task0,task1,task2]"]
    first = run(*overrides)
    command = next(line for line in first.err.splitlines() if line.endswith("retry_dropped=true"))
    upstream.cursed = [1]
    assert "dropped 1 block." in cli(*shlex.split(command)[1:]).err
    result = run(*overrides)
    before = len(first.outcomes)
    assert result.outcomes[:before] == first.outcomes
    later = sorted((each.trial.task, each.attempt, each.dropped) for each in result.outcomes[before:])
    assert later == [("task0", 2, False), ("task1", 2, False), ("task1", 3, True)]
    assert [block["task"] for block in result.summary["dropped"]] == ["task1"]
    assert_billed(result, upstream)


@pytest.mark.slow
def test_retrying_a_block_that_the_grader_lost_pays_for_no_trial_twice(run, upstream, paid, monkeypatch):
    grade = HiddenTests.grade

    def broken(self, task, *rest):
        if task.id == "task0":
            raise Fault(Ending.GRADER_FAULT, "broken")
        return grade(self, task, *rest)

    overrides = [*paid, "suite.only=[task0,task1]"]
    with monkeypatch.context() as patch:
        patch.setattr(HiddenTests, "grade", broken)
        assert len(run(*overrides).summary["dropped"]) == 1
    result = run(*overrides, "retry_dropped=true")
    assert graded(result) == Counter(control=2, truncate=2) and len(upstream.seen) == 4 * 2
    assert_billed(result, upstream)


@pytest.mark.slow
def test_pauses_grow_and_hold_up_no_other_trial(run, upstream, paid, monkeypatch):
    opened, usual = [], LocalSandboxes.open

    def flaky(self, task, *rest):
        opened.append((task.id, time.monotonic()))
        if task.id == opened[0][0]:
            raise Fault(Ending.ENGINE_FAULT, "the pull failed")
        return usual(self, task, *rest)

    monkeypatch.setattr(LocalSandboxes, "open", flaky)
    upstream.answer = lambda request: message()
    overrides = [each for each in paid if each != "retries=1"]
    result = run(*overrides, "suite.limit=2", "workers=1", "retry_pause_s=0.3")
    first = result.outcomes[0].trial
    tries = [outcome for outcome in result.outcomes if outcome.trial == first]
    gaps = [(later.started_at - earlier.started_at).total_seconds() for earlier, later in pairwise(tries)]
    assert result.code == 0 and len(gaps) == 2 and gaps[0] >= 0.3 and gaps[1] >= 0.9
    other = next(outcome for outcome in result.outcomes if outcome.trial.task != first.task)
    assert other.started_at < tries[-1].started_at


@pytest.mark.slow
def test_ctrl_c_ends_a_pause(upstream, paid, tmp_path):
    program = (
        "import sys; from tarebench.cli import main; from tarebench.grading.hidden import HiddenTests;"
        "HiddenTests.grade = None; sys.exit(main())"
    )
    settings = ["sandbox=local", f"out={tmp_path}/out", "suite.limit=1", "retry_pause_s=3600"]
    command = [sys.executable, "-c", program, "run", "+experiment=quickstart", *paid, *settings]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as driver:
        pauses = (line for line in driver.stderr if "is tried again in 3600 s" in line)
        assert next(pauses) and next(pauses)
        driver.send_signal(signal.SIGINT)
        said = driver.communicate(timeout=60)[1]
    assert driver.returncode == 1 and "To resume" in said and "Traceback" not in said
