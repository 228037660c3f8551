"""Grading by named tests: each must be seen to pass in the test runner's own report."""

import shlex

from tarebench.core.endings import Ending
from tarebench.core.task import Task, Tree
from tarebench.grading.base import Grade
from tarebench.sandbox import Sandboxes, changes
from tarebench.sandbox.runners import Report, Runner

_NAMES_SHOWN = 10


def run_hidden(task: Task, patch: bytes, sandboxes: Sandboxes, timeout: float = 300) -> Report | None:
    """Run a mined task's hidden tests on `patch`, in a new sandbox. None if the patch cannot be applied."""
    assert task.tree
    answers, runner = task.answers, Runner(**task.answers["runner"])
    fixed = Tree(store=task.tree.store, id=answers["fixed_tree"])
    with sandboxes.open(task) as sandbox:
        if not changes.apply(sandbox, patch, leave_out=(*runner.configuration, *answers["protect"])):
            return None
        sandbox.run(shlex.join(["rm", "-rf", "--", *answers["deleted_files"], *answers["hidden_files"]]))
        if not sandbox.put_tree(fixed, answers["hidden_files"]):
            return None
        return runner.run(sandbox, answers["hidden_files"], timeout)


def grade(task: Task, patch: bytes, sandboxes: Sandboxes, timeout: float) -> Grade:
    if not (report := run_hidden(task, patch, sandboxes, timeout)):
        return Grade(solved=False, ending=Ending.PATCH_FAILED)
    if report.timed_out:
        return Grade(solved=False, ending=Ending.TESTS_TIMEOUT, log=report.log)
    named = [*task.answers["fail_to_pass"], *task.answers["pass_to_pass"]]
    unmet = [
        f"{report.tests.get(name, 'not run')}: {name}" for name in named if report.tests.get(name) != "passed"
    ]
    count = f"{len(named) - len(unmet)} of the {len(named)} required tests passed."
    return Grade(solved=bool(named) and not unmet, log="\n".join([report.log, *unmet[:_NAMES_SHOWN], count]))
