"""Migration rows as users save them: one for each variant, case and repeat."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tarebench.analysis.migration.rules import COMPRESSED, CONTROL, RATES, SELF
from tarebench.core.errors import InputError
from tarebench.core.text import count
from tarebench.importers import Format, Pricer, Table, read_table
from tarebench.importers.pricing import Used

KEY = ["variant", "case_id", "rep"]
_TOKENS = {
    "input": ["input_tokens"],
    "output": ["output_tokens"],
    "cache_read": ["cache_read_input_tokens cache_read_tokens"],
    "cache_write_5m": ["cache_creation_input_tokens cache_write_tokens"],
}
_FIELDS: dict[str, list[str]] = {
    "variant": ["arm", "grader"],
    "case_id": ["case", "task task_id"],
    "rep": ["repeat"],
    "held_out": ["holdout"],
    "cost_usd": ["cost"],
    **{name: [] for name in ("model", "effort", "status", "harness", "simulated", "run", *RATES)},
    **{names[0].split()[0]: names for names in _TOKENS.values()},
}
_FINE = ("", "ok", "success", "done", "complete", "completed")
_FAILED = "err|fail|time|refus|skip|trunc|limit|crash|cancel"


def read_rows(paths: Sequence[Path], form: Format, pricer: Pricer) -> tuple[pd.DataFrame, list[str]]:
    """The rows of all the files, and what was assumed in reading them."""
    tables = [read_table(path, _FIELDS, form) for path in paths]
    rows = pd.concat([_tidy(table, pricer) for table in tables], ignore_index=True)
    for name in ("variant", "case_id"):
        # One name in two letter cases is one name, spelt as it first was.
        rows[name] = rows[name].groupby(rows[name].str.casefold()).transform("first")
    if (doubled := rows.duplicated(KEY)).any():
        row = rows[doubled].iloc[0]
        raise InputError(
            f"{row['where']}: a second row for {row['variant']!r} on {row['case_id']!r} in one repeat. "
            "Remove it, or number the repeats in a column `rep`."
        )
    if (mixed := rows.held_out != rows.groupby("case_id").held_out.transform("first")).any():
        row = rows[mixed].iloc[0]
        raise InputError(f"{row['where']}: {row['case_id']!r} is held out in some rows and not in others.")
    notes = [note for table in tables for note in table.notes]
    if any("held_out" not in table for table in tables):
        notes.append("Rows with no held_out column count as held out.")
    if failed := int((~rows.fine).sum()):
        first = rows["where"][~rows.fine].iloc[0]
        notes.append(f"Left out for a status other than ok: {count(failed, 'row')}, from {first}.")
    notes += [note.replace("trial", "row") for note in pricer.notes(int(rows.cost_usd.notna().sum()))]
    return rows[rows.fine].drop(columns=["where", "fine"]), notes


def _tidy(table: Table, pricer: Pricer) -> pd.DataFrame:
    table.require("variant", "case_id")
    if not any(view in table for view in (SELF, *COMPRESSED, CONTROL)):
        raise InputError(f"{table.name} has no column of a view, such as {', '.join(COMPRESSED)}.")
    rows = pd.DataFrame({name: table.labels(name) for name in ("variant", "case_id", "harness", "run")})
    for name in ("variant", "case_id"):
        table.refuse(name, rows[name] == "", "and every row needs one.")
    rows["rep"] = table.numbers("rep", whole=True).fillna(0)
    table.refuse("rep", rows.rep % 1 != 0, "which is not a whole number.")
    rows["model"] = table.labels("model").where(table.words("model") != "", "").str.lower()
    rows["effort"] = table.words("effort")
    status = table.words("status")
    rows["fine"] = status.isin(_FINE)
    table.refuse("status", ~(rows.fine | status.str.contains(_FAILED)), "which is neither ok nor error.")
    held_out = table.flags("held_out") if "held_out" in table else pd.Series(1.0, table.index)
    table.refuse("held_out", held_out.isna(), "which is not true or false.")
    rows["held_out"] = held_out == 1
    for name in (*RATES, "simulated"):
        rows[name] = table.flags(name)
    rows["cost_usd"] = _costs(table, rows, pricer)
    rows["where"] = [f"{table.name}, {table.unit} {line}" for line in table.index]
    return rows


def _costs(table: Table, rows: pd.DataFrame, pricer: Pricer) -> "pd.Series[float]":
    """A row's own cost, or else its tokens at list prices."""
    columns = {kind: names[0].split()[0] for kind, names in _TOKENS.items()}
    tokens = pd.DataFrame({kind: table.numbers(name, whole=True) for kind, name in columns.items()})
    costs = table.numbers("cost_usd")
    for name, values in (("cost_usd", costs), *((columns[kind], tokens[kind]) for kind in columns)):
        table.refuse(name, values < 0, "which is below zero.")
    wanted = costs.isna() & tokens.input.notna() & tokens.output.notna() & rows.fine
    priced = [
        pricer.columns([Used(model, {str(k): v for k, v in used.items()})], None, graded=True).get("cost_usd")
        for model, used in zip(rows.model[wanted], tokens[wanted].fillna(0).to_dict("records"), strict=True)
    ]
    costs = table.without_zeros(costs, tokens.sum(axis=1) > 0)
    return costs.fillna(pd.Series(priced, costs.index[wanted], dtype=float))
