"""The analyses that a finding must also hold in: as billed, and with rewrites after a wait priced as reads.

They rest on bills, a frame with one row for each tidy row and these columns:

- `lost`: the provider or a tool left the trial without a grade.
- `void`: anything else left it without one, so its block is in no analysis.
- `cost_usd`, `cost_low_usd`, `cost_high_usd`: as in tidy rows, with the faults' dollars.
- `fault_usd`: those dollars. `estimated_usd` is the part that stands in for lost usage.
- `rewrites`, `rewrite_usd`: the calls that rewrote the cache after a wait, and what that cost beyond a read.
  `graded_rewrite_usd` is the part that the graded analysis counts.
- `excess_usd`: what worst cases add, beyond the price of the trial's dearest answered call.
  `restart_excess_usd` is the part in attempts before a graded one.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tarebench.analysis.summary import Billed, finite
from tarebench.analysis.table import Blocks, column, total
from tarebench.core.design import Pair
from tarebench.core.endings import blames_arm

COSTS = ["cost_usd", "cost_low_usd", "cost_high_usd"]
AMOUNTS = [
    "fault_usd",
    "estimated_usd",
    "rewrites",
    "rewrite_usd",
    "graded_rewrite_usd",
    "excess_usd",
    "restart_excess_usd",
]


def imported_bills(table: pd.DataFrame) -> pd.DataFrame:
    """Rows from elsewhere have one attempt each, so only a lost trial adds to the bill."""
    ungraded = table.solved.isna()
    lost = ungraded & table.ending.isin(list(filter(blames_arm, table.ending[ungraded].unique())))
    bills = table[COSTS].assign(lost=lost, void=ungraded & ~lost, **dict.fromkeys(AMOUNTS, 0.0))
    return bills.assign(fault_usd=table.cost_usd.fillna(table.cost_low_usd).fillna(0).where(lost, 0))


class Views(NamedTuple):
    """Two arms' blocks in each further analysis. None where it has the rows of an analysis before it."""

    as_billed: Blocks | None = None
    as_reads: Blocks | None = None
    as_billed_as_reads: Blocks | None = None

    def within(self, categories: tuple[str, ...], pair: Pair) -> "Views":
        return Views(*(view and view.within(categories, pair.arm, pair.control) for view in self))


class AsBilled:
    """Every block that was graded in all arms, or in which the provider or a tool lost a trial.

    With `stand_ins`, a trial that never ran beside a lost one is taken as solved, at its arm's mean cost.
    Without, a block that lacks a row is left out.
    """

    def __init__(self, table: pd.DataFrame, bills: pd.DataFrame, graded: Blocks, *, stand_ins: bool) -> None:
        self._graded, self._blocks = graded, None
        if not (bills.lost.any() or bills[AMOUNTS].to_numpy().any()):
            return
        rows = pd.concat([table[["task", "repeat", "arm", "category", "solved", "forked"]], bills], axis=1)
        rows["solved"] = rows.solved.mask(rows.lost, 0.0)
        blocks = rows.groupby(["task", "repeat"]).agg(
            known=("solved", "count"),
            lost=("lost", "any"),
            void=("void", "any"),
            category=("category", "max"),
        )
        blocks = blocks[((blocks.known == len(graded.arms)) | (blocks.lost & stand_ins)) & ~blocks.void]
        arms = {}
        for arm, own in graded.arms.items():
            found = rows[rows.arm == arm].set_index(["task", "repeat"]).reindex(blocks.index)
            found[AMOUNTS] = found[AMOUNTS].fillna(0)
            absent = found.solved.isna()
            found.loc[absent, "solved"] = 1.0
            for name in COSTS:
                found.loc[absent, name] = found.fault_usd[absent] + own.cost_usd.mean()
            found = found.assign(absent=absent, lost=found.lost.eq(True), category=blocks.category)
            arms[arm] = found.reset_index()
        # Worst cases guard against faults that fall on one arm. A lead of one trial is no sign of that.
        restarted = [(found.restart_excess_usd > 0).sum() for found in arms.values()]
        if max(restarted) - min(restarted) <= 1:
            for found in arms.values():
                for name in (*COSTS, "fault_usd", "estimated_usd", "excess_usd"):
                    found[name] = (found[name] - found.restart_excess_usd).clip(lower=0)
        self._blocks = Blocks(arms)

    def describe(self, arm: str) -> Billed:
        if self._blocks is None:
            rows = self._graded.arms[arm]
            return Billed(
                trials=len(rows), solved=int(total(rows, "solved")), cost_usd=finite(total(rows, "cost_usd"))
            )
        every = self._blocks.arms[arm]
        rows = every[~every.absent]
        return Billed(
            trials=len(rows),
            solved=int(total(rows, "solved")),
            cost_usd=finite(total(rows, "cost_usd")),
            faulted_trials=int((every.lost | (every.fault_usd > 0)).sum()),
            lost_trials=int(rows.lost.sum()),
            fault_usd=total(every, "fault_usd"),
            estimated_usd=total(every, "estimated_usd"),
            never_ran=int(every.absent.sum()),
            rewrites=int(total(every, "rewrites")),
            rewrite_usd=total(every, "rewrite_usd"),
        )

    def views(self, pair: Pair) -> Views:
        if self._blocks is None:
            return Views()
        names = pair.arm, pair.control
        arm, control = (self._blocks.arms[name] for name in names)
        # A stand-in is there only to face a lost trial.
        keep = arm.lost | control.lost | ~(arm.absent | control.absent)
        billed = {name: self._blocks.arms[name][keep] for name in names}
        graded = {name: self._graded.arms[name] for name in names}
        differs = any(
            len(billed[name]) != len(graded[name]) or billed[name].fault_usd.any() for name in names
        )
        if not any(rows.rewrite_usd.any() for rows in billed.values()):
            return Views(Blocks(billed) if differs else None)
        for name, rows in graded.items():
            graded[name] = rows.merge(billed[name][["task", "repeat", "graded_rewrite_usd"]])
        return Views(
            Blocks(billed) if differs else None,
            _less(graded, "graded_rewrite_usd"),
            _less(billed, "rewrite_usd") if differs else None,
        )


def _less(arms: dict[str, pd.DataFrame], amount: str) -> Blocks:
    return Blocks(
        {
            arm: rows.assign(
                **{name: np.maximum(column(rows, name) - column(rows, amount), 0) for name in COSTS}
            )
            for arm, rows in arms.items()
        }
    )
