"""Two-arm experiments with a known truth, analysed by the real intervals.

>>> rng, world = np.random.default_rng(0), World(ratio=0.8)
>>> power = np.mean([analyse(draw(world, 40, 3, rng), rng).cost == "cheaper" for _ in range(1000)])
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tarebench.stats import verdict
from tarebench.stats.interval import MIN_TASKS, Floats, Interval
from tarebench.stats.rates import solve_rate_change
from tarebench.stats.ratio import block_totals, randomisation
from tarebench.stats.spending import levels


@dataclass(frozen=True)
class World:
    """A population of tasks, and what the arm truly does to it."""

    ratio: float = 1.0
    """Of cost per solved task, the arm's to the control's."""
    change: float = 0.0
    """In solve rate."""
    solve_rate: float = 0.8
    """The control's."""
    task_share: float = 1 / 6
    """The correlation of two grades of one task. The defaults draw a task's chance from Beta(4, 1)."""
    concentration: float = 0.0
    """0 spreads `change` over all tasks. At 1, a few tasks bear all of it, in every repeat."""
    task_sd: float = 1.0
    """Of log cost: between tasks, then of a task's response to an arm, then between runs."""
    interaction_sd: float = 0.2
    run_sd: float = 0.47
    failure_cost: float = 1.0
    """What a failed trial costs, relative to a solved one."""

    def __post_init__(self) -> None:
        if not (0 < self.solve_rate <= 1 and 0 < self.solve_rate + self.change <= 1):
            raise ValueError("both arms' solve rates must be above 0 and at most 1")
        if not (0 < self.task_share < 1 and 0 <= self.concentration <= 1):
            raise ValueError("task_share and concentration must lie between 0 and 1")
        if min(self.ratio, self.failure_cost) <= 0 or min(self.task_sd, self.interaction_sd, self.run_sd) < 0:
            raise ValueError("ratio and failure_cost must be above 0, and no sd below it")


class Trials(NamedTuple):
    """One entry per block, in running order. `cost` and `solved` have two columns: arm, control."""

    task: np.ndarray[tuple[int, ...], np.dtype[np.intp]]
    cost: Floats
    solved: Floats

    def first(self, blocks: int) -> "Trials":
        return Trials(self.task[:blocks], self.cost[:blocks], self.solved[:blocks])

    def by_task(self, values: Floats) -> Floats:
        return np.bincount(self.task, values).astype(float)

    def discordance(self) -> tuple[Floats, Floats, Floats]:
        """The input of `solve_rate_change`."""
        arm, control = self.solved.T
        gains, losses = self.by_task(arm * (1 - control)), self.by_task(control * (1 - arm))
        return gains, losses, self.by_task(np.ones(len(arm)))

    def totals(self, on_these_tasks: bool = False) -> Floats:
        """The input of `stats.ratio`."""
        parts = [x[:, side] for side in (0, 1) for x in (self.cost, self.solved)]
        if on_these_tasks:
            return block_totals(np.column_stack(parts))
        return np.column_stack([self.by_task(part) for part in parts])


class SimulatedVerdict(NamedTuple):
    """The result of analysing one simulated experiment."""

    blocks: int
    ratio: Interval
    change: Interval
    cost: verdict.Cost
    quality: verdict.Quality

    @property
    def saves(self) -> bool:
        return self.cost == "cheaper" and self.quality == "non_inferior"


def draw(
    world: World, tasks: int, repeats: int, rng: np.random.Generator, suite: int | None = None
) -> Trials:
    """One experiment. A trial of the control costs 1 on average.

    The world's ratio is true of its population of tasks. With `suite`, it is true of the very tasks
    that are drawn, in each run of that many, though the arm's effect still differs among them.
    """
    rate, size = world.solve_rate, 1 / world.task_share - 1
    chance = rng.beta(rate * size, (1 - rate) * size, tasks) if rate < 1 else np.ones(tasks)
    # The change moves a share of the solves to failures, or of the failures to solves.
    moved = world.change / (1 - rate) if world.change > 0 else -world.change / rate
    touched = moved**world.concentration
    share = (rng.random(tasks) < touched) * (moved / touched if moved else 0.0)
    chances = np.column_stack([chance + share * ((world.change > 0) - chance), chance])
    solved = rng.random((repeats, tasks, 2)) < chances

    def noise(sd: float, *shape: int) -> Floats:
        return rng.lognormal(-(sd**2) / 2, sd, shape)

    usual = noise(world.task_sd, tasks, 1) * noise(world.interaction_sd, tasks, 2)
    cost = usual * noise(world.run_sd, repeats, tasks, 2) * np.where(solved, 1, world.failure_cost)
    rates = np.array([rate + world.change, rate])
    scale = np.array([world.ratio * rates[0] / rate, 1]) / (rates + (1 - rates) * world.failure_cost)
    cost *= scale
    if suite:
        expected = usual * scale * (chances + (1 - chances) * world.failure_cost)
        spent, solves = (x.reshape(-1, suite, 2).sum(axis=1) for x in (expected, chances))
        arm, control = (spent / np.maximum(solves, 1e-9)).T
        cost[..., 0] *= np.repeat(world.ratio * control / arm, suite)
    return Trials(
        np.tile(np.arange(tasks), repeats), cost.reshape(-1, 2), solved.reshape(-1, 2).astype(float)
    )


def analyse(
    trials: Trials,
    rng: np.random.Generator,
    alpha: float = 0.05,
    margin: float = 0.05,
    draws: int = 999,
    fixed_tasks: bool = False,
    on_these_tasks: bool = False,
) -> SimulatedVerdict:
    """The primary intervals at the level `alpha`, which is one contrast's share of the budget."""
    gains, losses, pairs = trials.discordance()
    change = solve_rate_change(gains, losses, pairs, alpha, fixed_tasks=fixed_tasks or on_these_tasks)
    # Enough blocks could bound the cost on fewer tasks, but a real analysis gives no verdict on those.
    totals = trials.totals(on_these_tasks and len(pairs) >= MIN_TASKS)
    ratio = randomisation(totals, rng, alpha, max(draws, math.ceil(10 / alpha)))
    quality = verdict.quality(change.low, change.high, margin, len(pairs))
    return SimulatedVerdict(len(trials.task), ratio, change, verdict.cost(ratio.low, ratio.high), quality)


def analyse_with_looks(
    trials: Trials,
    rng: np.random.Generator,
    looks: Sequence[float],
    alpha: float = 0.05,
    margin: float = 0.05,
    spending: float = 2.0,
    futility: float | None = None,
    fixed_tasks: bool = False,
    on_these_tasks: bool = False,
) -> SimulatedVerdict:
    """The result at the first look that is clear or hopeless, or else at the end."""
    shares = [*looks, 1.0]
    for share, level in zip(shares, levels(alpha, shares, spending), strict=True):
        seen = trials.first(max(1, round(share * len(trials.task))))
        result = analyse(seen, rng, level, margin, fixed_tasks=fixed_tasks, on_these_tasks=on_these_tasks)
        futile = futility is not None and futility <= result.ratio.value < math.inf
        if result.saves or result.cost == "dearer" or result.quality == "inferior" or futile:
            break
    return result
