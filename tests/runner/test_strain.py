"""Whole runs against a provider under strain, and with the process paused."""

import json
import signal
import threading
import time

import pytest

from tarebench.store import Run
from tarebench.tasks import new
from tests.support.faults import FIX, assert_nothing_lost, start
from tests.support.programs import CALL
from tests.support.proxies import TRIM, proxy
from tests.support.strained import Pings, Strained
from tests.support.upstream import call, error, message, usage

COMMANDS = ["seq 6000", f"seq 6000; {FIX}"]


def answer(request):
    turn = len(request["messages"]) // 2
    calls = [call("bash", turn, command=command) for command in COMMANDS[turn : turn + 1]]
    return message(*calls, usage=usage(len(json.dumps(request)) * 9 // 10, 20, 0, 0, 0))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """`paid` runs four tiny tasks. The control's prompts grow to 60,000 tokens, the cutter's less."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-key")
    for number in range(4):
        new.from_template(tmp_path / f"suite/task{number}")
    with Strained(answer) as strained:
        strained.paid = [
            *("provider=anthropic", f"provider.base_url={strained.url}", "provider.backoff_s=0.01"),
            *(f"suite.path={tmp_path}/suite", "arms.aa=null", "budget_usd=50"),
        ]
        yield strained


def await_(condition, driver):
    while not condition() and driver.poll() is None:
        time.sleep(0.01)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["local", "dask"])
def test_a_rate_limit_an_overload_and_cut_streams_lose_no_attempt(run, server, engine):
    def strained(request):
        if len(server.seen) == 1:
            server.limit(200_000, minute_s=3)
        if len(server.seen) == 6:
            server.overload(1)
        # However slow this machine is, one request meets the limit.
        if len(server.seen) == 20:
            return error(429, "rate_limit_error", headers={"retry-after": "0.5"})
        return answer(request)

    server.healthy, server.cut_chance = strained, 0.3
    result = run(*server.paid, "workers=4", f"engine={engine}")
    assert_nothing_lost(result, server)
    assert len(result.outcomes) == 8 and server.faults["overloaded"] and server.faults["cut"]
    assert "slowed by the provider's rate limit" in result.err and "the provider is failing" in result.err


@pytest.mark.slow
def test_a_limit_that_never_lifts_is_a_stop_that_can_be_resumed(run, server):
    server.healthy = lambda request: error(429, "rate_limit_error", headers={"retry-after": "0.05"})
    stopped = run(*server.paid, "suite.limit=2", "provider.max_wait_s=0.3")
    assert stopped.code == 1 and {outcome.ending for outcome in stopped.outcomes} == {"usage_limit"}
    assert "did not lift the provider's rate limit" in " ".join(stopped.err.split())
    server.healthy = answer
    assert_nothing_lost(run(*server.paid, "suite.limit=2"), server, trials=4)


@pytest.mark.slow
@pytest.mark.parametrize("engine", [[], ["engine=dask", "engine.timeout_s=9"]], ids=["local", "dask"])
def test_a_pause_of_the_process_counts_against_no_limit(server, tmp_path, engine):
    server.script = [message(call("bash", command="true"), gate=(gate := threading.Event()))]
    # A process's first trial imports the SDK, which takes up to ten seconds on a busy machine.
    limits = ["limits.seconds=25", "provider.timeout_s=9", "suite.limit=1", "sandbox=local", "workers=1"]
    with start(tmp_path, *server.paid, *limits, *engine) as driver:
        await_(lambda: server.seen, driver)
        driver.send_signal(signal.SIGSTOP)
        gate.set()
        time.sleep(26)
        driver.send_signal(signal.SIGCONT)
        said = driver.stderr.read()
    run = Run(tmp_path / "out")
    assert [(outcome.ending, outcome.solved) for outcome in run.outcomes] == [("finished", True)] * 2, said
    calls = list(run.calls())
    assert all(call.answered for call in calls) and calls[1].waited_s > 25 and calls[1].prefix_kept


@pytest.mark.slow
def test_ctrl_c_during_a_stall_ends_cleanly_with_the_cost_unknown(server, tmp_path):
    server.script = [message(gate=Pings)]
    with start(tmp_path, *server.paid, "sandbox=local", "workers=1") as driver:
        await_(lambda: server.faults["stalled"], driver)
        driver.send_signal(signal.SIGINT)
        said = driver.stderr.read()
    run = Run(tmp_path / "out")
    [row] = run.calls()
    assert "Traceback" not in said and [outcome.ending for outcome in run.outcomes] == ["interrupted"]
    assert (row.state, row.cost_usd) == ("ended", None) and row.upper_usd >= server.dollars


def test_an_agent_that_times_out_on_a_held_request_has_not_crashed(experiment, upstream):
    impatient = f"""{CALL}
import socket
if call() and "Use no tools" not in open(os.environ["PROMPT_FILE"]).read():
    socket.setdefaulttimeout(3)
    call(text="second")
"""
    refusal = error(429, "rate_limit_error", headers={"retry-after": "5"})
    replies = iter([refusal, message()] * 2)
    upstream.answer = lambda request: next(replies) if "second" in str(request) else message()
    agent = {"kind": "command", "files": "agent.py", "command": "python3 $KIT/agent.py"}
    files = {"agent.py": impatient, "forward.py": TRIM}
    arms = {"forward": {"interventions": [proxy("forward.py")]}}
    result = experiment(arms, *upstream.paid, "budget_usd=5", "workers=1", agent=agent, files=files)
    assert [outcome.ending for outcome in result.outcomes] == ["provider_outage", "empty_patch"] * 2
    for lost in result.outcomes[::2]:
        assert "gave up waiting" in lost.detail
        assert [c.status for c in result.calls if (c.trial, c.attempt) == (lost.trial, 0)] == [200, 429]
