"""From rows to estimates, gates and a verdict."""

from tarebench.analysis.judge import analyze
from tarebench.analysis.report import markdown, render
from tarebench.analysis.runs import summarize
from tarebench.analysis.summary import Summary

__all__ = ["Summary", "analyze", "markdown", "render", "summarize"]
