"""The reader's data as the page takes it. Dollars are written out here, as they are in every report."""

from collections.abc import Sequence
from statistics import fmean

from tarebench.core.models import Json
from tarebench.core.text import dollars
from tarebench.viewer.models import RunIndex, TrialDetail, TrialLine

_CENT = (0.01,)
"""Steps of different arms stand side by side, so all are written as they would be beside a cent."""


def index_data(index: RunIndex, control: str) -> Json:
    """The list of tasks, with the control as the first arm. A task's `cells` sum up each arm's trials."""
    arms = sorted(index.arms, key=lambda arm: arm != control)
    data: Json = index.model_dump() | {"arms": arms}
    for task, line in zip(data["tasks"], index.tasks, strict=True):
        task["cells"] = [_cell([each for each in line.trials if each.arm == arm]) for arm in arms]
        task["trials"] = sorted(task["trials"], key=lambda trial: trial["arm"] != control)
        task["cost_known"] = not any(each.unknown_calls for each in line.trials)
    _write(data["tasks"], "dollars")
    _write([cell for task in data["tasks"] for cell in task["cells"] if cell], "dollars")
    return data


def trial_data(detail: TrialDetail) -> Json:
    data = detail.model_dump()
    for rows in ([data["trial"]], data["subagents"], data["attempts"]):
        _write(rows, "dollars")
    _write(data["steps"], "dollars", _CENT)
    _write(data["steps"], "cumulative_dollars")
    _write([step["cache_break"] for step in data["steps"] if step["cache_break"]], "extra_dollars")
    return data


def _cell(trials: list[TrialLine]) -> Json | None:
    if not trials:
        return None
    return {
        "solved": sum(bool(each.solved) for each in trials),
        "graded": sum(each.solved is not None for each in trials),
        "endings": sorted({each.ending for each in trials}),
        "dollars": fmean(each.dollars for each in trials),
        "cost_known": not any(each.unknown_calls for each in trials),
    }


def _write(rows: Sequence[Json], field: str, among: Sequence[float] = ()) -> None:
    """Add the field's text to each row. Without `among`, all rows get the same decimals."""
    sizes = [abs(row[field]) for row in rows if row[field]]
    among = among or (min(sizes, default=0), max(sizes, default=0))
    for row in rows:
        partly = field == "dollars" and (row.get("unknown_calls") or not row.get("cost_known", True))
        row[f"{field}_text"] = ("at least " if partly else "") + dollars(row[field], among=among)
