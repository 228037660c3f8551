"""Decision equivalence and model migration: from a row per variant, case and repeat to rates and gates."""

from typing import TYPE_CHECKING

from tarebench.aliases import resolver
from tarebench.analysis.migration.analyse import analyse_cases
from tarebench.analysis.migration.rows import read_rows
from tarebench.analysis.migration.rules import RATES, Rules

__all__ = ["RATES", "Rules", "analyse_cases", "judge", "read_rows", "render"]

if not TYPE_CHECKING:
    __getattr__ = resolver(__name__)
