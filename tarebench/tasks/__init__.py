"""Loaders that turn folders and data sets into tasks."""

from tarebench.core.kinds import Kinds
from tarebench.tasks.base import Suite

SUITES: Kinds[Suite] = Kinds(
    "suites",
    folder="tarebench.tasks.folder:FolderSuite",
    harbor="tarebench.tasks.harbor:HarborSuite",
    swebench="tarebench.tasks.swebench:SweBenchSuite",
)

__all__ = ["SUITES", "Suite"]
