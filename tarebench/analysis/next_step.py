"""The size of a new run that would decide an open contrast, found by scaling the intervals that it has.

The squared error of the log cost ratio is (lasting + passing / repeats) / tasks. The lasting part comes from
tasks that respond differently to the arm, and no number of repeats removes it.
"""

import math
from typing import NamedTuple

from scipy.special import ndtri, stdtrit

from tarebench.analysis.decision import SMALLEST_SAVING, solves_more
from tarebench.analysis.summary import Contrast
from tarebench.core.estimate import Estimate
from tarebench.stats.interval import MIN_TASKS

POWER = 0.8
MAX_BLOCKS = 10_000
MAX_REPEATS = 20
FIRST_TASKS = 20
"""What to run when the intervals give nothing to scale."""
LASTING_SHARE = 0.2
"""Of the noise in one repeat of a task, where there are no repeats to measure it by."""
SPARE = 1.5
"""A budget is this many times the likely cost."""


def budget_for(likely: float, held: float) -> int:
    """Whole dollars, with what is `held`: the room that the scheduler keeps for the last block."""
    return math.ceil(SPARE * likely + held)


class Size(NamedTuple):
    tasks: int
    repeats: int

    @property
    def blocks(self) -> int:
        return self.tasks * self.repeats


class Noise(NamedTuple):
    """One task's share of the squared error, and how far the log ratio is from the nearest threshold."""

    lasting: float
    passing: float
    distance: float
    alpha: float

    def tasks_needed(self, repeats: int) -> int:
        z = -float(ndtri(self.alpha / 2))
        exact = (self.lasting + self.passing / repeats) * ((z + float(ndtri(POWER))) / self.distance) ** 2
        # Guenther's correction for a spread that is estimated from the same tasks.
        return max(math.ceil(exact + z * z / 2), fewest_tasks(self.alpha))

    def repeats_needed(self, tasks: int, least: int) -> int | None:
        """None where no number up to `MAX_REPEATS` is enough."""
        return next((n for n in range(least, MAX_REPEATS + 1) if self.tasks_needed(n) <= tasks), None)


def fewest_tasks(alpha: float) -> int:
    """With fewer, even the most lopsided costs could be chance."""
    return max(MIN_TASKS, math.ceil(1 - math.log2(alpha)))


def repeats_of(contrast: Contrast) -> int:
    return max(1, round(contrast.pairs / contrast.tasks))


def noise(contrast: Contrast, bootstrap_alpha: float) -> Noise | None:
    """None where the cost has no bounded interval."""
    ratio, tasks, repeats = contrast.cost_per_solved_ratio, contrast.tasks, repeats_of(contrast)
    if tasks < MIN_TASKS or not ratio.value:
        return None
    whole = _variance(ratio, contrast.alpha, tasks) or _variance(contrast.bootstrap, bootstrap_alpha, tasks)
    if not whole:
        return None
    narrow = contrast.on_these_tasks
    within = narrow and _variance(narrow.cost_per_solved_ratio, contrast.alpha, tasks)
    if contrast.cost_scope == "these_tasks":
        passing = whole
    elif within:
        # Two rough intervals cannot show that nothing lasts.
        passing = min(within, whole * _passing_share(repeats))
    else:
        passing = whole * _passing_share(repeats)
    # An arm that solves more is not rejected for saving too little, so it must be shown cheaper or dearer.
    floor = 1 if solves_more(contrast) else 1 - SMALLEST_SAVING
    distance = max(-math.log(ratio.value), math.log(ratio.value / floor), 1e-6)
    return Noise(whole - passing, passing * repeats, distance, contrast.alpha)


def tasks_for_quality(contrast: Contrast, margin: float) -> int:
    """The tasks, each run once, that would show the solve rate to be within the margin if it is unchanged."""
    z = -float(ndtri(contrast.alpha / 2))
    discordant = (contrast.only_arm_solved + contrast.only_control_solved + 0.5) / (contrast.pairs + 1)
    # At the margin itself, the arms disagree on at least that share of tasks.
    spread = z * math.sqrt(max(discordant, margin)) + float(ndtri(POWER)) * math.sqrt(discordant)
    return math.ceil((spread / margin) ** 2)


def _passing_share(repeats: int) -> float:
    passing = (1 - LASTING_SHARE) / repeats
    return passing / (passing + LASTING_SHARE)


def _variance(found: Estimate, alpha: float, tasks: int) -> float | None:
    if not (found.low and found.high):
        return None
    return tasks * (math.log(found.high / found.low) / 2 / float(stdtrit(tasks - 1, alpha / 2))) ** 2
