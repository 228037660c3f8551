"""The base class of graders, and the grade that they return."""

from abc import abstractmethod
from typing import ClassVar

from tarebench.core.endings import Ending
from tarebench.core.kinds import Kind
from tarebench.core.models import Frozen
from tarebench.core.task import Task
from tarebench.sandbox import Sandbox, Sandboxes, changes


class Grade(Frozen):
    """A grader's verdict on one patch."""

    solved: bool
    ending: Ending = Ending.FINISHED
    """`patch_failed` or `tests_timeout` where the patch kept the tests from giving an answer."""
    flags: tuple[str, ...] = ()
    log: str = ""


class Grader(Kind):
    """The part that grades patches. One instance serves a whole run, from several threads."""

    workspace_only: ClassVar[bool] = True
    """Whether no file outside the workspace bears on the grade. If one can, no arm is coupled."""

    @abstractmethod
    def grade(self, task: Task, patch: bytes, sandboxes: Sandboxes) -> Grade:
        """Grade a patch where the agent cannot reach. An empty patch tests the untouched workspace.

        Whatever the patch caused is a Grade. Only a fault of the grader or the engine raises Fault.
        """

    def begin(self, task: Task, sandbox: Sandbox) -> None:
        """Note the state of the agent's sandbox before it works."""
        changes.begin(sandbox)

    def take(self, task: Task, sandbox: Sandbox, sandboxes: Sandboxes) -> bytes | None:
        """The agent's change, in the form that `grade` takes. None if it is too large or unreadable."""
        return changes.take(sandbox)

    def add_tests(self, task: Task, sandbox: Sandbox) -> None:
        """Put the hidden tests into a sandbox like the agent's. Only `tasks check` does this."""

    def start(self, sandboxes: Sandboxes) -> None:
        """Get ready before any spend, or raise an InputError that names the fix."""

    def close(self) -> None:
        """End whatever the grader left running."""
