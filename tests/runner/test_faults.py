"""Seeded faults, against a provider that keeps its own ledger."""

import os
import random
import resource
import select
import socket
import socketserver
import tempfile
import threading
import time
from contextlib import suppress
from itertools import cycle

import pytest

from tarebench.tasks import new
from tests.support.faults import FIX, assert_nothing_lost, start
from tests.support.upstream import call, error, message, usage


@pytest.fixture
def paid(upstream, tmp_path):
    """Overrides for four tiny tasks in two arms, whose agent runs `upstream.commands` and stops."""

    def answer(request):
        turn = len(request["messages"]) // 2
        return message(
            *[call("bash", turn, command=command) for command in upstream.commands[turn : turn + 1]]
        )

    for number in range(4):
        new.from_template(tmp_path / f"suite/task{number}")
    upstream.answer, upstream.commands = answer, ["true", FIX]
    return [*upstream.paid, f"suite.path={tmp_path}/suite", "arms.truncate=null", "budget_usd=50"]


def test_kills_at_random_moments_lose_nothing_and_leave_nothing(run, upstream, paid, docker, tmp_path):
    rng, finished = random.Random(0), b""
    for _ in range(3):
        target = len(upstream.seen) + rng.randint(1, 7)
        with start(tmp_path, *paid, "sandbox=docker", "workers=2") as driver:
            while len(upstream.seen) < target and driver.poll() is None:
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.3))
            driver.kill()
        with suppress(FileNotFoundError):
            now = (tmp_path / "out/trials.jsonl").read_bytes()
            assert now.startswith(finished)
            finished = now[: now.rfind(b"\n") + 1]
    with (tmp_path / "out/calls.jsonl").open("ab") as log:
        log.write(b'{"schema": 1, "id": "torn')
    result = run(*paid, sandbox="docker")
    assert_nothing_lost(result, upstream)
    label = f"tarebench.run={result.run.manifest.run_id}"
    assert not docker.client.api.containers(all=True, filters={"label": label})


@pytest.mark.slow
def test_a_killed_driver_takes_its_local_commands_with_it(upstream, paid, tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    upstream.commands = [f"exec 3>{fifo}; echo started >&3; sleep 600"]
    with start(tmp_path, *paid, "sandbox=local", "workers=1") as driver, fifo.open() as held:
        assert held.readline() == "started\n"
        driver.kill()
        assert select.select([held], [], [], 60)[0] and held.read() == ""


@pytest.mark.slow
def test_a_second_run_on_the_folder_is_refused_and_harms_nothing(run, upstream, paid, tmp_path):
    gate = threading.Event()
    upstream.script = [message(call("bash", command="true"), gate=gate)]
    with start(tmp_path, *paid, "sandbox=local") as first:
        while not upstream.seen and first.poll() is None:
            time.sleep(0.01)
        second = run(*paid)
        gate.set()
        first.communicate()
    assert (first.returncode, second.code) == (0, 2) and "Another run" in second.err
    assert_nothing_lost(run(*paid), upstream)


@pytest.mark.slow
def test_a_mix_of_provider_faults_changes_no_result(run, upstream, paid):
    rng, healthy = random.Random(0), upstream.answer
    faults = cycle([error(429, "rate_limit_error"), error(500), error(529), "cut"])

    def flaky(request):
        fault = next(faults) if rng.random() < 0.3 else None
        return healthy(request) | {"cut": 1} if fault == "cut" else fault or healthy(request)

    upstream.answer = flaky
    result = run(*paid, "workers=1")
    assert_nothing_lost(result, upstream)
    assert {call.status for call in result.calls} == {200, 429, 500, 529} and result.summary["unknown_calls"]
    assert len({round(arm["cost_usd"], 9) for arm in result.summary["arms"].values()}) == 1


@pytest.mark.slow
def test_a_run_in_which_nothing_was_graded_fails(run, upstream, paid):
    upstream.answer = lambda request: error(500)
    for _ in range(4):
        result = run(*paid, "suite.limit=1", "provider.retries=0")
        assert result.code == 1 and {outcome.ending for outcome in result.outcomes} == {"provider_outage"}


@pytest.mark.slow
def test_a_full_disk_stops_the_run_before_an_unlogged_call(run, upstream, paid, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16_000, 16_000))

    with start(tmp_path, *paid, "sandbox=local", preexec_fn=limit_files) as driver:
        said = driver.stderr.read()
    assert driver.returncode == 1 and "cannot be written" in said and "Traceback" not in said
    assert_nothing_lost(run(*paid), upstream)


@pytest.mark.parametrize("fill", ["cat /dev/zero >/tmp/junk", "cat /dev/zero >junk 2>/dev/null"])
def test_a_full_disk_under_the_sandboxes_scores_nobody(run, upstream, paid, docker, monkeypatch, fill):
    small, usual = dict.fromkeys(["/tmp", "/workspace"], "size=4m"), type(docker).confinement
    upstream.commands[0] = fill
    with monkeypatch.context() as patch:
        patch.setattr(type(docker), "confinement", lambda self: usual(self) | {"tmpfs": small})
        result = run(*paid, "suite.limit=1", sandbox="docker")
    assert result.code == 1 and {outcome.ending for outcome in result.outcomes} == {"interrupted"}
    assert "disk under the sandboxes is full" in result.err
    upstream.commands[0] = "echo No space left on device"
    assert_nothing_lost(run(*paid, "suite.limit=1", sandbox="docker"), upstream, trials=2)


class Cable(socketserver.ThreadingUnixStreamServer):
    """Stands between the driver and the engine, until it is cut."""

    daemon_threads, is_cut = True, False

    def finish_request(self, ours, _):
        with socket.socket(socket.AF_UNIX) as theirs, suppress(OSError):
            theirs.connect(self.engine)
            while not self.is_cut:
                for end in select.select([ours, theirs], [], [], 0.05)[0]:
                    if not (data := end.recv(1 << 16)):
                        return
                    (theirs if end is ours else ours).sendall(data)


def test_an_engine_that_dies_stops_the_run_and_scores_nobody(run, upstream, paid, docker, monkeypatch):
    with tempfile.TemporaryDirectory() as folder, Cable(f"{folder}/engine.sock", None) as cable:
        cable.engine = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
        threading.Thread(target=cable.serve_forever, daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"unix://{cable.server_address}")
        healthy = upstream.answer

        def cut(request):
            cable.is_cut, upstream.answer = True, healthy
            time.sleep(0.2)
            return healthy(request)

        upstream.answer = cut
        try:
            result = run(*paid, "suite.limit=3", "workers=1", sandbox="docker")
            assert result.code == 1 and {outcome.ending for outcome in result.outcomes} == {"engine_fault"}
            cable.is_cut = False
            assert_nothing_lost(run(*paid, "suite.limit=3", sandbox="docker"), upstream, trials=6)
        finally:
            cable.shutdown()


def test_unruly_commands_and_odd_patches_do_not_stop_a_trial(run, upstream, paid, docker):
    upstream.commands = [
        "head -c 200000000 /dev/zero | tr '\\0' '\\377'",
        "bomb() { bomb | bomb & }; bomb; sleep 1",
        "setsid sleep 600 & kill -9 $PPID $$",
        r"printf '\0\1\377' > blob; printf 'caf\351\n' > latin.txt",
        FIX,
    ]
    result = run(*paid, "suite.limit=1", "sandbox.pids=64", "agent.command_timeout_s=30", sandbox="docker")
    assert_nothing_lost(result, upstream, trials=2)
    assert all(b"GIT binary patch" in result.run.patch(outcome) for outcome in result.outcomes)


@pytest.mark.slow
def test_a_huge_patch_is_the_arms_failure(run, upstream, paid):
    upstream.commands = [f"{FIX}; head -c 9000000 /dev/zero | tr '\\0' x > big"]
    outcomes = run(*paid, "suite.limit=1").outcomes
    assert [(outcome.ending, outcome.solved) for outcome in outcomes] == [("patch_failed", False)] * 2


@pytest.mark.slow
def test_with_64_trials_at_once_the_spend_never_passes_the_budget(run, upstream, paid):
    # Each call costs eight times its trial's limit, so only the guard on calls can hold the budget.
    upstream.answer = lambda request: message(usage=usage(output=request["max_tokens"]))
    result = run(*paid, "workers=64", "repeats=10", "limits.cost_usd=0.02", "budget_usd=2")
    assert result.code == 1 and len(result.outcomes) >= 64 and 1.5 < upstream.dollars <= 2
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars))
