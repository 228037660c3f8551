"""Hidden tests, run in a fresh sandbox that holds only the task and the agent's patch."""

import hashlib
import secrets
import shlex
from functools import cached_property
from pathlib import Path

from pydantic import Field

from tarebench.core.endings import Ending
from tarebench.core.installed import shipped
from tarebench.core.task import Task
from tarebench.grading import named
from tarebench.grading.base import Grade, Grader
from tarebench.sandbox import Sandboxes, changes

# Files through which a patch could decide how tests are found, run or reported.
_TEST_CONFIGURATION = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
    *("pyproject.toml", "sitecustomize.py", "usercustomize.py", "*.pth", "entry_points.txt", "*.pyc"),
)


class HiddenTests(Grader):
    """The grader of task folders."""

    timeout_s: float = Field(default=300, gt=0)

    @cached_property
    def _program(self) -> str:
        return shipped("graders", "hidden", "run.py").read_text(encoding="utf-8")

    def versions(self) -> dict[str, str]:
        return {"hidden_tests": hashlib.sha256(self._program.encode()).hexdigest()[:16]}

    def grade(self, task: Task, patch: bytes, sandboxes: Sandboxes) -> Grade:
        if task.tree:
            return named.grade(task, patch, sandboxes, self.timeout_s)
        answers, mark = task.answers, secrets.token_hex(16)
        command = answers["grade_command"]
        runner = shlex.join(["python", "-I", "-c", self._program, answers["runner"], *answers["tests"]])
        with sandboxes.open(task) as sandbox:
            if not changes.apply(sandbox, patch, leave_out=(*_TEST_CONFIGURATION, *answers["protect"])):
                return Grade(solved=False, ending=Ending.PATCH_FAILED)
            if not sandbox.put(map(Path, answers["hidden"])):
                return Grade(
                    solved=False, ending=Ending.PATCH_FAILED, log="It is in the way of the hidden tests."
                )
            result = sandbox.run(
                command or runner, timeout=self.timeout_s, stdin=b"" if command else mark.encode()
            )
        if result.status is None:
            return Grade(solved=False, ending=Ending.TESTS_TIMEOUT, log=result.text)
        return Grade(solved=result.status == 0 and (bool(command) or mark in result.text), log=result.text)
