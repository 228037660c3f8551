"""Several sources as one table: arms one under another, and costs beside grades that were kept apart."""

from collections.abc import Sequence

import pandas as pd

from tarebench.core.endings import Ending, blames_arm
from tarebench.core.errors import InputError
from tarebench.core.text import count
from tarebench.importers.cells import Table, folded
from tarebench.importers.trials import FAULTS, has_costs, has_grades

Keys = tuple["pd.Series[str]", "pd.Series[str]"]
"""The arm and the task of each row of a source."""


def holds_only_costs(table: Table, keys: Keys, graded: Sequence[Keys]) -> bool:
    """Whether its grades are in another source. A status is its own grade unless another grades its rows."""
    if not graded or has_grades(table) or not has_costs(table):
        return False
    if "status" not in table and "solved" not in table:
        return True
    return any(not _pairs(keys).isdisjoint(_pairs(other)) for other in graded)


def _pairs(keys: Keys) -> set[tuple[str, str]]:
    return set(zip(*(names.map(folded) for names in keys), strict=True))


def with_costs(grades: pd.DataFrame, costs: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Joined on task and arm, and on the repeat where there are several. No row of either side is lost."""
    costs = costs.assign(**{key: _spelt_as(costs[key], grades[key]) for key in ("task", "arm")})
    if (stray := ~costs.arm.isin(grades.arm)).any():
        row = costs[stray].iloc[0]
        raise InputError(
            f"{row.place} has a cost and no grade, and no other file grades the arm {row.arm!r}. Name the "
            "grade with --column solved=COLUMN, or give the arm's two files one name, as in NAME=PATH."
        )
    keys = ["task", "arm"]
    if any(side.duplicated(keys).any() for side in (grades, costs)):
        if lacking := [side.place.iloc[0] for side in (grades, costs) if "repeat" not in side]:
            raise InputError(f"{lacking[0]} has no repeat, so grades and costs cannot be matched. Add one.")
        keys.append("repeat")
    left, right = grades.set_index(keys), costs.set_index(keys)
    if not left.index.isin(right.index).any():
        raise InputError(
            f"No grade ({left.place.iloc[0]}) has the {', '.join(keys)} of a cost ({right.place.iloc[0]}). "
            "Check that the files name them alike."
        )
    if ungraded := int((~right.index.isin(left.index)).sum()):
        notes.append(
            f"{count(ungraded, 'trial')} with a cost had no row among the grades, and left the comparison. "
            "If they failed, add those rows: leaving out failures flatters an arm."
        )
    left, right = left.align(right, axis=0)
    if (differ := (_costs(left) - _costs(right)).abs() > 1e-6).any():
        places = f"{left.place[differ].iloc[0]} and {right.place[differ].iloc[0]}"
        raise InputError(f"{places} give one trial two costs. Remove one of them.")
    rows = left.combine_first(right)
    graded, ran = left.ending.fillna(""), right.ending.fillna("")
    faulted = ran.isin([word for word in ran.unique() if word in FAULTS or blames_arm(word)])
    # The grader sees only an empty patch where the provider ended the run.
    told = (faulted & (rows.solved != 1)) | (graded.isin(["", Ending.FINISHED]) & ~faulted & (ran != ""))
    rows["ending"] = graded.mask(told, ran)
    rows["solved"] = rows.solved.mask(told & ran.isin(FAULTS))
    rows["category"] = rows.category.mask(rows.category == "", right.category)
    rows = rows.reset_index()
    # With one trial of each task, its number pairs nothing.
    return rows if "repeat" in keys else rows.drop(columns="repeat", errors="ignore")


def _costs(rows: pd.DataFrame) -> "pd.Series[float]":
    return rows.reindex(columns=["cost_usd"]).cost_usd


def _spelt_as(names: "pd.Series[str]", others: "pd.Series[str]") -> "pd.Series[str]":
    known = set(others)
    usual = {folded(name): name for name in others.unique()}
    return names.map(lambda name: name if name in known else usual.get(folded(name), name))


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(frames, ignore_index=True)
    keys = [key for key in ("task", "arm", "repeat") if key in rows]
    if "repeat" in rows:
        # A source with no repeats pairs with the others' first.
        rows["repeat"] = rows["repeat"].fillna(min(rows["repeat"].dropna(), key=lambda r: (len(r), r)))
    if (twice := rows.duplicated(keys)).any():
        second = rows[twice].iloc[0]
        first = rows[(rows[keys] == second[keys]).all(axis=1)].iloc[0]
        fix = "." if "repeat" in rows else ", or number the trials in a repeat column."
        raise InputError(
            f"The task {second.task!r} appears twice in the arm {second.arm!r} ({first.place}; "
            f"{second.place}). Remove the duplicate{fix}"
        )
    for key in ("task", "arm"):
        # Names that differ only in case are one name, unless they stand side by side as two.
        counts = rows[key].value_counts().sort_index().sort_values(kind="stable")
        usual = {folded(str(name)): name for name in counts.index}
        if len(usual) < len(counts):
            merged = rows.assign(**{key: [usual[folded(name)] for name in rows[key]]})
            rows = rows if merged.duplicated(keys).any() else merged
    return rows
