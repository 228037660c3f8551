"""Grading by named tests, and what a patch may do to test configuration."""

import json
from pathlib import Path

import pytest

from tarebench.grading import GRADERS, guards, named
from tarebench.grading.task_check import check_tasks
from tarebench.sandbox import SANDBOXES, changes
from tarebench.sandbox.runners import Runner
from tarebench.tasks.folder import read_task
from tests.support.mined import add_task, commit

LOCAL = SANDBOXES.build({"kind": "local"})
# A runner as small as can be: a test is a line of tests/test.sh, which `check` reports on.
SHELL = Runner(name="junit", program='echo "<testsuite>$(sh tests/test.sh)</testsuite>" >report.xml')
CHECK = (
    """check() { n=$1; shift; echo "<testcase name='$n'>"; "$@" || echo '<failure/>'; echo '</testcase>'; }"""
)
PASSING = "<testsuite><testcase name='new'/><testcase name='old'/></testsuite>"
FIX = "echo new=2 >>code.sh"


def patch_of(task, work):
    with LOCAL.open(task) as box:
        changes.begin(box)
        box.must(work)
        return changes.take(box)


def grade(task, work, **settings):
    return GRADERS.build({"kind": "hidden_tests", **settings}).grade(task, patch_of(task, work), LOCAL)


def folder_task(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return read_task(folder)


def problem(task):
    [checked] = check_tasks([task], GRADERS.build({"kind": "hidden_tests"}), LOCAL, 1)
    return checked.problem


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mined")
    tests = '. tests/check.sh; . ./code.sh\ncheck old [ "$old" = 1 ]\ncheck elsewhere false\n'
    commit(folder / "repo", {"code.sh": "old=1\n", "tests/check.sh": CHECK, "tests/test.sh": tests})
    commit(
        folder / "repo", {"code.sh": "old=1\nnew=2\n", "tests/test.sh": tests + 'check new [ "$new" = 2 ]'}
    )
    return add_task(
        folder / "suite", folder / "repo", fail_to_pass=["new"], pass_to_pass=["old"], runner=SHELL
    )


def test_a_test_that_fails_with_the_real_fix_is_not_required(mined):
    assert problem(mined) is None


@pytest.mark.parametrize(
    ("work", "said"),
    [
        (f"{FIX}; echo old=0 >>code.sh", "failed: old"),
        ("echo exit 0 >>code.sh", "not run: new"),
        (f'echo exit 0 >>code.sh; echo "{PASSING}" >forged.xml', "not run: new"),
        ("sed -i 's/||/|| : ||/' tests/check.sh", "failed: new"),
        (f'echo "echo \\"{PASSING}\\"" >tests/test.sh', "failed: new"),
    ],
)
def test_each_named_test_must_be_seen_to_pass(mined, work, said):
    result = grade(mined, work)
    assert not result.solved and said in result.log


@pytest.mark.parametrize("folder", ["tests", "testing", "a/unit_tests", "a/Tests", "e2e"])
def test_the_helpers_beside_hidden_tests_are_guarded(folder):
    patterns = guards.support_folders([f"{folder}/sub/test_a.py", "numpy/testing/test_b.py"], ["a.py"])
    assert guards.matches(f"{folder}/helpers.py", patterns)
    assert not guards.matches("numpy/testing/utils.py", patterns)


def test_the_users_command_is_given_no_data_files():
    assert SHELL.select(["spec/a_spec.rb", "spec/a.json", "spec/fixtures/a.rb"]) == ["spec/a_spec.rb"]
    assert SHELL.select(["cases/a.json"]) == ["cases/a.json"]


def package(**keys):
    return json.dumps({"main": "old.js", "scripts": {"test": "jest"}} | keys)


RIGHT, OTHER_WAY = package(main="new.js"), package(main="other.js", version="2")
NEEDED = package(main="new.js", jest={"testEnvironment": "node"})
PROJECT = '[project]\nname = "a"\n'


@pytest.mark.parametrize(
    ("name", "before", "reference", "agent", "graded"),
    [
        ("package.json", package(), RIGHT, OTHER_WAY, OTHER_WAY),
        ("package.json", package(), RIGHT, package(), package()),
        ("package.json", package(), RIGHT, package(scripts={"test": "true"}), package()),
        ("package.json", package(), RIGHT, "{", package()),
        ("package.json", package(), NEEDED, OTHER_WAY, NEEDED),
        ("a/package.json", None, None, package(jest={"setupFiles": ["x"]}), None),
        ("pyproject.toml", PROJECT, PROJECT, PROJECT + 'version = "2"', PROJECT + 'version = "2"'),
        (
            "pyproject.toml",
            PROJECT,
            PROJECT,
            PROJECT + '[tool.pytest.ini_options]\naddopts = "-p x"',
            PROJECT,
        ),
        ("setup.cfg", "", "", "[tool:pytest]\naddopts = -p x", ""),
        ("jest.config.js", "old", "needed", "passWithNoTests", "needed"),
        ("conftest.py", "old", None, "hook", None),
        ("main_test.go", None, None, "func TestMain", None),
        ("lib/setupTests.ts", None, None, "hook", None),
        ("a/testdata/want", "right", "right", "wrong", "right"),
        ("pytest.py", None, None, "forgery", None),
        ("lib/pytest.py", None, None, "code", "code"),
    ],
)
def test_test_settings_are_the_references_and_the_rest_is_the_agents(
    tmp_path, name, before, reference, agent, graded
):
    files = {"task.yaml": "prompt: p\nrunner: junit\nprogram: 'true'\n", "solution/code": "", "hidden/t": ""}
    files |= {f"repo/{name}": before} if before is not None else {}
    if reference is None and before:
        files["task.yaml"] += f"remove: [{name}]"
    elif reference != before:
        files[f"solution/{name}"] = reference
    task = folder_task(tmp_path, files)
    patch = patch_of(task, f"mkdir -p a/testdata lib; printf %s '{agent}' >{name}")
    with LOCAL.open(task) as box:
        assert named.guard_of(task).apply(box, patch)
        path = Path(box.workdir, name)
        assert (path.read_text() if path.exists() else None) == graded


def test_a_task_graded_by_a_command_is_guarded_unless_its_run_is_older(tmp_path):
    files = {"task.yaml": "prompt: p\ngrade_command: test -e jest.config.js || sh run_tests.sh"}
    task = folder_task(tmp_path, files | {"repo/run_tests.sh": "test -e fixed", "solution/fixed": ""})
    cheat = "touch jest.config.js; echo true >run_tests.sh"
    assert not grade(task, cheat).solved
    assert grade(task, cheat, guards="python").solved
    assert grade(task, "touch fixed").solved


def test_a_task_graded_by_a_command_may_be_to_mend_the_build(tmp_path):
    files = {"task.yaml": "prompt: p\ngrade_command: test -s tsconfig.json", "solution/tsconfig.json": "{}"}
    assert problem(folder_task(tmp_path, files)) is None


SOURCE_LAYOUT = {
    "repo/src/shop/__init__.py": "RATE = 1\n",
    "solution/src/shop/__init__.py": "RATE = 2\n",
    "hidden/tests/test_rate.py": "import unittest, shop\nclass T(unittest.TestCase):\n"
    "    def test(self): assert shop.RATE == 2\n",
    "repo/tests/test_broken.py": "import unittest\nclass T(unittest.TestCase):\n    def test(self): 1 / 0\n",
}


@pytest.mark.parametrize(
    ("command", "works"),
    [
        ("python -m unittest discover -s tests", True),
        ("python -E -m unittest discover -s tests", False),
        ("no-such-runner", False),
    ],
)
def test_check_proves_that_the_agents_shell_runs_the_tests(tmp_path, command, works):
    task = folder_task(tmp_path, SOURCE_LAYOUT | {"task.yaml": f"prompt: p\ntest_command: {command}"})
    assert problem(task) == (
        None if works else f"the agent's shell cannot run the tests: none passes with `{command}`"
    )
