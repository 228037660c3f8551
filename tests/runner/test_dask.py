"""engine=dask, with real worker processes on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tarebench.traces import read_trace
from tests.support.upstream import message

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def cluster():
    """As a user would have it: Dask's own retries are left on."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"ANTHROPIC_API_KEY": "sk-worker-key"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as started:
        yield started


def test_the_same_seed_gives_the_same_outcomes_as_the_local_engine(run, cluster, docker, tmp_path):
    def outcomes(*engine):
        result = run("suite.limit=2", "provider.solve_chance=0.5", *engine, sandbox="docker")
        assert result.code == 0
        traced = [
            call for path in result.run.path.glob("traces/*/*") for call in read_trace(path).calls.values()
        ]
        assert {call.id for call in traced if call.sent and call.reply} == {call.id for call in result.calls}
        turns = [call.trial for call in result.calls]
        found = {
            o.trial: (o.solved, o.ending, turns.count(o.trial), result.run.patch(o)) for o in result.outcomes
        }
        result.run.path.rename(tmp_path / str(len(engine)))
        return found

    local = outcomes()
    assert len(local) == 6 and outcomes("engine=dask", f"engine.address={cluster.scheduler_address}") == local


@pytest.mark.slow
def test_a_killed_workers_trial_is_charged_as_unknown_and_retried_once_by_the_driver(run, cluster, upstream):
    def kill_its_worker(request):
        upstream.answer = lambda request: message()
        with distributed.Client(cluster, set_as_default=False) as client:
            [busy] = [address for address, tasks in client.processing().items() if tasks]
            os.kill(client.run(os.getpid, workers=[busy])[busy], signal.SIGKILL)
        return message()

    upstream.answer = kill_its_worker
    engine = ["engine=dask", f"engine.address={cluster.scheduler_address}", "workers=1"]
    result = run(*upstream.paid, *engine, "budget_usd=5", "suite.limit=1")
    assert result.code == 0 and len(upstream.seen) == len(result.calls) == 4
    lost, again, *_ = result.outcomes
    assert (lost.ending, again.trial, again.attempt, again.solved) == ("engine_fault", lost.trial, 1, False)
    assert result.summary["unknown_calls"] == 1
    assert result.summary["spend_usd"] < upstream.dollars < result.summary["spend_upper_usd"]
    assert {seen["headers"]["authorization"] for seen in upstream.seen} == {"Bearer sk-worker-key"}


def test_a_cluster_that_is_absent_or_not_ready_is_an_error_before_any_spend(
    run, cluster, upstream, monkeypatch
):
    monkeypatch.setenv("ONLY_HERE", "sk-dummy")
    paid = [*upstream.paid, "budget_usd=5", "engine=dask"]
    result = run(*paid, f"engine.address={cluster.scheduler_address}", "provider.key_env=ONLY_HERE")
    assert result.code == 2 and "is not ready: ONLY_HERE is not set" in result.err
    result = run(*paid, "engine.address=tcp://127.0.0.1:1", "engine.timeout_s=0.5")
    assert result.code == 2 and "No Dask cluster" in result.err and not upstream.seen


def test_a_worker_with_its_own_copy_of_a_tool_is_refused_before_any_spend(run, cluster, upstream, tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    Path("rules.md").write_text("Be brief.")
    (theirs / "rules.md").write_text("Be thorough.")
    with distributed.Client(cluster, set_as_default=False) as client:
        client.run(os.chdir, theirs)
    arm = "arms.aa.interventions=[{kind: instructions, file: rules.md}]"
    result = run(
        *upstream.paid, "budget_usd=5", "engine=dask", f"engine.address={cluster.scheduler_address}", arm
    )
    assert result.code == 2 and "differs from the driver's" in result.err and not upstream.seen


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_a_cluster_that_goes_away_stops_the_run_and_drops_nothing(run, upstream, tmp_path, victim):
    def start(name, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{name}", "--scheduler-file=cluster.json"]
        return subprocess.Popen(
            [*command, "--host=127.0.0.1", "--no-dashboard", *options], stderr=subprocess.DEVNULL
        )

    processes = {"scheduler": start("scheduler", "--port=0"), "worker": start("worker", "--no-nanny")}
    upstream.answer = lambda request: processes[victim].kill() or message()
    try:
        with distributed.Client(scheduler_file="cluster.json", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
            engine = ["engine=dask", f"engine.address={client.scheduler.address}", "engine.timeout_s=4"]
        result = run(*upstream.paid, *engine, "budget_usd=5", "suite.limit=1", "workers=1")
    finally:
        for process in processes.values():
            process.kill()
            process.wait()
    assert result.code == 1 and "Dask" in result.err and "To resume" in result.err
    assert result.summary["spend_upper_usd"] >= upstream.dollars > 0
    assert run(*upstream.paid, "budget_usd=5", "suite.limit=1").summary["blocks"] == 1


@pytest.mark.slow
def test_ctrl_c_in_a_terminal_lets_the_calls_of_local_workers_end(upstream, tmp_path):
    reached, gate = threading.Event(), threading.Event()
    upstream.answer = lambda request: reached.set() or message(gate=gate)
    command = [sys.executable, "-m", "suites.run", "+experiment=quickstart", "sandbox=local", *upstream.paid]
    command += ["budget_usd=5", "engine=dask", "engine.processes=1", "workers=1", f"out={tmp_path}", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as driver:
        assert reached.wait(120)
        os.killpg(driver.pid, signal.SIGINT)
        threading.Timer(1, gate.set).start()
        out, err = driver.communicate(timeout=120)
    assert driver.returncode == 1 and "To resume" in err and "Traceback" not in err
    assert json.loads(out)["unknown_calls"] == 0
