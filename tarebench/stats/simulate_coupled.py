"""Experiments on a coupled arm with a known truth, drawn and tested many at a time.

>>> drawn = draw(CoupledWorld(factor=0.5), 0.25, 1000, 100, 1, np.random.default_rng(0))
>>> judge(drawn, 0.05, 0.05).cheaper.mean()
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tarebench.stats import forks
from tarebench.stats.interval import Floats
from tarebench.stats.power import Mask, rejects_equal, shares
from tarebench.stats.rates import solve_rate_changes


@dataclass(frozen=True)
class CoupledWorld:
    """A task that forks does so in every repeat, after a share of its cost that is uniform from 0 to 1."""

    factor: float = 1.0
    """On the arm's cost after a fork."""
    lost: float = 0.0
    """The share of its solves that the arm loses, on the tasks that fork."""
    solve_rate: float = 0.8
    task_sd: float = 1.0
    """These are as in `simulate.World`."""
    interaction_sd: float = 0.2
    run_sd: float = 0.47
    warming: float = 0.3
    """What it costs to warm the cache at a fork, as a share of the cost so far."""

    def __post_init__(self) -> None:
        if not (0 < self.solve_rate <= 1 and 0 <= self.lost <= 1 and self.factor > 0):
            raise ValueError("solve_rate and lost must lie between 0 and 1, and factor above 0")
        if min(self.task_sd, self.interaction_sd, self.run_sd, self.warming) < 0:
            raise ValueError("no sd, nor warming, may be below 0")

    def ratio(self, share: float) -> float:
        """The true ratio of cost per solved task, if `share` of the tasks fork."""
        return (1 - share * (1 - self.factor) / 2) / (1 - share * self.lost)


class Drawn(NamedTuple):
    """By experiment, task and repeat. `cost` and `solved` hold the arm's and then the control's."""

    cost: tuple[Floats, Floats]
    solved: tuple[Mask, Mask]
    forked: Mask
    spend: Floats
    truth: Floats
    """Each experiment's true ratio."""
    coupled: bool
    on_these_tasks: bool


class Judged(NamedTuple):
    """An entry for each experiment."""

    given: Mask
    """Whether it has a cost interval."""
    covered: Mask
    covered_unguarded: Mask
    """Whether the interval for arms that ran apart would have held the truth."""
    cheaper: Mask
    dearer: Mask
    non_inferior: Mask


def draw(
    world: CoupledWorld,
    share: float,
    experiments: int,
    tasks: int,
    repeats: int,
    rng: np.random.Generator,
    *,
    coupled: bool = True,
    on_these_tasks: bool = False,
) -> Drawn:
    """Each arm's trials are distributed alike whether or not they are `coupled`."""
    per_task, per_trial = (experiments, tasks, 1), (experiments, tasks, repeats)

    def noise(sd: float, shape: tuple[int, ...]) -> Floats:
        return np.exp(sd * rng.standard_normal(shape) - sd**2 / 2)

    rate, acts = world.solve_rate, rng.random(per_task) < share
    usual, before = noise(world.task_sd, per_task), rng.random(per_task)
    chance = rng.beta(5 * rate, 5 * (1 - rate), per_task) if rate < 1 else np.ones(per_task)
    after = (1 - before) * noise(world.interaction_sd, per_task)
    arm_after = np.where(acts, (1 - before) * noise(world.interaction_sd, per_task) * world.factor, after)
    arm_chance = chance * (1 - acts * world.lost)
    start, rest = (usual * part * noise(world.run_sd, per_trial) for part in (before, after))
    solved = rng.random(per_trial) < chance
    forked = np.broadcast_to(acts | (not coupled), per_trial)
    arm_start = start if coupled else usual * before * noise(world.run_sd, per_trial)
    arm_rest = np.where(forked, usual * arm_after * noise(world.run_sd, per_trial), rest)
    arm_solved = np.where(forked, rng.random(per_trial) < arm_chance, solved)
    spend = start + rest + forked * (arm_rest + (world.warming * start if coupled else arm_start))
    truth = np.full(experiments, world.ratio(share))
    if on_these_tasks:
        truth = _total(usual * (before + arm_after)) / _total(usual * (before + after))
        truth *= _total(chance) / _total(arm_chance)
    costs = arm_start + arm_rest, start + rest
    return Drawn(costs, (arm_solved, solved), forked, _total(spend), truth, coupled, on_these_tasks)


def judge(drawn: Drawn, alpha: float, margin: float) -> Judged:
    """An interval holds a ratio just when its test keeps it, so only 1 and the truth are tested."""
    experiments, tasks, repeats = drawn.forked.shape

    def rows(values: Floats | Mask) -> Floats:
        return np.asarray(
            values.reshape(experiments, -1) if drawn.on_these_tasks else values.sum(axis=2), float
        )

    (arm, control), solves = map(rows, drawn.cost), shares(*map(rows, drawn.solved))

    def rejects(log_ratio: Floats) -> Mask:
        return rejects_equal(shares(arm / np.exp(log_ratio)[:, None], control), solves, alpha)[1]

    count, truth = (rows(drawn.forked) > 0).sum(axis=1).astype(float), np.log(drawn.truth)
    given = (count >= forks.MIN_FORKS) | (not drawn.coupled)
    estimate, differs = rejects_equal(shares(arm, control), solves, alpha)
    beyond = ((truth < estimate) == (estimate < 0)) & drawn.coupled
    nearer = np.where(beyond, estimate + (truth - estimate) / forks.stretch(count), truth)
    ours, theirs = drawn.solved
    gains, losses = (
        (one & ~other).sum(axis=2).astype(float) for one, other in ((ours, theirs), (theirs, ours))
    )
    pairs = np.full(tasks, float(repeats))
    low = solve_rate_changes(gains, losses, pairs, alpha, fixed_tasks=drawn.on_these_tasks)[1]
    cheaper, dearer = (given & differs & side for side in (estimate < 0, estimate > 0))
    return Judged(given, given & ~rejects(nearer), ~rejects(truth), cheaper, dearer, low > -margin)


def _total(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=(1, 2)))
