import subprocess
from collections import Counter

import pytest

from tarebench.tasks import SUITES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "sizes"), [("quickstart", [4] * 2), ("outcome", [10] * 4), ("agentic", [4] * 6)]
)
def test_every_shipped_task_is_sound(cli, sandboxes, suite, sizes):
    result = cli("tasks", "check", suite, f"sandbox={sandboxes.kind}", "workers=2")
    assert result.code == 0, result.err
    assert result.out.startswith(f"{sum(sizes)} of {sum(sizes)} tasks")
    tasks = SUITES.build({"kind": "folder", "name": suite, "grader": {}}).load()
    assert list(Counter(task.category for task in tasks).values()) == sizes


@pytest.mark.slow
def test_the_template_is_sound_until_it_is_broken(cli, tmp_path):
    assert cli("tasks", "new", "mine/first").code == 0 and cli("tasks", "new", "mine/first").code == 2
    assert cli("tasks", "check", "mine", "sandbox=local").code == 0
    task = tmp_path / "mine/first"
    right = (task / "solution/averages.py").read_text()
    (task / "solution/averages.py").write_text("median = max\n")
    result = cli("tasks", "check", "mine/first", "sandbox=local")
    assert result.code == 1 and "the reference fails" in result.err and "AssertionError" in result.err
    (task / "repo/averages.py").write_text(right)
    (task / "solution/averages.py").write_text(right + "\n")
    assert "the untouched repository passes" in cli("tasks", "check", "mine", "sandbox=local").err
    (task / "task.yaml").write_text("promt: Oops")
    assert "Did you mean 'prompt'?" in cli("tasks", "check", "mine", "sandbox=local").err


@pytest.mark.slow
def test_a_fix_commit_becomes_a_task_with_its_tests_hidden(cli, tmp_path):
    history = r"""
    git init -q project && cd project && mkdir tests
    commit() { git add -A && git -c user.name=a -c user.email=a@b commit -qm "$1"; }
    echo 'tests export-ignore' > .gitattributes; echo 'RATE = 1' > tax.py; touch old.py tests/test_old.py
    commit Start
    echo 'RATE = 2' > tax.py; rm old.py
    printf 'import tax\ndef test_rate(): assert tax.RATE == 2\n' > tests/test_tax.py
    printf 'import pytest\ndef test_windows(): pytest.skip()\n' >> tests/test_tax.py
    commit 'Raise the rate'; touch README; commit 'No test'
    """
    subprocess.run(["bash", "-ec", history], cwd=tmp_path, check=True)
    for commit, said in [("HEAD", "no test"), ("nope", "no commit"), ("HEAD~2", "parent")]:
        result = cli("tasks", "new", "t", "--repo", "project", "--from-commit", commit)
        assert result.code == 2 and said in result.err
    assert cli("tasks", "new", "t", "--repo", "project/tests", "--from-commit", "HEAD~").code == 0
    task = tmp_path / "t"
    assert {path.relative_to(task).as_posix() for path in task.rglob("*.py")} == {
        *(
            "repo/tax.py",
            "repo/old.py",
            "repo/tests/test_old.py",
            "hidden/tests/test_tax.py",
            "solution/tax.py",
        )
    }
    assert cli("tasks", "check", "t", "sandbox=local").code == 0
    assert not subprocess.check_output(["git", "status", "--short"], cwd=tmp_path / "project")
