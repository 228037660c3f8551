"""Dollars per task really solved, against a randomised control."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`analyze` brings in pandas and scipy, so it is loaded when it is first used."""
    if name == "analyze":
        return import_module("tarebench.analysis.readers.api").analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
