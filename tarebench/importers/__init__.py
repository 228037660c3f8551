"""Rows from elsewhere: tables as users save them, and other tools' logs."""

from tarebench.importers.cells import Table
from tarebench.importers.pricing import Pricer
from tarebench.importers.sources import Source, read_trials
from tarebench.importers.tables import Aliases, Format, read_table

__all__ = ["Aliases", "Format", "Pricer", "Source", "Table", "read_table", "read_trials"]
