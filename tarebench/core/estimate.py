"""A figure with its uncertainty."""

from tarebench.core.models import Frozen


class Estimate(Frozen):
    """A value and its interval. None stands for an unknown value or an unbounded end."""

    value: float | None
    low: float | None
    high: float | None
    method: str
