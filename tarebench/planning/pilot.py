"""What a pilot's rows say about costs and noise. Its effect is never used: a pilot is too small for that."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tarebench.analysis.table import column, pair, tidy
from tarebench.core.errors import InputError
from tarebench.report.limits import LIMIT_ENDINGS
from tarebench.stats.interval import Floats


@dataclass(frozen=True)
class Pilot:
    tasks: int
    trial_usd: dict[str, float]
    """The mean of each arm whose costs are known."""
    noise: dict[str, float]
    """Those settings of `stats.simulate.World` that the rows can show."""
    cut_short: float = 0.0
    """The share of its graded trials that a limit ended."""


def measure(rows: pd.DataFrame) -> Pilot:
    """One arm with one repeat gives its cost, its solve rate and little else; more give the noise."""
    table = tidy(rows)
    blocks, _ = pair(table, sorted(table.arm.unique()))
    if table.empty or blocks.first.empty:
        raise InputError("No task of the pilot has a grade in every arm, so there is nothing to plan from.")
    task, names = pd.factorize(blocks.first.task)
    solved, cost = (
        np.column_stack([column(arm, name) for arm in blocks.arms.values()])
        for name in ("solved", "cost_usd")
    )
    means = table[table.solved.notna()].groupby("arm").cost_usd.mean()
    means = means[means > 0]
    cost = cost[:, [arm in means for arm in blocks.arms]]
    priced = (cost > 0).all(axis=1)
    return Pilot(
        tasks=len(names),
        trial_usd={str(arm): float(mean) for arm, mean in means.items()},
        noise=_grades(solved, task) | _costs(cost[priced], pd.factorize(task[priced])[0]),
        cut_short=float(table.ending[table.solved.notna()].isin(list(LIMIT_ENDINGS)).mean()),
    )


def _grades(solved: Floats, task: np.ndarray) -> dict[str, float]:
    """Half a count is added to each side, so that a pilot without failures does not promise none."""
    rate = (solved.sum() + 0.5) / (solved.size + 1)
    solves, trials = np.bincount(task, solved.sum(axis=1)), np.bincount(task) * solved.shape[1]
    if not (compared := (trials - 1).sum()):
        return {"solve_rate": float(rate)}
    # How often two trials of one task disagree, whatever their arms.
    disagree = ((2 * solves * (trials - solves) / trials).sum() + 0.5) / (compared + 1)
    share = 1 - disagree / (2 * rate * (1 - rate))
    return {"solve_rate": float(rate), "task_share": float(np.clip(share, 0.01, 0.99))}


def _costs(cost: Floats, task: np.ndarray) -> dict[str, float]:
    """The variance of log cost, split between tasks, a task's response to an arm, and runs."""
    repeats = np.bincount(task)
    if len(repeats) < 3 or not cost.size:
        return {}
    arms, logs, per_cell = cost.shape[1], np.log(cost), float(np.mean(1 / repeats))
    cells = np.column_stack([np.bincount(task, arm) for arm in logs.T]) / repeats[:, None]
    found = {}
    if repeated := int((repeats - 1).sum()):
        found["run_sd"] = float(np.square(logs - cells[task]).sum()) / (repeated * arms)
    if arms == 1:
        found["task_sd"] = float(cells.var(ddof=1)) - found.get("run_sd", 0) * per_cell
    else:
        # A total is made of its dear tasks, so these are matched to moments of dollars and not of logs.
        dollars = np.column_stack([np.bincount(task, arm) for arm in cost.T]) / repeats[:, None]
        dollars /= dollars.mean(axis=0)
        spread = float(dollars.var(axis=1, ddof=1).mean())
        common = max(1.0, float(np.square(dollars).mean()) - spread)
        noise = math.log1p(spread / common * len(repeats) / (len(repeats) - 1))
        # Without repeats the two cannot be told apart, so repeats are credited with removing half.
        found["interaction_sd"] = noise - found.setdefault("run_sd", noise / 2) * per_cell
        found["task_sd"] = math.log(common) * len(repeats) / (len(repeats) - 1)
    return {name: min(3.0, math.sqrt(max(0.0, variance))) for name, variance in found.items()}
