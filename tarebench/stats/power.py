"""What a design can show, predicted fast enough to search over designs.

Experiments are drawn as in `simulate`, all at once. Each gets the real interval for its solve rate. Its
cost is only tested at a ratio of 1, and a large design is drawn with fewer tasks. The calibration study
compares these predictions with experiments analysed in full.

>>> Forecast(World(ratio=0.8), Layout(tasks=40, repeats=3)).chances().saves
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarebench.stats.interval import MIN_TASKS, Floats, edge
from tarebench.stats.rates import solve_rate_change, solve_rate_changes
from tarebench.stats.simulate import World, draw
from tarebench.stats.spending import levels

MAX_REPEATS = 20
"""More are predicted as this many."""
MAX_TASKS = 10_000
"""Where the search for the tasks needed gives up."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Layout:
    """One contrast's sample, and the rules that it is analysed by."""

    tasks: int
    repeats: int = 1
    alpha: float = 0.05
    """This contrast's share."""
    margin: float = 0.05
    looks: tuple[float, ...] = ()
    spending: float = 2.0
    futility: float | None = None
    fixed_tasks: bool = False
    floor: float = -1.0
    """An estimated change in solve rate below this voids a saving."""
    on_these_tasks: bool = False
    """Cost and quality are claimed for these tasks alone, and the world's ratio is true of them."""

    @property
    def narrows_quality(self) -> bool:
        return self.fixed_tasks or self.on_these_tasks

    def can_reject(self, blocks: int, level: float) -> bool:
        """Whether the most lopsided costs possible would be significant after `blocks` blocks."""
        tasks = min(self.tasks, blocks)
        return tasks >= MIN_TASKS and 2.0 ** (1 - (blocks if self.on_these_tasks else tasks)) <= level

    def stages(self) -> list[tuple[int, float]]:
        """The blocks run by each look, and its level. The last is the end."""
        blocks = self.tasks * self.repeats
        counts = sorted({round(share * blocks) for share in (*self.looks, 1)} - {0})
        return list(zip(counts, levels(self.alpha, [n / blocks for n in counts], self.spending), strict=True))

    def bounds_cost(self) -> bool:
        """Whether some look can reject a ratio of 1."""
        return any(self.can_reject(blocks, level) for blocks, level in self.stages())

    def least_margin(self) -> float | None:
        """What the interval reaches when the arms solve exactly the same trials."""
        ends = []
        for blocks, level in self.stages():
            pairs = _pairs(self.tasks, blocks)
            if len(pairs) >= MIN_TASKS:
                none = 0 * pairs
                ends.append(
                    -solve_rate_change(none, none, pairs, level, fixed_tasks=self.narrows_quality).low
                )
        return min(ends, default=None)


class Chances(NamedTuple):
    """The chance of each verdict, at the look where the run stops."""

    cheaper: float
    non_inferior: float
    saves: float
    share_run: float
    """The mean share of the blocks that run."""


class Forecast:
    """One set of simulated experiments, which can be analysed at any true ratio and any margin."""

    def __init__(self, world: World, layout: Layout, effort: int = 3) -> None:
        """`effort` of 1 draws 400 to 1,000 experiments, the fewer the larger they are."""
        self._world, self._layout = world, replace(layout, repeats=min(layout.repeats, MAX_REPEATS))
        repeats = self._layout.repeats
        # A large design is drawn with fewer tasks, and its noise is shrunk to match.
        tasks = min(layout.tasks, max(40, 300 // repeats))
        experiments = effort * min(1000, max(400, 150_000 // (tasks * repeats)))
        suite = tasks if layout.on_these_tasks else None
        trials = draw(replace(world, ratio=1), experiments * tasks, repeats, np.random.default_rng(0), suite)
        cost, solved = (x.reshape(repeats, experiments, tasks, 2) for x in (trials.cost, trials.solved))
        self._looks = [
            _Look(cost, solved, blocks, level, layout, world.change)
            for blocks, level in self._layout.stages()
        ]

    def chances(self, ratio: float | None = None, margin: float | None = None) -> Chances:
        layout = self._layout
        found: Floats | None = None
        for look in reversed(self._looks):
            cheaper, dearer, estimate = look.cost(ratio or self._world.ratio)
            non_inferior, inferior = look.quality(margin or layout.margin)
            saves = cheaper & non_inferior & (look.change >= layout.floor - 1e-12)
            share = np.full(len(saves), look.blocks / self._looks[-1].blocks)
            here = np.array([cheaper, non_inferior, saves, share])
            futile = estimate >= math.log(layout.futility or math.inf)
            found = here if found is None else np.where(saves | dearer | inferior | futile, here, found)
        assert found is not None
        return Chances(*found.mean(axis=1).tolist())

    def smallest_saving(self, power: float) -> float | None:
        """The true saving that reads `cheaper` with the chance `power`, if any up to 95% does."""

        def shown(saving: float) -> bool:
            return self.chances(ratio=1 - saving).cheaper >= power

        return edge(shown, 0, 0.95, 0.005) if shown(0.95) else None

    def smallest_margin(self, power: float) -> float | None:
        """The margin that reads `non_inferior` with the chance `power`, if any up to 95 points does."""

        def shown(margin: float) -> bool:
            return self.chances(margin=margin).non_inferior >= power

        return edge(shown, 0, 0.95, 0.0005) if shown(0.95) else None


def needed(
    world: World, layout: Layout, power: float, vary: Literal["tasks", "repeats"], enough: bool
) -> int | None:
    """The tasks, to about 5%, or the repeats at which `saves` has the chance `power`.

    `enough` says whether the layout has that chance as it is. The search takes that as given, so that its
    coarser forecasts cannot contradict a finer one.
    """
    sizes = np.geomspace(MIN_TASKS, MAX_TASKS, 255) if vary == "tasks" else np.arange(1, MAX_REPEATS + 1)
    now: int = getattr(layout, vary)
    tried = sorted(
        {round(size) for size in sizes.tolist() if (round(size) < now if enough else round(size) > now)}
    )

    def chance(size: int) -> float:
        other = replace(layout, tasks=size) if vary == "tasks" else replace(layout, repeats=size)
        return Forecast(world, other, 1).chances().saves

    index = bisect_left(tried, power, key=chance)
    return tried[index] if index < len(tried) else now if enough else None


def _pairs(tasks: int, blocks: int) -> Floats:
    """The repeats of each task that has run, since one repeat ends before the next begins."""
    return np.asarray(blocks // tasks + (np.arange(min(tasks, blocks)) < blocks % tasks), dtype=float)


class _Look:
    """Every experiment after `blocks` blocks. `cost` and `solved` are by repeat, experiment, task and arm."""

    def __init__(self, cost: Floats, solved: Floats, blocks: int, level: float, layout: Layout, truth: float):
        repeats, _, drawn, _ = cost.shape
        pairs = _pairs(drawn, max(min(blocks, 20), round(blocks * drawn / layout.tasks)))
        ran = (np.arange(repeats)[:, None] < pairs).astype(float)

        def by_task(values: Floats | Mask) -> Floats:
            return np.asarray(np.einsum("ret,rt->et", values[:, :, : len(pairs)], ran))

        def by_block(values: Floats) -> Floats:
            return np.asarray(values[:, :, : len(pairs)].swapaxes(0, 1)[:, ran > 0])

        swapped = by_block if layout.on_these_tasks else by_task
        self._can_reject = layout.can_reject(blocks, level)
        self.blocks, self._tasks, self._level = blocks, min(layout.tasks, blocks), level
        self._shrink = math.sqrt(pairs.sum() / blocks)
        self._costs = swapped(cost[..., 0]), swapped(cost[..., 1])
        self._solves = shares(swapped(solved[..., 0]), swapped(solved[..., 1]))
        self._tested: dict[float, tuple[Mask, Mask, Floats]] = {}

        gains, losses = by_task(solved[..., 0] > solved[..., 1]), by_task(solved[..., 0] < solved[..., 1])
        self.change = truth + ((gains - losses).sum(axis=1) / pairs.sum() - truth) * self._shrink
        # Copies of the drawn tasks give the interval the width that it has at full size.
        copies = np.arange(self._tasks) % len(pairs)
        value, low, high = solve_rate_changes(
            gains[:, copies], losses[:, copies], pairs[copies], level, fixed_tasks=layout.narrows_quality
        )
        self._low, self._high = self.change + (low - value), self.change + (high - value)

    def quality(self, margin: float) -> tuple[Mask, Mask]:
        """Non-inferior, and inferior."""
        enough = self._tasks >= MIN_TASKS
        return (self._low > -margin) & enough, (self._high < -margin) & enough

    def cost(self, ratio: float) -> tuple[Mask, Mask, Floats]:
        """Cheaper, dearer and the log of the estimate, if the true ratio is `ratio`."""
        if ratio not in self._tested:
            # Fewer tasks see a larger effect as well as all of them see the true one.
            scale = math.exp(min(3, max(-3, math.log(ratio) / self._shrink)))
            costs = shares(self._costs[0] * scale, self._costs[1])
            estimate, rejected = rejects_equal(costs, self._solves, self._level)
            rejected &= self._can_reject
            self._tested[ratio] = (
                rejected & (estimate < 0),
                rejected & (estimate > 0),
                estimate * self._shrink,
            )
        return self._tested[ratio]


def shares(arm: Floats, control: Floats) -> tuple[Floats, Floats]:
    """Each task's difference and sum, as shares of both arms' total. Single precision is twice as fast."""
    both = arm + control
    total = np.maximum(both.sum(axis=1, keepdims=True), 1e-100)
    return ((arm - control) / total).astype(np.float32), (both / total).astype(np.float32)


def rejects_equal(
    costs: tuple[Floats, Floats], solves: tuple[Floats, Floats], level: float
) -> tuple[Floats, Mask]:
    """Each experiment's log ratio, and whether the test of `stats.ratio` rejects a ratio of 1."""
    experiments, tasks = costs[0].shape
    draws = min(1000, max(400, round(10 / level)))
    if 2 ** (tasks - 1) <= draws:
        flips = (np.arange(2 ** (tasks - 1)) >> np.arange(tasks)[:, None]) & 1
    else:
        flips = np.random.default_rng(0).integers(2, size=(tasks, draws)) * (np.arange(draws) > 0)
    signs = (1 - 2 * flips).astype(np.float32)
    # A few experiments at a time stay in the processor's cache.
    parts = [
        _swapped(*(part[start : start + 100] for part in (*costs, *solves)), signs=signs)
        for start in range(0, experiments, 100)
    ]
    estimate, as_extreme = np.concatenate(parts, axis=1)
    return estimate, as_extreme <= max(1, level * signs.shape[1])


def _swapped(*parts: Floats, signs: NDArray[np.float32]) -> Floats:
    """The log ratios, and how many swaps are as extreme as the first, which swaps nothing.

    A swap only flips the sign of a task's differences in cost `c` and solves `s`, and leaves the sums `w`
    and `u`. So the statistic of every swap of every experiment comes from six matrix products.
    """
    c, w, s, u = parts

    def fixed(one: Floats, other: Floats) -> Floats:
        return np.asarray((one * other).sum(axis=1, keepdims=True))

    x, y = np.clip(c @ signs, -0.999, 0.999), np.clip(s @ signs, -0.999, 0.999)
    a, b = 1 / (1 - x * x), 1 / (1 - y * y)
    variance = (
        a * a * (fixed(c, c) + x * (x * fixed(w, w) - 2 * (c * w) @ signs))
        + b * b * (fixed(s, s) + y * (y * fixed(u, u) - 2 * (s * u) @ signs))
        - 2 * a * b * (fixed(c, s) + x * (y * fixed(w, u) - (s * w) @ signs) - y * ((c * u) @ signs))
    )
    log_ratio = np.log((1 + x) * (1 - y) / ((1 - x) * (1 + y)))
    statistic = log_ratio * log_ratio / np.maximum(variance, 1e-9)
    return np.array([log_ratio[:, 0], (statistic >= statistic[:, :1] * (1 - 1e-4)).sum(axis=1)])
