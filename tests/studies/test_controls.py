import shutil
from pathlib import Path

import pytest

from tarebench.core.installed import shipped

CONTROLS = ("run", "+experiment=grader_controls", "suite=quickstart", "sandbox=local", "suite.path=suite")


@pytest.mark.slow
def test_a_task_that_is_solved_already_and_a_wrong_reference_are_both_named(cli):
    for name in ("sound", "solved", "wrong"):
        shutil.copytree(shipped("suites", "_template"), Path("suite", name))
    shutil.copy("suite/sound/solution/averages.py", "suite/solved/repo")
    Path("suite/solved/solution/extra.py").write_text("pass\n")
    Path("suite/wrong/solution/averages.py").write_text("pass\n")
    first = cli(*CONTROLS)
    assert first.code == 0
    assert " ".join(first.out.split()).endswith(
        "2 of 3 tasks, and the untouched repository on 1 of 3. Unsound: solved, wrong."
    )
    again = cli(*CONTROLS)
    assert again.out == first.out and "reference passes" not in again.err
    assert "suite.tasks: was" in cli(*CONTROLS, "suite.limit=1").err
    assert cli("publish", "runs/grader_controls").code == 0 == cli("verify").code
