"""Proof that each task can be solved, is not solved already, and lets the agent run its tests."""

import re
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tarebench.core.errors import Fault
from tarebench.core.models import Frozen
from tarebench.core.task import Solution, Task
from tarebench.grading import Grader, named
from tarebench.grading.hidden import HiddenTests
from tarebench.sandbox import Result, Sandbox, Sandboxes

_TESTS_SECONDS = 300
_TIMED_OUT = 124
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNITTEST = re.compile(r"^Ran (\d+) tests? in \S+\s+FAILED \((.*)\)", re.MULTILINE)
_PASSED = re.compile(
    r"\b[1-9]\d* (tests? )?pass(ed|ing)\b|\b[Pp]ass(ed)?:? +[1-9]"
    r"|^\s*(ok|PASS|PASSED|--- PASS)\b| (ok|PASSED)\b",
    re.MULTILINE,
)
_SKIPS = (
    "\nA skipped test counts as failed. To allow it, set `required: passing_with_reference` in task.yaml."
)


class Checked(Frozen):
    """The result of checking one task."""

    task: str
    problem: str | None = None
    log: str = ""


def reference(
    task: Task, solution: Solution, grader: Grader, sandboxes: Sandboxes
) -> tuple[Result, bytes | None]:
    """The solution takes the path that an agent's change would: made in a sandbox, and taken out."""
    with sandboxes.open(task) as sandbox:
        return _solve(task, solution, grader, sandbox, sandboxes)


def _solve(
    task: Task, solution: Solution, grader: Grader, sandbox: Sandbox, sandboxes: Sandboxes
) -> tuple[Result, bytes | None]:
    grader.begin(task, sandbox)
    return sandbox.run(solution.script, timeout=600), grader.take(task, sandbox, sandboxes)


def shell_problem(task: Task, sandboxes: Sandboxes, grader: Grader | None = None) -> Checked | None:
    """Why the agent could not run the tests in its own shell, if it could not."""
    grader = grader or HiddenTests(kind="hidden_tests")
    with sandboxes.open(task) as sandbox:
        grader.begin(task, sandbox)
        sandbox.run(task.solution.script if task.solution else "", timeout=600)
        return _try_tests(task, grader, sandbox)


def _try_tests(task: Task, grader: Grader, sandbox: Sandbox) -> Checked | None:
    """In the agent's sandbox, with the reference in it. Hidden tests are added, as there may be no others."""
    command = task.test_command or (task.solution and task.solution.test_command)
    if not command:
        return None
    grader.add_tests(task, sandbox)
    if task.tree and (runner := named.runner_of(task)):
        # The same program on fewer files, since all of a real project's tests may take minutes.
        report = runner.run(sandbox, task.answers["hidden_files"], _TESTS_SECONDS)
        grade = named.grade(report, task.answers["fail_to_pass"])
        ran, log = grade.solved, grade.log
    else:
        result = sandbox.run(command, timeout=_TESTS_SECONDS)
        ran, log = result.status in (0, None, _TIMED_OUT) or _some_passed(result.text), result.text
    problem = f"the agent's shell cannot run the tests: none passes with `{command}`"
    return None if ran else Checked(task=task.id, problem=problem, log=log)


def _some_passed(output: str) -> bool:
    """Whether tests that failed as a whole did run. A project may have some that fail anywhere."""
    output = _COLOUR.sub("", output)
    if counted := _UNITTEST.search(output):
        return int(counted[1]) > sum(map(int, re.findall(r"\d+", counted[2])))
    return bool(_PASSED.search(output))


def check_tasks(tasks: list[Task], grader: Grader, sandboxes: Sandboxes, workers: int) -> Iterator[Checked]:

    def check(task: Task) -> Checked:
        if not task.solution:
            return Checked(task=task.id, problem="it has no reference solution")
        try:
            with sandboxes.open(task) as sandbox:
                made, patch = _solve(task, task.solution, grader, sandbox, sandboxes)
                if made.status != 0 or not patch:
                    return Checked(task=task.id, problem="the reference gives no patch", log=made.text)
                in_shell = _try_tests(task, grader, sandbox)
            if not (grade := grader.grade(task, patch, sandboxes)).solved:
                skipped = task.answers.get("runner") == "pytest" and "SKIPPED" in grade.log
                return Checked(task=task.id, problem="the reference fails", log=grade.log + _SKIPS * skipped)
            if grader.grade(task, b"", sandboxes).solved:
                return Checked(task=task.id, problem="the untouched repository passes")
        except Fault as fault:
            return Checked(task=task.id, problem=f"it could not be checked: {fault}")
        return in_shell or Checked(task=task.id)

    grader.check()
    sandboxes.start(f"check-{secrets.token_hex(4)}", tasks)
    with ThreadPoolExecutor(workers) as pool, closing(sandboxes), closing(grader):
        grader.start(sandboxes)
        yield from pool.map(check, tasks)
