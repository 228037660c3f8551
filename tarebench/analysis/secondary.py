"""Secondary estimates that a design can ask for: routing policies, and whether two savings combine."""

from collections.abc import Iterator

import numpy as np

from tarebench.analysis.summary import Composed, TierPolicy, finite, ratio_estimate
from tarebench.analysis.table import Blocks, column, quotient
from tarebench.core.design import Composition, Design, Tiers
from tarebench.stats import forks
from tarebench.stats.interval import Floats, Interval
from tarebench.stats.ratio import product


def policies(blocks: Blocks, tiers: Tiers) -> Iterator[TierPolicy]:
    """Each takes, block by block, the trials that it would have paid for and the one that it would keep."""

    def table(name: str) -> Floats:
        return np.column_stack([column(blocks.arms[arm], name) for _, arm in tiers])

    cost, solved, unfinished, routed = map(table, ("cost_usd", "solved", "looked_unfinished", "routed_here"))
    place = np.arange(3)

    def policy(name: str, kept: np.typing.ArrayLike, *, escalates: bool = False) -> TierPolicy:
        last = np.broadcast_to(kept, len(cost))[:, None]
        spent = float(cost[place <= last if escalates else place == last].sum())
        solves = int(solved[place == last].sum())
        per_solved = finite(quotient(spent, solves))
        return TierPolicy(
            name=name, trials=len(cost), solved=solves, cost_usd=finite(spent), cost_per_solved_usd=per_solved
        )

    yield policy("always small", 0)
    yield policy("always frontier", 2)
    if not np.isnan(routed).any():
        yield policy("the router", routed.argmax(axis=1))
    if not np.isnan(unfinished).any():
        yield policy(
            "escalate on visible failure", ((unfinished == 0) | (place == 2)).argmax(axis=1), escalates=True
        )
    # The cheapest trial that solved the task, or else the cheapest: no real policy can know this.
    eligible = (solved == 1) | ~solved.any(axis=1, keepdims=True)
    yield policy("best per task, in hindsight", np.where(eligible, cost, np.inf).argmin(axis=1))


def composed(blocks: Blocks, design: Design, arms: Composition) -> Composed:
    names = (design.control, arms.first, arms.second, arms.both)
    totals = np.hstack(
        [
            blocks.arms[name].groupby("task")[["cost_usd", "solved"]].sum(skipna=False).to_numpy(float)
            for name in names
        ]
    )

    def ratio(*powers: int) -> Interval:
        """The product of the four arms' costs per solved task, each raised to its power."""
        return product(totals, np.outer(powers, [1.0, -1.0]).ravel(), design.alpha)

    forked = np.column_stack([column(blocks.arms[name], "forked") for name in names[1:]])
    tasks = None if np.isnan(forked).all() else blocks.first.task[(forked != 0).any(axis=1)].nunique()
    return Composed(
        first=finite(ratio(-1, 1, 0, 0).value),
        second=finite(ratio(-1, 0, 1, 0).value),
        predicted=finite(ratio(-2, 1, 1, 0).value),
        observed=finite(ratio(-1, 0, 0, 1).value),
        interaction=ratio_estimate(forks.ratio(ratio(1, -1, -1, 1), tasks), "jackknife over tasks"),
    )
