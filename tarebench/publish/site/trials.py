"""What a page takes from the rows and not from the summary: each task, and the dollars by token class."""

import csv
import io
import math

import pandas as pd

from tarebench.analysis.arms import known_costs
from tarebench.analysis.summary import finite
from tarebench.analysis.table import DOLLARS, TOKENS, pair, total
from tarebench.core.models import Json
from tarebench.core.records import Manifest
from tarebench.core.text import plain

LISTED = 500


def tally(trials: pd.DataFrame, summary: Json, manifest: Json) -> Json:
    """Over the blocks that the summary counts."""
    if summary["stopped_at_look"]:
        run = Manifest.model_validate(manifest)
        order = run.experiment.blocks([task.id for task in run.suite.tasks])
        analysed = {
            (block[0].task, str(block[0].repeat)) for block in order[: summary["looks"][-1]["blocks"]]
        }
        trials = trials[[key in analysed for key in zip(trials.task, trials["repeat"], strict=True)]]
    blocks, _ = pair(trials, list(summary["arms"]))
    tasks: Json = {}
    for arm, rows in blocks.arms.items():
        groups = rows.groupby("task")
        sums = groups[["solved", "cost_usd"]].sum(skipna=False).assign(trials=groups.size())
        for task, solved, cost, count in sums.itertuples():
            tasks.setdefault(task, {})[arm] = {"trials": count, "solved": solved, "cost_usd": finite(cost)}
    disagree = [task for task, arms in tasks.items() if len({cell["solved"] for cell in arms.values()}) > 1]
    return {
        "arms": {arm: _spent(rows) for arm, rows in blocks.arms.items()},
        "tasks": tasks,
        "disagree": disagree,
        "listed": list(dict.fromkeys([*disagree, *tasks]))[:LISTED],
    }


def _spent(rows: pd.DataFrame) -> Json:
    """Per trial. Where a trial's cost is unknown, these are the known parts, and `partial` is set."""
    known = known_costs(rows)
    unpriced, rows = rows.cost_usd.isna() & bool(known.any()), rows.assign(cost_usd=known)

    def per_trial(columns: dict[str, str]) -> dict[str, float]:
        sums = {
            kind: total(rows[~unpriced], name) + rows[name][unpriced].sum() for kind, name in columns.items()
        }
        return {kind: amount / len(rows) for kind, amount in sums.items() if amount > 0}

    cost = per_trial({"all": "cost_usd"}).get("all")
    usd, tokens = per_trial(DOLLARS) if cost else {}, per_trial(TOKENS)
    if cost and usd and not math.isclose(sum(usd.values()), cost, rel_tol=1e-4):
        # Classes that add up to more than the cost are no split of it.
        usd = usd | {"other": cost - sum(usd.values())} if cost > sum(usd.values()) else {}
    whole = {kind: round(amount) for kind, amount in tokens.items()}
    return {
        "usd": cost,
        "usd_by_class": usd,
        "tokens": round(sum(tokens.values())),
        "tokens_by_class": whole,
        "partial": bool(unpriced.any()),
    }


def as_csv(tasks: Json) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["schema", "task", "arm", "trials", "solved", "cost_usd"])
    for task, arms in tasks.items():
        for arm, cell in arms.items():
            cost = "" if cell["cost_usd"] is None else round(cell["cost_usd"], 9)
            writer.writerow([1, _inert(task), _inert(arm), cell["trials"], int(cell["solved"]), cost])
    return text.getvalue().encode()


def _inert(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    name = plain(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
