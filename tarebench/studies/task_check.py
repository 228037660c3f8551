"""Proof that each task can be solved, and is not solved already."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tarebench.core.errors import Fault
from tarebench.core.models import Frozen
from tarebench.core.task import Task
from tarebench.grading import Grader
from tarebench.sandbox import Sandboxes


class Checked(Frozen):
    task: str
    problem: str | None = None
    log: str = ""


def check_tasks(tasks: list[Task], grader: Grader, sandboxes: Sandboxes, workers: int) -> Iterator[Checked]:
    """The reference takes the path that an agent's change would: made in a sandbox, taken out, graded."""

    def check(task: Task) -> Checked:
        if not task.solution:
            return Checked(task=task.id, problem="it has no reference solution")
        try:
            with sandboxes.open(task) as sandbox:
                grader.begin(task, sandbox)
                made = sandbox.run(task.solution.script, timeout=600)
                patch = grader.take(task, sandbox, sandboxes)
            if made.status != 0 or not patch:
                return Checked(task=task.id, problem="the reference gives no patch", log=made.text)
            if not (reference := grader.grade(task, patch, sandboxes)).solved:
                return Checked(task=task.id, problem="the reference fails", log=reference.log)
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
