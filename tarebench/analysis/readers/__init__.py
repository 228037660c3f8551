"""Rows from elsewhere: tables as users save them, and other tools' logs."""

from tarebench.analysis.readers.cells import Table
from tarebench.analysis.readers.pricing import Pricer
from tarebench.analysis.readers.sources import Source, read_trials
from tarebench.analysis.readers.tables import Aliases, Format, read_table
from tarebench.analysis.readers.verdict import analyze_sources

__all__ = ["Aliases", "Format", "Pricer", "Source", "Table", "analyze_sources", "read_table", "read_trials"]
