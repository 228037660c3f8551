"""The report on a randomised holdout of live sessions.

>>> summary = analyse_sessions(tidy(holdout.sessions()), Settings(cap_usd=500, method="betting"))
>>> summary.headline.value, summary.cost
"""

from tarebench.holdout.analysis.analyse import analyse_sessions
from tarebench.holdout.analysis.headline import METHODS
from tarebench.holdout.analysis.reader import read_sessions
from tarebench.holdout.analysis.report import render, sections
from tarebench.holdout.analysis.sessions import tidy
from tarebench.holdout.analysis.summary import HoldoutSummary, Settings

__all__ = [
    "METHODS",
    "HoldoutSummary",
    "Settings",
    "analyse_sessions",
    "read_sessions",
    "render",
    "sections",
    "tidy",
]
