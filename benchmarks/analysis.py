"""How fast the analysis is, and how often its verdicts are false. Every figure is from simulated rows.

python benchmarks/analysis.py speed
python benchmarks/analysis.py cost|quality [EXPERIMENTS_PER_CELL]
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from tarebench.analysis import analyze
from tarebench.stats.rates import solve_rate_change
from tarebench.stats.simulate import World, draw, judge, judge_with_looks

Size = tuple[int, int]
Wrong = Callable[[int, int, np.random.Generator], bool]


def speed(tasks: int, arms: int, repeats: int) -> None:
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [range(tasks), range(arms), range(repeats)], names=["task", "arm", "repeat"]
    ).to_frame(index=False)
    rows = rows.assign(
        solved=rng.random(len(rows)) < 0.7, cost_usd=rng.lognormal(size=len(rows)), category=rows.task % 4
    )
    start = time.perf_counter()
    analyze(rows, control="0")
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{tasks:,} tasks × {arms} arms × {repeats} = {len(rows):,} rows: {seconds:.1f} s, {peak:.0f} MB")


def false_cost(world: World, tasks: int, repeats: int, rng: np.random.Generator) -> bool:
    return judge(draw(world, tasks, repeats, rng), rng, draws=399).cost != "inconclusive"


def false_cost_with_looks(tasks: int, repeats: int, rng: np.random.Generator) -> bool:
    return judge_with_looks(draw(World(), tasks, repeats, rng), rng, [0.5, 0.75]).cost != "inconclusive"


def false_saving(world: World, tasks: int, repeats: int, rng: np.random.Generator) -> bool:
    return judge(draw(world, tasks, repeats, rng), rng, draws=399).saves


def false_quality(world: World, tasks: int, repeats: int, rng: np.random.Generator) -> bool:
    trials = draw(replace(world, change=-0.05), tasks, repeats, rng)
    return solve_rate_change(*trials.discordance()).low > -0.05


def false_quality_on_the_suite(tasks: int, repeats: int, rng: np.random.Generator) -> bool:
    """The suite is fixed, and its own loss is the margin, packed into as few tasks as will hold it."""
    loss = np.clip(0.05 * tasks - 0.98 * np.arange(tasks), 0, 0.98)
    arm, control = rng.random((repeats, tasks)) < 0.98 - loss, rng.random((repeats, tasks)) < 0.98
    gains, losses = (arm > control).sum(axis=0), (arm < control).sum(axis=0)
    return solve_rate_change(gains, losses, np.full(tasks, repeats), fixed_tasks=True).low > -0.05


QUIET = World(solve_rate=0.95, change=-0.15, task_sd=0.5, interaction_sd=0.05, run_sd=0.1)
COST: dict[str, Wrong] = {
    "No effect": partial(false_cost, World()),
    "Heavy tails": partial(false_cost, World(task_sd=2, interaction_sd=0.6, run_sd=1)),
    "15% solved": partial(false_cost, World(solve_rate=0.15)),
    "Looks at 0.5 and 0.75": false_cost_with_looks,
    "50% solved against 80%": partial(false_cost, World(change=-0.3)),
    "80% against 95%, steady costs": partial(false_cost, QUIET),
    "The same, read as `saves`": partial(false_saving, QUIET),
}
QUALITY: dict[str, Wrong] = {
    "80% solved": partial(false_quality, World()),
    "30% solved": partial(false_quality, World(solve_rate=0.3, task_share=0.5)),
    "98% solved": partial(false_quality, World(solve_rate=0.98, task_share=0.5)),
    "80%, loss on a quarter of tasks": partial(false_quality, World(task_share=0.6, concentration=0.5)),
    "80%, whole tasks lost": partial(false_quality, World(task_share=0.6, concentration=1)),
    "98%, whole tasks lost": partial(false_quality, World(solve_rate=0.98, task_share=0.5, concentration=1)),
    "The same in a fixed suite, with `fixed_tasks`": false_quality_on_the_suite,
}


def table(cases: dict[str, Wrong], sizes: list[Size], experiments: int) -> None:
    print("| Tasks × repeats |", " | ".join(f"{tasks} × {repeats}" for tasks, repeats in sizes), "|")
    print("|---|" + "--:|" * len(sizes))
    for name, wrong in cases.items():
        rng = np.random.default_rng(0)
        rates = [np.mean([wrong(*size, rng) for _ in range(experiments)]) for size in sizes]
        print(f"| {name} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "cost", "quality"], nargs="?", default="speed")
    parser.add_argument("experiments", type=int, nargs="?")
    args = parser.parse_args()
    if args.what == "cost":
        table(COST, [(6, 1), (10, 3), (20, 1), (40, 3), (300, 1)], args.experiments or 2000)
    elif args.what == "quality":
        sizes = [(24, 1), (24, 3), (24, 6), (40, 3), (100, 1), (300, 1), (300, 3)]
        table(QUALITY, sizes, args.experiments or 10_000)
    else:
        # A process each, so that each peak is its own.
        for size in [(300, 5, 1), (50_000, 2, 1), (2000, 5, 10)]:
            process = multiprocessing.Process(target=speed, args=size)
            process.start()
            process.join()


if __name__ == "__main__":
    main()
