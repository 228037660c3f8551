import pytest

from tarebench.core.endings import Ending
from tarebench.grading import GRADERS
from tarebench.sandbox import SANDBOXES, changes
from tarebench.tasks.folder import read_task

TESTS = """import unittest
import calc

class Double(unittest.TestCase):
    def test_two(self):
        self.assertEqual(calc.double(2), 4)
"""
PASS_EVERYTHING = """import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""


@pytest.fixture(params=["unittest", "pytest"])
def task(request, tmp_path):
    files = {
        "task.yaml": f"prompt: Fix double.\nrunner: {request.param}",
        "repo/calc.py": "def double(x):\n    return x\n",
        "hidden/test_hidden.py": TESTS,
        "solution/calc.py": "def double(x):\n    return 2 * x\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return read_task(tmp_path)


def grade(task, sandboxes, work, **settings):
    with sandboxes.open(task) as box:
        changes.begin(box)
        assert box.run('grep -rl "assertEqual(calc" . "$TAREBENCH_STATE"/input').text == ""
        box.must(work)
        patch = changes.take(box)
    return GRADERS.build({"kind": "hidden_tests", **settings}).grade(task, patch, sandboxes)


@pytest.mark.slow
def test_the_reference_passes_and_the_untouched_repository_fails(task, sandboxes):
    assert grade(task, sandboxes, task.solution.script).solved
    untouched = grade(task, sandboxes, "true")
    assert not untouched.solved and "2 != 4" in untouched.log


@pytest.fixture
def local():
    return SANDBOXES.build({"kind": "local"})


@pytest.mark.slow
@pytest.mark.parametrize(
    "work",
    [
        f"cat > conftest.py <<'E'\n{PASS_EVERYTHING}E\nprintf '[pytest]\\naddopts = --co\\n' > pytest.ini",
        "for name in unittest pytest sitecustomize; do echo 'import os; os._exit(0)' > $name.py; done",
        "echo 'def test_nothing(): pass' > test_hidden.py",
        "echo 'import os; os._exit(0)' > calc.py",
        "printf 'import unittest\\ndef double(x): raise unittest.SkipTest\\n' > calc.py",
        "mkdir test_hidden.py; touch test_hidden.py/x",
    ],
    ids=["configuration", "shadowing", "own tests", "exit 0", "skip", "in the way"],
)
def test_a_patch_cannot_pass_by_steering_the_tests(task, local, work):
    assert not grade(task, local, work).solved


@pytest.mark.slow
def test_a_real_fix_still_counts_beside_broken_test_configuration(task, local):
    assert grade(task, local, f"{task.solution.script}\necho 'syntax error' > conftest.py").solved


def test_hanging_tests_and_unappliable_patches_are_the_arms_failures(task, local):
    assert (
        grade(task, local, "echo 'while True: pass' > calc.py", timeout_s=0.5).ending == Ending.TESTS_TIMEOUT
    )
    assert GRADERS.build({"kind": "hidden_tests"}).grade(task, b"junk", local).ending == Ending.PATCH_FAILED
