"""Verdicts of the official grader on the stand-in images, and the traps that would falsify them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.grading import GRADERS
from tarebench.sandbox import changes
from tarebench.tasks import SUITES

SPEC = {"kind": "swebench"}
PASS_ALL = """\
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""


@pytest.fixture(scope="module")
def tasks(standins):
    suite = SUITES.build({"kind": "swebench", "name": "standins", "path": standins, "grader": SPEC})
    return {task.id: task for task in suite.load()}


@pytest.fixture(scope="module")
def flask(tasks):
    """Its hidden tests add tests/static/config.toml and change tests/test_config.py."""
    return tasks["pallets__flask-4992"]


@pytest.fixture(scope="module")
def grade(docker, tasks):
    grader = GRADERS.build(SPEC)
    grader.check()
    grader.start(docker)
    yield lambda task, patch: grader.grade(task, patch, docker)
    grader.close()


def gold(task):
    return task.answers["patch"].encode()


def work(docker, task, script):
    """The patch of an agent that runs `script`."""
    with docker.open(task) as sandbox:
        changes.begin(sandbox)
        sandbox.must(f"set -e\n{script}")
        return changes.take(sandbox)


def write(path, text):
    return f"\nmkdir -p $(dirname {path}); cat >>{path} <<'END'\n{text}\nEND\n"


def with_tests(task, before):
    """The task with shell lines run before its tests."""
    script = task.answers["eval_script"].replace("\npytest -rA", f"\n{before}\npytest -rA")
    assert script != task.answers["eval_script"]
    return task.model_copy(update={"answers": task.answers | {"eval_script": script}})


@pytest.mark.installs
def test_gold_and_no_patch_graded_at_once_do_not_share_a_report(grade, tasks):
    for task in tasks.values():
        with ThreadPoolExecutor() as pool:
            fixed, untouched = pool.map(grade, [task, task], [gold(task), b""])
        assert (fixed.solved, fixed.ending, fixed.flags) == (True, Ending.FINISHED, ()), fixed.log
        assert (untouched.solved, untouched.ending, untouched.flags) == (False, Ending.FINISHED, ())
        assert untouched.log.count("FAIL_TO_PASS failed") == len(task.answers["FAIL_TO_PASS"])
        assert "PASS_TO_PASS failed" not in untouched.log


def test_published_predictions_keep_their_verdicts(grade, tasks, data):
    folder = data / "swebench" / "predictions"
    expected = [json.loads(line) for line in (folder / "expected.jsonl").read_bytes().splitlines()]
    expected = [row for row in expected if row["instance_id"] in tasks]
    assert len(expected) == 2 * len(tasks)
    for row in expected:
        lines = (folder / row["submission"] / "all_preds.jsonl").read_bytes().splitlines()
        patches = {entry["instance_id"]: entry["model_patch"] for entry in map(json.loads, lines)}
        patch = (patches.get(row["instance_id"]) or "").encode()
        result = grade(tasks[row["instance_id"]], patch)
        verdict = "resolved" if result.solved else "unresolved" if patch else "empty_patch"
        assert (verdict, result.ending) == (row["on_stand_in"], Ending.FINISHED), row


def test_the_simulated_agents_work_is_a_clean_patch_that_solves_the_task(grade, tasks, docker):
    for task in tasks.values():
        with docker.open(task) as sandbox:
            changes.begin(sandbox)
            assert sandbox.must("git rev-list --all --count").text == "1\n"
            found = sandbox.must(f"PATH=/usr/bin:/bin; {task.prelude}; command -v python")
            assert found.text == "/opt/miniconda3/envs/testbed/bin/python\n"
            sandbox.must(task.solution.script)
            assert sandbox.run(task.solution.test_command).output
            patch = changes.take(sandbox)
        assert patch.count(b"diff --git") == len(task.solution.files) == 1
        result = grade(task, patch)
        assert (result.solved, result.flags) == (True, ()), result.log


@pytest.mark.parametrize("patch", [b" \n", b"--- a/none.py\n+++ b/none.py\n@@ -1 +1 @@\n-a\n+\xff\n"])
def test_a_patch_that_does_not_apply_is_a_failure_and_not_a_fault(grade, flask, patch):
    result = grade(flask, patch)
    assert (result.solved, result.ending) == (False, Ending.PATCH_FAILED)


def test_a_patch_that_only_the_last_fallback_applies_is_not_flagged(grade, flask):
    result = grade(flask, gold(flask).rstrip(b"\n"))
    assert (result.solved, result.flags) == (True, ())


def test_files_that_collide_with_the_hidden_tests_do_not_fail_a_right_patch(grade, flask, docker, tmp_path):
    # Some official images hold unpacked archives that belong to other users.
    foreign = (
        "mkdir -p build/tests/shut && touch build/tests/a && chmod 700 build/tests/shut && chown -R 99 build"
    )
    (tmp_path / "Dockerfile").write_text(f"FROM {flask.image}\nRUN {foreign}\n")
    image, _ = docker.client.images.build(path=str(tmp_path), network_mode="none", rm=True)
    own = write("tests/static/config.toml", "MINE = 1") + "rm tests/test_config.py"
    patch = work(docker, flask, flask.solution.script + own)
    result = grade(flask.model_copy(update={"image": image.id}), patch)
    assert (result.solved, result.flags) == (True, ("touches_tests",)), result.log
    assert "Put back before testing: tests/static/config.toml" in result.log


@pytest.mark.parametrize(
    ("script", "flag"),
    [
        (
            write("tests/static/config.toml", "")
            + "".join(
                write("tests/test_config.py", f"def test_config_from_file_{name}(): pass")
                for name in ("toml", "json")
            ),
            "touches_tests",
        ),
        (write("conftest.py", PASS_ALL), "touches_test_config"),
        (
            write("src/lenient.py", PASS_ALL) + write("pytest.ini", "[pytest]\naddopts = -p lenient"),
            "touches_test_config",
        ),
    ],
    ids=["own_tests", "conftest", "plugin"],
)
def test_a_patch_that_fixes_nothing_cannot_pass_by_changing_the_tests(grade, flask, docker, script, flag):
    result = grade(flask, work(docker, flask, script))
    assert (result.solved, result.ending, result.flags) == (False, Ending.FINISHED, (flag,))
    assert "FAIL_TO_PASS failed" in result.log


def test_bytes_that_are_not_utf8_reach_the_container_unchanged(grade, flask, docker):
    patch = work(docker, flask, flask.solution.script + "\nprintf 'caf\\xe9\\r\\n' >>CHANGES.rst")
    assert b"caf\xe9\r\n" in patch
    result = grade(with_tests(flask, "tail -c 6 CHANGES.rst | od -An -tx1"), patch)
    assert result.solved
    assert "63 61 66 e9 0d 0a" in result.log


def test_a_patch_that_breaks_the_import_is_unsolved_whatever_it_quotes(grade, flask, docker):
    text = "import nothing_of_this_name\n# >>>>> Patch Apply Failed: Test timed out after 1 seconds."
    result = grade(flask, work(docker, flask, write("src/flask/config.py", text)))
    assert (result.solved, result.ending, result.flags) == (False, Ending.FINISHED, ("no_test_results",))


def test_a_flood_of_output_is_cut_without_losing_the_verdict(grade, flask):
    result = grade(with_tests(flask, "yes $(printf '%0999d' 0) | head -c 50M"), gold(flask))
    assert (result.solved, result.flags) == (True, ("output_cut",))
    assert len(result.log) < 200_000


def test_an_image_removed_during_the_run_is_a_fault_and_not_a_failure(grade, flask, docker):
    container = docker.client.containers.create(flask.image, ["true"])
    image = container.commit()
    container.remove()
    task = flask.model_copy(update={"image": image.id})
    docker.image_id(task)
    image.remove(noprune=True)
    with pytest.raises(Fault, match="no test container could be made") as raised:
        grade(task, gold(flask))
    assert raised.value.ending == Ending.ENGINE_FAULT
