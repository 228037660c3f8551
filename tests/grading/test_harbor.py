import json
import os
import socket

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.grading import GRADERS, harbor_state
from tarebench.grading.harbor import Harbor
from tarebench.tasks import SUITES
from tests.support.harbor import IMAGE, rewarding, write_task


@pytest.fixture
def harbor(docker, tmp_path):
    """Writes a task, and gives a function that does some work on it and grades that."""

    def prepare(toml=IMAGE, files=None, **settings):
        folder, spec = write_task(tmp_path / "task", toml, files), {"kind": "harbor", **settings}
        [task] = SUITES.build({"kind": "harbor", "name": "h", "path": folder, "grader": spec}).load()
        grader = GRADERS.build(spec)
        grader.start(docker)

        def work(command):
            with docker.open(task) as sandbox:
                grader.begin(task, sandbox)
                result = sandbox.run(command)
                assert result.status == 0, result.text
                patch = grader.take(task, sandbox, docker)
            return patch and grader.grade(task, patch, docker)

        return work

    return prepare


@pytest.fixture(scope="module")
def built(docker):
    """Builds carry this label, so that they can be removed."""
    label = f"tarebench.test=harbor-{os.getpid()}"  # Another test process must not lose its own.
    yield f"FROM debian:bookworm-slim\nLABEL {label}\n"
    docker.close()
    for image in docker.client.images.list(filters={"label": label}):
        docker.client.images.remove(image.id, force=True)


@pytest.mark.parametrize("reads", [100, 0], ids=["path by path", "in one pass"])
def test_no_kind_of_change_is_lost_on_an_image_without_tools(harbor, built, monkeypatch, reads):
    monkeypatch.setattr(harbor_state, "_MOST_READS", reads)
    dockerfile = built + (
        "RUN mkdir -p /app/old/deep /app/private /data && touch /app/old/deep/x /app/file /data/gone"
        " && chown -R nobody /app /data && rm -f /usr/bin/git /usr/bin/tar /usr/bin/python*\n"
        "VOLUME /data\nWORKDIR /app\nUSER nobody\n"
    )
    long = "n" * 120
    work = f"""set -e; rm -r old file /data/gone; mkdir -p file new/{long}; echo 1 >file/in; echo 2 >/data/v
        echo 3 >'new/{long}/a b'; ln 'new/{long}/a b' new/hard; ln -s new/hard soft; chmod 700 private
        echo 4 >/tmp/é; echo 5 >closed; chmod 0 closed"""
    check = """[ ! -e old -a ! -e /data/gone -a -L soft \
        -a "$(cat file/in /data/v soft /tmp/é | xargs)" = '1 2 3 4' \
        -a "$(stat -c %a%U private closed | xargs)" = '700nobody 0nobody' -a "$PWD" = /app ]"""
    assert harbor("", {"environment/Dockerfile": dockerfile, "tests/test.sh": rewarding(check)})(work).solved


def test_a_reward_or_tests_written_by_the_agent_count_for_nothing(harbor):
    work = harbor()
    grade = work(
        "mkdir -p v/verifier /tests; echo exit >/tests/test.sh; rm -r /logs; ln -s /srv/v /logs;"
        "echo 1 >/logs/verifier/reward.json"
    )
    assert (grade.solved, grade.ending, grade.flags) == (False, Ending.FINISHED, ("touches_tests",))


def test_an_agent_that_breaks_the_tests_fails_and_is_not_excused(harbor):
    grade = harbor()("echo 1 >/logs/verifier/reward.txt; rm /usr/bin/bash")
    assert (grade.solved, grade.ending) == (False, Ending.PATCH_FAILED)


def test_tests_that_give_no_reward_are_a_fault_before_any_work(harbor):
    with pytest.raises(Fault, match="no pytest here") as fault:
        harbor(files={"tests/test.sh": "echo no pytest here"})("false")
    assert fault.value.ending == Ending.GRADER_FAULT


def test_no_change_an_oversized_one_and_hanging_tests_are_told_apart(harbor):
    script = "[ -e slow ] && sleep 99; echo 0 >/logs/verifier/reward.txt"
    work = harbor(IMAGE + "[verifier]\ntimeout_sec = 2", {"tests/test.sh": script}, max_change_mb=1)
    assert work("ls") == b""
    assert work("truncate -s 100G big") is None
    assert work("touch slow").ending == Ending.TESTS_TIMEOUT


def test_a_separate_verifier_sees_the_artifacts_and_nothing_else(harbor, built):
    toml = 'artifacts = [{source = "/srv/out", exclude = ["*.log"]}, "/srv/absent"]\n' + IMAGE
    check = "[ -e out/a -a ! -e out/b.log -a ! -e other -a -e /logs/artifacts/c -a -e /tests/Dockerfile ]"
    script = f"""{check}; echo "{{\\"style\\": 0, \\"reward\\": $((1 - $?))}}" >/logs/verifier/reward.json"""
    files = {"tests/Dockerfile": built + "COPY . /tests/\n", "tests/test.sh": script}
    work = harbor(toml + '[verifier]\nenvironment_mode = "separate"', files)
    assert work("mkdir out; touch out/a out/b.log other /logs/artifacts/c").solved


def test_a_network_for_the_tests_is_not_given_to_the_agent(harbor):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"(: >/dev/tcp/127.0.0.1/{server.getsockname()[1]})"
        work = harbor(files={"tests/test.sh": rewarding(connect)}, network="host")
        assert work(f"touch x; ! {connect}").solved


def test_saved_work_is_graded_on_resume_with_nothing_left_behind(run, cli, docker, tmp_path, monkeypatch):
    path = f"suite.path={write_task(tmp_path / 'tasks' / 'one').parent}"
    assert json.loads(cli("tasks", "check", "harbor", path, "--json").out)["tasks"][0]["problem"] is None
    overrides = ("suite=harbor", path, "provider.solve_chance=1", "arms.aa=null", "workers=1")
    grade = Harbor.grade

    def dying(self, task, patch, sandboxes):
        if patch:
            raise Fault(Ending.INTERRUPTED, "killed")
        return grade(self, task, patch, sandboxes)

    with monkeypatch.context() as patched:
        patched.setattr(Harbor, "grade", dying)
        first = run(*overrides, sandbox="docker")
    second = run(*overrides, sandbox="docker")
    assert (first.code, second.code) == (1, 0)
    assert [outcome.solved for outcome in second.outcomes] == [None, True, True]
    assert [call for call in second.calls if call.trial == first.outcomes[0].trial] == first.calls
    label = f"tarebench.run={second.run.manifest.run_id}"
    assert not docker.client.containers.list(all=True, filters={"label": label})
