"""Time for which the process was stopped counts against no command and no grader."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.grading import scripted

# The pause outlasts each limit. Once `ready` is printed, nothing can finish until a line is read.
LIMIT, PAUSE = 2, 2.5
COMMANDS = f"""
import os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES, shell
shell._ANSWER_SECONDS = {LIMIT}
sandboxes, task = SANDBOXES.build({{"kind": "local"}}), Task(id="t", prompt="", digest="")
with sandboxes.open(task) as one, sandboxes.open(task) as two, sandboxes.open(task) as three:
    # The shells that lead these two sandboxes' sessions stand still as well, as in a laptop's sleep.
    frozen = [int(box.run("python -c 'import os; print(os.getsid(0))'").text) for box in (two, three)]
    assert os.getsid(0) not in frozen
    for pid in frozen:
        os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        waiting = "touch up; until [ -e go ]; do sleep 0.02; done; echo done"
        running = [
            pool.submit(one.run, waiting, timeout={LIMIT}),
            pool.submit(two.run, "echo answered"),
            pool.submit(three.run, "wc -c", stdin=bytes(5_000_000)),
        ]
        while not Path(one.workdir, "up").exists():
            threading.Event().wait(0.01)
        print("ready", flush=True)
        input()
        Path(one.workdir, "go").touch()
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    print(*(result.result().text.strip() for result in running))
"""
PROGRAM = f"""
import socket
from tarebench.grading.swebench_program import GraderProcess
ours, theirs = socket.socketpair()
def output():
    yield b'{{"id": 0}}\\n'
    theirs.recv(99)
    print("ready", flush=True)
    input()
    yield b'{{"id": 1}}\\n'
    theirs.recv(99)
print(GraderProcess(ours, output()).ask({{}}, {LIMIT}))
"""
GRADER = """
import sys
from tarebench.core.task import Task
from tarebench.grading import GRADERS
from tarebench.sandbox import SANDBOXES
sandboxes = SANDBOXES.build({"kind": "docker"})
grader = GRADERS.build({"kind": "swebench", "timeout_s": 4})
sandboxes.start(sys.argv[1], [])
print("ready", flush=True)
print(grader.grade(Task.model_validate_json(sys.argv[2]), b"", sandboxes).ending)
"""


@contextmanager
def started(script, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def after_a_pause(script):
    with started(script) as process:
        process.send_signal(signal.SIGSTOP)
        time.sleep(PAUSE)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        return process.communicate("\n", timeout=60)[0]


@pytest.mark.slow
def test_a_pause_stops_no_command_and_loses_no_sandbox():
    assert after_a_pause(COMMANDS) == "done answered 5000000\n"


@pytest.mark.slow
def test_a_pause_does_not_lose_the_grading_program():
    assert after_a_pause(PROGRAM) == "{'id': 1}\n"


def test_official_tests_that_time_out_in_a_pause_are_run_again(docker, flask, owner, containers):
    api = docker.client.api

    def testing():
        running = api.containers(filters={"label": f"tarebench.run={owner}"})
        return next((one["Id"] for one in running if "sleep 1.5" in str(api.top(one["Id"]))), None)

    with started(GRADER, owner, scripted(flask, "sleep 1.5").model_dump_json()) as process:
        while not (container := testing()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        api.pause(container)
        # The grading program runs on, gives up, and removes the container.
        deadline = time.monotonic() + 60
        while containers() and time.monotonic() < deadline:
            time.sleep(0.1)
        process.send_signal(signal.SIGCONT)
        assert process.communicate(timeout=60)[0] == "finished\n"
