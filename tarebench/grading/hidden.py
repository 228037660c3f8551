"""Hidden tests, run in a fresh sandbox that holds only the task and the agent's patch."""

import hashlib
import secrets
import shlex
import threading
from collections import defaultdict
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, PrivateAttr

from tarebench.core.defaults import Formerly
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.installed import shipped
from tarebench.core.task import Task
from tarebench.grading import named
from tarebench.grading.base import Grade, Grader
from tarebench.sandbox import Sandbox, Sandboxes, changes

# What `guards: python` leaves out. Runs and locks rely on it, so it does not change.
_TEST_CONFIGURATION = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
    *("pyproject.toml", "sitecustomize.py", "usercustomize.py", "*.pth", "entry_points.txt", "*.pyc"),
)


class HiddenTests(Grader):
    """The grader of task folders."""

    timeout_s: float = Field(default=300, gt=0)
    guards: Annotated[Literal["all", "python"], Formerly("python")] = "all"
    """`python` leaves out only Python's test configuration, and each such file whole."""
    _passing: dict[str, list[str]] = PrivateAttr(default_factory=dict)
    _locks: dict[str, threading.Lock] = PrivateAttr(default_factory=lambda: defaultdict(threading.Lock))

    @cached_property
    def _program(self) -> str:
        return shipped("graders", "hidden", "run.py").read_text(encoding="utf-8")

    def versions(self) -> dict[str, str]:
        return {"hidden_tests": hashlib.sha256(self._program.encode()).hexdigest()[:16]}

    def grade(self, task: Task, patch: bytes, sandboxes: Sandboxes) -> Grade:
        if named.runner_of(task):
            required = self._required(task, sandboxes)
            return named.grade(named.run_hidden(task, patch, sandboxes, self.timeout_s), required)
        answers, mark = task.answers, secrets.token_hex(16)
        command = answers["grade_command"]
        runner = shlex.join(["python", "-I", "-c", self._program, answers["runner"], *answers["tests"]])
        with sandboxes.open(task) as sandbox:
            if not self._apply(task, sandbox, patch):
                return Grade(solved=False, ending=Ending.PATCH_FAILED)
            if not named.put_hidden(task, sandbox):
                return Grade(
                    solved=False, ending=Ending.PATCH_FAILED, log="It is in the way of the hidden tests."
                )
            result = sandbox.run(
                command or runner, timeout=self.timeout_s, stdin=b"" if command else mark.encode()
            )
        if result.status is None:
            return Grade(solved=False, ending=Ending.TESTS_TIMEOUT, log=result.text)
        return Grade(solved=result.status == 0 and (bool(command) or mark in result.text), log=result.text)

    def add_tests(self, task: Task, sandbox: Sandbox) -> None:
        named.put_hidden(task, sandbox)

    def _apply(self, task: Task, sandbox: Sandbox, patch: bytes) -> bool:
        if self.guards == "python":
            return changes.apply(sandbox, patch, leave_out=(*_TEST_CONFIGURATION, *task.answers["protect"]))
        return named.guard_of(task).apply(sandbox, patch)

    def _required(self, task: Task, sandboxes: Sandboxes) -> list[str]:
        """A mined task names its tests. Those of a task folder are the ones that pass with the reference."""
        if task.tree:
            return [*task.answers["fail_to_pass"], *task.answers["pass_to_pass"]]
        with self._locks[task.digest]:
            if task.digest not in self._passing:
                report = named.run_reference(task, sandboxes, self.timeout_s)
                if report and report.timed_out:
                    raise Fault(Ending.GRADER_FAULT, f"the tests of {task.id} time out with its reference")
                tests = report.tests if report else {}
                self._passing[task.digest] = [name for name in tests if tests[name] == "passed"]
            return self._passing[task.digest]
