"""A figure with its uncertainty."""

from tarebench.core.models import Frozen


class Estimate(Frozen):
    """None stands for a value that is unknown, or an end that is unbounded."""

    value: float | None
    low: float | None
    high: float | None
    method: str
