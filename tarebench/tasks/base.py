"""The base class of task suites."""

import random
from abc import abstractmethod
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path

from pydantic import Field

from tarebench.core.errors import InputError, suggest
from tarebench.core.kinds import Kind, Spec
from tarebench.core.records import SuiteInfo, TaskInfo
from tarebench.core.task import Task


class Suite(Kind):
    """A named set of tasks and their grader."""

    name: str
    path: Path | None = None
    """A file or folder of the user's, in place of the suite's own tasks."""
    only: tuple[str, ...] = ()
    limit: int | None = Field(default=None, ge=1)
    real: bool = False
    """Real tasks, as against a suite constructed for the purpose."""
    grader: Spec

    @abstractmethod
    def read(self) -> list[Task]:
        """Every task, before `only` and `limit`."""

    def source(self) -> dict[str, str]:
        """Where `read` got the tasks (a revision, a hash), with no path of this machine."""
        return {}

    def outline(self) -> list[TaskInfo]:
        """The tasks that a plan counts. Override this where reading them needs an extra or a network."""
        return list(self.info(self.load()).tasks)

    def load(self) -> list[Task]:
        tasks = sorted(self.read(), key=lambda task: task.id)
        ids = Counter(task.id for task in tasks)
        if not tasks:
            raise InputError(f"{self.path or self.name} holds no tasks.")
        if twice := [name for name, count in ids.items() if count > 1]:
            raise InputError(f"{self.path or self.name} holds the task {twice[0]!r} twice.")
        if unknown := [name for name in self.only if name not in ids]:
            raise InputError(f"suite.only names the unknown task {unknown[0]!r}. {suggest(unknown[0], ids)}")
        tasks = [task for task in tasks if not self.only or task.id in self.only]
        return sorted(_spread(tasks)[: self.limit], key=lambda task: task.id)

    def info(self, tasks: list[Task]) -> SuiteInfo:
        return SuiteInfo(
            name=self.name,
            real=self.real,
            source=self.source(),
            grader=self.grader,
            tasks=tuple(TaskInfo(id=task.id, category=task.category, digest=task.digest) for task in tasks),
        )


def _spread(tasks: list[Task]) -> list[Task]:
    """A fixed order that takes each category in turn, so that a `limit` samples them all."""
    groups: dict[str, list[Task]] = {}
    for task in random.Random(0).sample(tasks, len(tasks)):
        groups.setdefault(task.category, []).append(task)
    return [task for task in chain(*zip_longest(*groups.values())) if task]
