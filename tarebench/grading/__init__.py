"""Adapters to the programs that decide whether a task was solved."""

from tarebench.core.kinds import Kinds
from tarebench.grading.base import Grade, Grader

GRADERS: Kinds[Grader] = Kinds(
    "graders",
    harbor="tarebench.grading.harbor:Harbor",
    hidden_tests="tarebench.grading.hidden:HiddenTests",
    swebench="tarebench.grading.swebench:SweBench",
)

__all__ = ["GRADERS", "Grade", "Grader"]
