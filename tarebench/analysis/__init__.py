"""From rows to estimates, gates and a verdict."""

from typing import TYPE_CHECKING

from tarebench.aliases import resolver
from tarebench.analysis.analyse import analyze
from tarebench.analysis.runs import summarize
from tarebench.analysis.summary import Summary

__all__ = ["Summary", "analyze", "markdown", "render", "summarize"]

if not TYPE_CHECKING:
    __getattr__ = resolver(__name__)
