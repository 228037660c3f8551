"""Proof that each task can be solved, and is not solved already."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tarebench.core.errors import Fault
from tarebench.core.models import Frozen
from tarebench.core.task import Solution, Task
from tarebench.grading import Grader
from tarebench.sandbox import Result, Sandboxes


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
        grader.begin(task, sandbox)
        return sandbox.run(solution.script, timeout=600), grader.take(task, sandbox, sandboxes)


def check_tasks(tasks: list[Task], grader: Grader, sandboxes: Sandboxes, workers: int) -> Iterator[Checked]:

    def check(task: Task) -> Checked:
        if not task.solution:
            return Checked(task=task.id, problem="it has no reference solution")
        try:
            made, patch = reference(task, task.solution, grader, sandboxes)
            if made.status != 0 or not patch:
                return Checked(task=task.id, problem="the reference gives no patch", log=made.text)
            if not (grade := grader.grade(task, patch, sandboxes)).solved:
                return Checked(task=task.id, problem="the reference fails", log=grade.log)
            if grader.grade(task, b"", sandboxes).solved:
                return Checked(task=task.id, problem="the untouched repository passes")
        except Fault as fault:
            return Checked(task=task.id, problem=f"it could not be checked: {fault}")
        return Checked(task=task.id)

    grader.check()
    sandboxes.start(f"check-{secrets.token_hex(4)}", tasks)
    with ThreadPoolExecutor(workers) as pool, closing(sandboxes), closing(grader):
        grader.start(sandboxes)
        yield from pool.map(check, tasks)
