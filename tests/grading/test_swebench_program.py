"""The grading program's life: what confines it, and what it leaves behind when something dies."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from docker.errors import APIError

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.installed import shipped
from tarebench.grading import GRADERS
from tarebench.grading.swebench import VERSION
from tarebench.sandbox import SANDBOXES
from tests.support.engines import assert_shares_nothing
from tests.support.grading import scripted

SPEC = {"kind": "swebench"}
DRIVER = """
import sys
from tarebench.core.task import Task
from tarebench.grading import GRADERS
from tarebench.sandbox import SANDBOXES
sandboxes = SANDBOXES.build({"kind": "docker"})
sandboxes.start(sys.argv[1], [])
GRADERS.build({"kind": "swebench"}).grade(Task.model_validate_json(sys.argv[2]), b"", sandboxes)
"""


@pytest.fixture
def hanging(flask):
    return scripted(flask, "echo waiting; sleep 600")


@pytest.fixture
def own(docker, owner):
    """Sandboxes whose label is this test's alone."""
    with closing(SANDBOXES.build({"kind": "docker", "memory": "1g", "pids": 99})) as sandboxes:
        sandboxes.start(owner, [])
        yield sandboxes


@pytest.fixture
def testing(docker, containers):
    """Waits until a container is in the middle of its tests, and gives its id."""

    def find():
        for name in containers():
            with suppress(APIError):  # It has not started, or has gone since it was listed.
                if "sleep 600" in str(docker.client.api.top(name)):
                    return name
        return None

    return lambda: until(find)


def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def kill_tests(sandboxes, containers):
    for name in containers():
        with suppress(APIError):
            if "sleep 600" in str(sandboxes.client.api.top(name)):
                sandboxes.client.api.kill(name)


def children(pid):
    return {
        int(child)
        for file in Path(f"/proc/{pid}/task").glob("*/children")
        for child in file.read_text().split()
    }


def test_tests_are_confined_and_a_lost_container_or_program_is_a_fault(
    flask, hanging, own, containers, testing, monkeypatch
):
    monkeypatch.setenv("ANY_PROVIDERS_KEY", "dummy")
    before = children(os.getpid())
    with ThreadPoolExecutor() as pool, closing(GRADERS.build(SPEC)) as grader:
        grader.start(own)
        (program,) = children(os.getpid()) - before
        assert b"ANY_PROVIDERS_KEY" not in Path(f"/proc/{program}/environ").read_bytes()
        assert Path(f"/proc/{program}/cwd").resolve() != Path.cwd()

        grading = pool.submit(grader.grade, hanging, b"", own)
        container = own.client.containers.get(testing())
        limits = container.attrs["HostConfig"]
        assert (limits["CapAdd"], limits["CapDrop"], limits["NetworkMode"]) == (None, ["ALL"], "none")
        assert (limits["Memory"], limits["PidsLimit"]) == (1 << 30, 99)
        # If the engine is slow to say that it has ended, the patch is graded again, in another container.
        until(lambda: grading.done() or kill_tests(own, containers))
        assert grading.exception(60).ending == Ending.ENGINE_FAULT
        until(lambda: not containers())

        grading = pool.submit(grader.grade, hanging, b"", own)
        testing()
        os.kill(program, signal.SIGKILL)
        assert grading.exception(60).ending == Ending.GRADER_FAULT
        until(lambda: not containers())
        assert grader.grade(flask, flask.answers["patch"].encode(), own).solved

        grading = pool.submit(grader.grade, hanging, b"", own)
        testing()
        grader.close()
        assert isinstance(grading.exception(60), Fault)
    assert not containers()
    assert children(os.getpid()) == before


def test_tests_that_give_no_results_are_run_again_before_they_count_as_a_failure(flask, own, owner):
    began = time.time()
    with closing(GRADERS.build(SPEC)) as grader:
        result = grader.grade(scripted(flask, "kill -9 $$"), b"", own)
    assert (result.solved, "no_test_results" in result.flags) == (False, True)
    created = {"event": "create", "type": "container", "label": f"tarebench.run={owner}"}
    assert len(list(own.client.events(since=began, until=time.time(), filters=created, decode=True))) > 1


def test_tests_that_hang_are_a_failure_and_leave_nothing_running(hanging, own, containers):
    with closing(GRADERS.build(SPEC | {"timeout_s": 3})) as grader:
        result = grader.grade(hanging, b"", own)
        assert (result.solved, result.ending) == (False, Ending.TESTS_TIMEOUT)
        assert "waiting" in result.log
        assert not containers()


def test_nothing_outlives_a_killed_driver(hanging, owner, own, containers, testing, tmp_path):
    command = [sys.executable, "-c", DRIVER, owner, hanging.model_dump_json()]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as driver:
        try:
            testing()
            (program,) = children(driver.pid)
            assert list(tmp_path.iterdir())
        finally:
            driver.kill()
    until(lambda: not containers() and not list(tmp_path.iterdir()))
    until(lambda: not Path(f"/proc/{program}/cwd").exists())


@pytest.mark.installs
def test_the_pinned_image_gives_the_same_verdicts(flask, own, owner, containers, trusting, remote_engine):
    sandboxes = SANDBOXES.build({"kind": "docker", "base_image": trusting, "build_network": "host"})
    sandboxes.start(owner, [])
    with closing(GRADERS.build(SPEC | {"runs_in": "image"})) as grader:
        grader.check()
        grader.start(sandboxes)
        assert len(containers()) == 1
        assert grader.grade(flask, flask.answers["patch"].encode(), sandboxes).solved
        assert not grader.grade(flask, b"", sandboxes).solved
    until(lambda: not containers())
    assert_shares_nothing(remote_engine)


def test_the_image_and_the_extra_pin_one_version():
    assert f"\nswebench=={VERSION} " in shipped("graders", "swebench", "requirements.txt").read_text()
    assert f'"swebench=={VERSION}"' in shipped("pyproject.toml").read_text()


def test_a_local_sandbox_is_refused_before_any_spend():
    with pytest.raises(InputError, match="sandbox=docker"):
        GRADERS.build(SPEC).start(SANDBOXES.build({"kind": "local"}))


def test_an_unknown_network_is_refused_before_any_spend(docker):
    with pytest.raises(InputError, match="no network 'brigde'"):
        GRADERS.build(SPEC | {"network": "brigde"}).start(docker)


def test_a_network_is_given_when_asked_for(hanging, own, testing):
    with ThreadPoolExecutor() as pool, closing(GRADERS.build(SPEC | {"network": "host"})) as grader:
        pool.submit(grader.grade, hanging, b"", own)
        assert own.client.api.inspect_container(testing())["HostConfig"]["NetworkMode"] == "host"
