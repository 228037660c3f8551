"""Decision equivalence and model migration: from a row per variant, case and repeat to rates and gates."""

from tarebench.analysis.migration.judge import judge
from tarebench.analysis.migration.report import render
from tarebench.analysis.migration.rows import read_rows
from tarebench.analysis.migration.rules import RATES, Rules

__all__ = ["RATES", "Rules", "judge", "read_rows", "render"]
