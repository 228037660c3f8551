"""What holds for the rows of every reader, and the signs that a verdict on them would mislead."""

from collections.abc import Iterator

import pandas as pd

from tarebench.core.text import count
from tarebench.importers.logs import names_provider


def checked(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A failure that the provider caused is no grade, and a solve for nothing has no known cost."""
    provider = rows.ending.isin(list(filter(names_provider, rows.ending.unique())))
    rows["solved"] = rows.solved.mask(provider & (rows.solved == 0))
    notes += _only_solves(rows)
    if "cost_usd" in rows:
        paying = (rows.cost_usd > 0).groupby(rows.arm).transform("any")
        doubted = rows.cost_usd.isna().groupby(rows.arm).transform("any")
        # An arm that costs 0 all through is left for the analysis to warn of.
        free = (rows.cost_usd == 0) & (rows.solved == 1).where(paying, doubted)
        if free.any():
            rows["cost_usd"] = rows.cost_usd.mask(free)
            notes.append(
                f"A cost of 0 is no price, and was read as unknown in {count(int(free.sum()), 'trial')}."
            )
        notes += [*_free_failures(rows[paying]), *_heavy_tasks(rows)]
    return rows


def _only_solves(rows: pd.DataFrame) -> Iterator[str]:
    """A harness that writes a row only on success makes the worse arm look as good as the better."""
    tasks = rows.task.nunique()
    for arm, own in rows.groupby("arm"):
        if (lacking := tasks - own.task.nunique()) and not (own.solved == 0).any():
            yield (
                f"{arm} has no unsolved row, and no row at all for {count(lacking, 'task')}, which left "
                "every arm. If it failed them, add those rows: leaving out failures flatters an arm."
            )


def _free_failures(rows: pd.DataFrame) -> Iterator[str]:
    for arm, failed in rows[rows.solved == 0].groupby("arm"):
        if free := int((failed.cost_usd == 0).sum()):
            yield (
                f"In {arm}, {free:,} of {count(len(failed), 'failure')} cost nothing. If their cost was not "
                "recorded, leave it empty: free failures make an arm look cheaper per solved task."
            )


def _heavy_tasks(rows: pd.DataFrame) -> Iterator[str]:
    """Among the blocks that are compared. Of two tasks, one always costs more than the other."""
    block = [rows[key] for key in ("task", "repeat") if key in rows]
    compared = rows[rows.solved.groupby(block).transform("count") == rows.arm.nunique()]
    heavy: dict[object, list[str]] = {}
    for arm, own in compared.dropna(subset="cost_usd").groupby("arm"):
        spend = own.groupby("task").cost_usd.sum()
        if len(spend) > 2 and spend.max() > spend.sum() / 2:
            heavy.setdefault(spend.idxmax(), []).append(f"{spend.max() / spend.sum():.0%} in {arm}")
    for task, shares in heavy.items():
        yield (
            f"The task {str(task)[:80]!r} cost more than all the others together ({', '.join(shares[:5])}), "
            "so the cost ratio is mostly that task's. See whether the verdict holds without it."
        )
