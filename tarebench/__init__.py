"""Dollars per task really solved, against a randomised control."""

from importlib import import_module
from typing import Any

from tarebench import aliases  # noqa: F401, it installs the hook that finds moved modules

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`analyze` brings in pandas and scipy, so it is loaded when it is first used."""
    if name == "analyze":
        return import_module("tarebench.analysis.api").analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
