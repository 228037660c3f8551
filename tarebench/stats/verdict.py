"""The rules that turn an interval into a verdict, for real and simulated experiments alike."""

from typing import Literal, TypeVar

from tarebench.stats.interval import MIN_TASKS

Cost = Literal["cheaper", "dearer", "inconclusive"]
Quality = Literal["non_inferior", "inferior", "inconclusive"]
_Reading = TypeVar("_Reading", bound=str)


def agreed(first: _Reading, *others: str) -> _Reading | Literal["inconclusive"]:
    """A reading stands only if every analysis gives it."""
    return first if all(other == first for other in others) else "inconclusive"


def cost(low: float | None, high: float | None) -> Cost:
    """From the ends of a cost ratio's interval."""
    if high is not None and high < 1:
        return "cheaper"
    return "dearer" if low is not None and low > 1 else "inconclusive"


def quality(low: float | None, high: float | None, margin: float, tasks: int) -> Quality:
    """From the ends of a solve rate change's interval."""
    if tasks < MIN_TASKS or low is None or high is None:
        return "inconclusive"
    return "non_inferior" if low > -margin else "inferior" if high < -margin else "inconclusive"
