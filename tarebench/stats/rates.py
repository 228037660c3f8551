"""Solve rates, and the paired change between two of them."""

import math

import numpy as np
from scipy.special import bdtr, ndtri, stdtrit

from tarebench.stats.interval import Floats, Interval, edge


def wilson(successes: int, trials: int, alpha: float = 0.05) -> Interval:
    """Wilson's score interval for a proportion."""
    if not trials:
        return Interval(math.nan, 0.0, 1.0)
    z2 = float(ndtri(alpha / 2)) ** 2
    centre = (successes + z2 / 2) / (trials + z2)
    half = math.sqrt(z2 * (successes * (trials - successes) / trials + z2 / 4)) / (trials + z2)
    low, high = centre - half if successes else 0.0, centre + half if successes < trials else 1.0
    return Interval(successes / trials, low, high)


def mcnemar(gains: int, losses: int) -> float:
    """The exact two-sided p that a discordant pair is as likely to go either way."""
    return min(1.0, 2 * float(bdtr(min(gains, losses), gains + losses, 0.5))) if gains + losses else 1.0


def wald(gains: int, losses: int, pairs: int, alpha: float = 0.05) -> Interval:
    """The textbook interval for a paired change. It has no width when no pair is discordant."""
    change = (gains - losses) / pairs
    half = -float(ndtri(alpha / 2)) * math.sqrt(max(0.0, (gains + losses) / pairs - change**2) / pairs)
    return Interval(change, max(-1.0, change - half), min(1.0, change + half))


def solve_rate_change(
    gains: Floats, losses: Floats, pairs: Floats, alpha: float = 0.05, *, fixed_tasks: bool = False
) -> Interval:
    """Tango's score interval for the arm's solve rate less the control's, clustered by task.

    Each array has one entry per task: of its `pairs` repeats, the arm alone solved `gains` and the
    control alone `losses`. With repeats, the variance is multiplied by the design effect, and the
    quantile is Student's. The design effect is at least 1, so the interval is never narrower than
    Tango's on independent pairs, which is what the repeats of these very tasks are.

    No number of repeats reveals a kind of task that the sample lacks. So unless the claim is about these
    `fixed_tasks` alone, the interval allows for as large a share of wholly lost or gained tasks as
    could have gone unseen.
    """
    b, c, n, tasks = float(gains.sum()), float(losses.sum()), float(pairs.sum()), len(pairs)
    change = (b - c) / n
    critical = -float(ndtri(alpha / 2))
    unseen = critical**2 / (tasks + critical**2) if n > tasks and not fixed_tasks else 0.0
    if n > tasks:
        if tasks == 1:
            return Interval(change, -1.0, 1.0)
        between = float(np.square(gains - losses - pairs * change).sum()) * tasks / (tasks - 1)
        within = (b + c - n * change**2) * n / (n - 1)
        # When every pair differs the same way, nothing says that repeats add anything.
        effect = between / within if within > 1e-9 else n / tasks if b + c else 1.0
        critical = -float(stdtrit(tasks - 1, alpha / 2)) * math.sqrt(max(1.0, effect))

    def rejects(delta: float) -> bool:
        slope = (2 * n - b + c) * delta - b - c
        loss = (math.sqrt(max(0.0, slope**2 + 8 * n * c * delta * (1 - delta))) - slope) / (4 * n)
        return (b - c - n * delta) ** 2 > critical**2 * n * (2 * loss + delta * (1 - delta))

    low = min(edge(rejects, change, -1.0), change - unseen * (1 + change))
    return Interval(change, low, max(edge(rejects, change, 1.0), change + unseen * (1 - change)))


def solve_rate_changes(
    gains: Floats, losses: Floats, pairs: Floats, alpha: float = 0.05, *, fixed_tasks: bool = False
) -> tuple[Floats, Floats, Floats]:
    """The value and ends of `solve_rate_change` for many experiments at once, each a row of the counts."""
    b, c, n, tasks = gains.sum(axis=1), losses.sum(axis=1), float(pairs.sum()), len(pairs)
    change = (b - c) / n
    squared = float(ndtri(alpha / 2)) ** 2
    critical = np.full_like(change, squared)
    unseen = squared / (tasks + squared) if n > tasks and not fixed_tasks else 0.0
    if n > tasks:
        if tasks == 1:
            return change, np.full_like(change, -1.0), np.ones_like(change)
        between = np.square(gains - losses - pairs * change[:, None]).sum(axis=1) * tasks / (tasks - 1)
        within = (b + c - n * change**2) * n / (n - 1)
        effect = np.where(within > 1e-9, between / np.maximum(within, 1e-9), np.where(b + c, n / tasks, 1))
        critical = float(stdtrit(tasks - 1, alpha / 2)) ** 2 * np.maximum(1.0, effect)
    kept, rejected = change, np.array([[-1.0], [1.0]])
    for _ in range(25):
        delta = (kept + rejected) / 2
        slope = (2 * n - b + c) * delta - b - c
        loss = (np.sqrt(np.maximum(0.0, slope**2 + 8 * n * c * delta * (1 - delta))) - slope) / (4 * n)
        rejects = (b - c - n * delta) ** 2 > critical * n * (2 * loss + delta * (1 - delta))
        kept, rejected = np.where(rejects, kept, delta), np.where(rejects, delta, rejected)
    low = np.minimum(rejected[0], change - unseen * (1 + change))
    return change, low, np.maximum(rejected[1], change + unseen * (1 - change))
