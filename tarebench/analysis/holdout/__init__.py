"""The report on a randomised holdout of live sessions.

>>> summary = judge(tidy(holdout.sessions()), Settings(cap_usd=500, method="betting"))
>>> summary.headline.value, summary.cost
"""

from tarebench.analysis.holdout.headline import METHODS
from tarebench.analysis.holdout.judge import judge
from tarebench.analysis.holdout.reader import read_sessions
from tarebench.analysis.holdout.sessions import tidy
from tarebench.analysis.holdout.summary import HoldoutSummary, Settings
from tarebench.analysis.holdout.view import render, sections

__all__ = ["METHODS", "HoldoutSummary", "Settings", "judge", "read_sessions", "render", "sections", "tidy"]
