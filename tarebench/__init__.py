"""Dollars per task really solved, against a randomised control."""

__version__ = "0.1.0"
