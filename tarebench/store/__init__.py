"""A run's folder: append-only rows, and the files beside them."""

from tarebench.store.folder import Run

__all__ = ["Run"]
