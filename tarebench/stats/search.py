"""The search for the size, margin and scope that give `saves` a wanted chance, within a number of blocks.

>>> best(World(ratio=0.75), Layout(tasks=30), 0.8, blocks=200).layout.repeats
"""

import math
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tarebench.stats.interval import MIN_TASKS
from tarebench.stats.power import MAX_REPEATS, Forecast, Layout
from tarebench.stats.simulate import World

USUAL_MARGIN = 0.10
"""Up to here the margin is widened first. Beyond it, the claim is narrowed to these tasks first."""
WIDEST_MARGIN = 0.20
"""An arm that may lose more than this has not been shown to solve about as much."""


class Found(NamedTuple):
    layout: Layout
    chance: float
    """Of `saves`: exactly what a `Forecast` of the layout gives."""


def best(world: World, layout: Layout, power: float, blocks: int | None = None) -> Found | None:
    """The design that gives up least. `layout` has all the tasks at hand, and the margin that is wanted.

    With no bound on the `blocks`, it is the smallest whose margin is no wider than usual.
    """
    usual = max(layout.margin, USUAL_MARGIN)
    start = replace(layout, margin=usual) if blocks is None else layout
    wide = smallest(world, start, power, blocks)
    if layout.on_these_tasks or (wide and wide.layout.margin <= usual):
        return wide
    narrow = smallest(world, replace(start, on_these_tasks=True), power, blocks)
    return min(filter(None, (wide, narrow)), key=lambda found: found.layout.margin, default=None)


def smallest(world: World, layout: Layout, power: float, blocks: int | None = None) -> Found | None:
    """In the layout's scope: the narrowest margin from its own up, and the fewest blocks that show it."""
    sizes = _sizes(layout.tasks, blocks)
    if not sizes:
        return None
    wider = range(math.floor(layout.margin * 100 + 1e-9) + 1, round(WIDEST_MARGIN * 100) + 1)
    margins = [layout.margin, *(points / 100 for points in wider)]

    def chance(size: tuple[int, int], margin: float, effort: int = 3) -> float:
        # A forecast takes its margin afterwards, so one serves them all.
        sized = replace(layout, tasks=size[0], repeats=size[1], margin=WIDEST_MARGIN)
        return _forecast(world, sized, effort).chances(margin=margin).saves

    margin = next((each for each in margins if chance(sizes[-1], each) >= power), None)
    if margin is None:
        return None
    # A coarse forecast finds the place, and the full one, which a plan reports, has the last word.
    first = bisect_left(sizes, power, hi=len(sizes) - 1, key=lambda size: chance(size, margin, 1))
    size = next(size for size in sizes[first:] if chance(size, margin) >= power)
    return Found(replace(layout, tasks=size[0], repeats=size[1], margin=margin), chance(size, margin))


_forecast = lru_cache(maxsize=4)(Forecast)


def _sizes(tasks: int, blocks: int | None) -> list[tuple[int, int]]:
    """Tasks and repeats, smallest first. A new task tells more than a repeat, so all are used before any."""
    blocks = tasks * MAX_REPEATS if blocks is None else min(blocks, tasks * MAX_REPEATS)
    most = min(tasks, blocks)
    if most < MIN_TASKS:
        return []
    steps = math.ceil(math.log(most / MIN_TASKS) / math.log(1.05)) + 1
    once = sorted({round(size) for size in np.geomspace(MIN_TASKS, most, steps).tolist()})
    return [(size, 1) for size in once] + [(tasks, n) for n in range(2, blocks // tasks + 1)]
