"""Tidy rows: checked, then cut down to the blocks that every arm finished."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tarebench.analysis.summary import Dropped
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError, suggest
from tarebench.core.prices import TOKEN_CLASSES
from tarebench.stats.interval import Floats

TOKENS = {name: f"{name}_tokens" for name in TOKEN_CLASSES}
DOLLARS = {name: f"{name}_usd" for name in TOKEN_CLASSES}
SERVED, ACTIONS, SPAWNS, ROLES = "served:", "actions:", "spawns:", "role_usd:"
USES = "uses:"
FAULTS = [ending.value for ending in Ending if ending.is_fault]

_COUNTS = ("turns", "seconds", "latency_s", "rate_limit_errors", "reworked", "warm_start", "acted")
_OWN_TOTALS = ("cost_usd", "prompt_tokens", "cache_read_tokens", "output_tokens")
CLAIMS = {name: f"claimed_{name}" for name in (*_OWN_TOTALS, "tokens_saved", "denied_calls")}
_NUMBERS = (
    *CLAIMS.values(),
    "looked_unfinished",
    "routed_here",
    "forked",
    "cost_usd",
    "cost_low_usd",
    "cost_high_usd",
    *_COUNTS,
    *TOKENS.values(),
    *DOLLARS.values(),
)
_LARGEST = 1e15


def tidy(rows: pd.DataFrame) -> pd.DataFrame:
    """A copy with every known column: labels as text, figures as floats, NaN where one is unknown."""
    if not rows.columns.is_unique:
        raise InputError(f"The column {rows.columns[rows.columns.duplicated()][0]!r} appears twice.")
    rows = rows.rename(columns=str).reset_index(drop=True)
    for name in ("task", "arm", "solved"):
        if name not in rows:
            raise InputError(f"The rows have no column {name!r}. {suggest(name, rows.columns)}")
    labels = {name: _text(rows, name) for name in ("task", "arm", "repeat", "category", "ending")}
    if "repeat" not in rows:
        labels["repeat"] += "0"
    for name in ("task", "arm", "repeat"):
        if (empty := labels[name] == "").any():
            raise InputError(f"Row {int(empty.argmax()) + 1} has no {name}.")
    extra = [name for name in rows if str(name).startswith((SERVED, ACTIONS, USES, SPAWNS, ROLES))]
    table = pd.DataFrame(labels | {name: _figures(rows, str(name)) for name in ("solved", *_NUMBERS, *extra)})
    if (twice := table.duplicated(["task", "arm", "repeat"])).any():
        row = table[twice].iloc[0]
        fix = "Remove the duplicate" + ("." if "repeat" in rows else ", or number them in a repeat column.")
        raise InputError(f"The task {row.task!r} appears twice in the arm {row.arm!r}. {fix}")
    table.loc[table.ending.isin(FAULTS), "solved"] = np.nan
    table["category"] = table.category.groupby(table.category.str.casefold()).transform("min")
    # A category belongs to the task, even if only some of its rows state it.
    named = table[table.category != ""].drop_duplicates(["task", "category"])
    if (twice := named.task.duplicated()).any():
        raise InputError(f"The task {named.task[twice].iloc[0]!r} has more than one category.")
    table["category"] = named.set_index("task").category.reindex(table.task, fill_value="").to_numpy()
    return table


def _text(rows: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in rows:
        return pd.Series("", index=rows.index, dtype=str)
    return rows[name].astype(str).where(rows[name].notna(), "")


def _figures(rows: pd.DataFrame, name: str) -> Floats:
    if name not in rows:
        return np.full(len(rows), np.nan)
    values = pd.to_numeric(rows[name], errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    valid = np.isin(values, (0, 1)) if name == "solved" else (values >= 0) & (values < _LARGEST)
    if (bad := rows[name].notna().to_numpy() & ~valid).any():
        index = int(bad.argmax())
        problem = "negative" if values[index] < 0 else "too large" if values[index] > 0 else "not a number"
        problem = "not true, false or empty" if name == "solved" else problem
        task, value = str(rows.task[index]), str(rows[name][index])[:40]
        raise InputError(f"Row {index + 1} (task {task!r}): {name} is {value!r}, which is {problem}.")
    return values


@dataclass(frozen=True)
class Blocks:
    """Each arm's rows, in one order of task and repeat, so that equal positions are a block."""

    arms: dict[str, pd.DataFrame]

    @property
    def first(self) -> pd.DataFrame:
        return next(iter(self.arms.values()))

    def within(self, categories: tuple[str, ...], *arms: str) -> "Blocks":
        keep = self.first.category.str.casefold().isin([name.casefold() for name in categories]).to_numpy()
        return Blocks({arm: self.arms[arm][keep] if categories else self.arms[arm] for arm in arms})


def pair(table: pd.DataFrame, arms: list[str]) -> tuple[Blocks, list[Dropped]]:
    """The blocks with a grade in every arm, and why each other block left."""
    table = table.sort_values(["task", "repeat"])
    whole = table.groupby(["task", "repeat"]).solved.transform("count") == len(arms)
    kept, rest = table[whole], table[~whole]
    found: dict[tuple[str, str], dict[str, str]] = {}
    for task, repeat, arm, solved, ending in zip(
        rest.task, rest["repeat"], rest.arm, rest.solved, rest.ending, strict=True
    ):
        why = ending if ending and ending != Ending.FINISHED else "no grade"
        found.setdefault((task, repeat), {})[arm] = why if np.isnan(solved) else ""
    dropped = []
    for (task, repeat), reasons in found.items():
        arm = next((a for a, why in reasons.items() if why), "") or next(a for a in arms if a not in reasons)
        dropped.append(Dropped(task=task, repeat=repeat, reason=f"{arm}: {reasons.get(arm, 'no result')}"))
    groups = dict(iter(kept.groupby("arm")))
    return Blocks({arm: groups.get(arm, kept[:0]).reset_index(drop=True) for arm in arms}), dropped


def column(rows: pd.DataFrame, name: str) -> Floats:
    return rows[name].to_numpy(dtype=float)


def total(rows: pd.DataFrame, name: str) -> float:
    """NaN if any row's figure is unknown: a partial sum would pass for the whole."""
    return float(column(rows, name).sum())


def quotient(top: float, bottom: float) -> float:
    return top / bottom if bottom else np.nan
