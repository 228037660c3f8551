"""The reader of a table of sessions from elsewhere."""

from pathlib import Path

import pandas as pd

from tarebench.core.errors import InputError
from tarebench.holdout.analysis.sessions import COUNTS, FLAGS, tidy
from tarebench.importers import Aliases, Format, Table, read_table

ALIASES: Aliases = {
    "arm": ["group variant assignment"],
    "cost_usd": ["cost usd dollars total_cost_usd", "total_cost spend spend_usd"],
    "holdout_rate": ["holdout_chance holdout_share holdout_probability holdout_rate%", "rate"],
    "started_at": ["start_time start started", "timestamp time", "date"],
    "model": ["model_id model_name"],
    "client": ["client_version"],
    "project": ["workspace repo repository"],
    "ending": ["ended outcome"],
    "session": ["session_id"],
} | {name: [] for name in ("treatment", "upper_usd", *COUNTS, *FLAGS) if name != "real"}

_ARMS = dict.fromkeys(["treated", "treatment"], "treated") | dict.fromkeys(
    ["holdout", "hold_out", "held_out", "heldout", "control"], "holdout"
)
_MOST = 1e12


def read_sessions(source: Path | pd.DataFrame, form: Format | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The tidy table in order of assignment, and remarks on how it was read."""
    table = read_table(source, ALIASES, form)
    table.require("arm", "cost_usd", "holdout_rate")
    frame = pd.DataFrame({"arm": table.words("arm").map(_ARMS), "holdout_rate": _rates(table)})
    table.refuse("arm", frame["arm"].isna(), "which is not treated or holdout.")
    impossible = frame["holdout_rate"] == (frame["arm"] == "treated").astype(float)
    table.refuse("holdout_rate", impossible, "at which a session cannot be in that arm.")
    if "session" in table:
        ids = table.labels("session")
        table.refuse("session", ids.duplicated() & (ids != ""), "as on an earlier row. Give each one row.")
    for name in filter(table.__contains__, ("cost_usd", "upper_usd", *COUNTS)):
        frame[name] = table.numbers(name, whole=name in COUNTS)
        table.refuse(name, (frame[name] < 0) | (frame[name] > _MOST), "which is negative or too large.")
    frame["cost_usd"] = table.without_zeros(frame["cost_usd"], table.numbers("turns", whole=True) > 0)
    for names, read in (
        (FLAGS, table.flags),
        (("model", "client", "project", "treatment", "ending"), table.words),
        (("started_at",), table.dates),
    ):
        for name in filter(table.__contains__, names):
            frame[name] = read(name)
    for name in filter(table.__contains__, ("model", "client", "treatment")):
        # Spellings that differ only in case or spacing are one, shown as it first appears.
        shown = table.labels(name).groupby(frame[name]).transform("first")
        frame[name] = shown.where(frame[name] != "", "")
    return _in_order(tidy(frame), table), table.notes


def _rates(table: Table) -> "pd.Series[float]":
    texts, cells = table.labels("holdout_rate"), table.fields["holdout_rate"]
    marked = texts.str.endswith("%")
    # No chance has thousands, so 0,050 and 1,000 are fractions in any file.
    bare = texts.str.removesuffix("%").str.replace(",", ".").str.strip()
    rates = pd.to_numeric(bare, errors="coerce").astype(float)
    rates = rates.mask(marked | ("%" in str(cells.name)), rates / 100)
    table.refuse("holdout_rate", ~rates.between(0, 1), "which is not a chance. Write 0.05 or 5%.")
    table.refuse("holdout_rate", (rates > 0) & (rates < 1e-6), "which is under one in a million.")
    return rates


def _in_order(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The sequences rest on the order, and a spreadsheet is often sorted by something else."""
    starts = frame["started_at"]
    if starts.notna().all() and not starts.is_monotonic_increasing:
        table.notes.append(f"{table.name} was not in order of start, and was sorted by it.")
        frame = frame.iloc[:: -1 if starts.is_monotonic_decreasing else 1]
        frame = frame.sort_values("started_at", kind="stable", ignore_index=True)
    # Dates can be too coarse to undo a sort, which may also be by arm first.
    priced, keys = frame[~frame["unpriced"]], ["arm", "started_at"]
    many = priced.groupby(keys, dropna=False)["cost_usd"].transform("nunique") >= 20
    for _, costs in priced[many].groupby(keys, dropna=False)["cost_usd"]:
        if costs.is_monotonic_increasing or costs.is_monotonic_decreasing:
            raise InputError(
                f"{table.name} is sorted by cost. Put it in order of assignment, or add each started_at."
            )
    return frame
