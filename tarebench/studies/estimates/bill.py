"""A provider's usage or cost export, summed by day and model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import pandas as pd

from tarebench.core.errors import InputError, suggest
from tarebench.core.prices import Catalog
from tarebench.importers import Aliases, Format, Table, read_table
from tarebench.studies.estimates.admin_api import is_report, read_report

NO_MODEL = "(no model)"
ALL_MODELS = "(all models)"
TOKENS: Aliases = {
    "input": ["usage_input_tokens_no_cache uncached_input_tokens", "input_tokens"],
    "output": ["usage_output_tokens output_tokens"],
    "cache_read": ["usage_input_tokens_cache_read cache_read_input_tokens cache_read_tokens"],
    "cache_write_5m": [
        "usage_input_tokens_cache_write_5m cache_creation.ephemeral_5m_input_tokens cache_write_5m_tokens"
    ],
    "cache_write_1h": [
        "usage_input_tokens_cache_write_1h cache_creation.ephemeral_1h_input_tokens cache_write_1h_tokens"
    ],
    "cache_write": [
        "usage_input_tokens_cache_write cache_creation_input_tokens cache_creation_tokens cache_write_tokens"
    ],
}
_FIELDS: Aliases = {
    "day": ["usage_date_utc usage_date date date_utc day_utc", "starting_at start_time timestamp"],
    "model": ["model_version model_id model_name"],
    "cost_usd": ["cost total_cost total_cost_usd amount_usd spend spend_usd usd", "amount total"],
    "currency": [],
    "api_key": ["api_key_name", "api_key_id"],
    "workspace": ["workspace_name", "workspace_id"],
    **TOKENS,
}


@dataclass(frozen=True)
class Bill:
    lines: dict[tuple[date, str], dict[str, float]]
    """Each measure, and in `rounding` how far the export's rounding may have moved its dollars."""
    measures: list[str]
    """`cost_usd`, token classes or both."""
    by_model: bool
    notes: list[str]


def model_id(name: str, catalog: Catalog) -> str:
    """A cost export says `Claude Haiku 4.5` where a usage export says `claude-haiku-4-5-20251001`."""
    spelt = re.sub(r"[\s._]+", "-", name.strip().lower())
    spelt = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", spelt)
    found = catalog.find(name) or catalog.find(spelt) or catalog.find(f"claude-{spelt}")
    return found or (spelt[:80] if spelt.strip("-–—") else NO_MODEL)


def read_bill(paths: Sequence[Path], catalog: Catalog, only: dict[str, str], form: Format) -> Bill:
    """`paths` are one table, or the Admin API's pages. `only` keeps one `api_key` or `workspace`."""
    path = paths[-1]
    if is_report(path, form.encoding):
        rows = read_report(paths, form.encoding)
        if "api_key" in only and "api_key" not in rows:
            raise InputError("A cost report does not tell keys apart. Use --workspace, or the usage report.")
        table = replace(read_table(rows, _FIELDS), name=str(path))
    else:
        table = read_table(path, _FIELDS, form)
    table.require("day", *only)
    days = table.dates("day")
    table.refuse("day", days.isna(), "and each row needs its day.")
    table.refuse("currency", ~table.words("currency").isin(["", "usd", "$"]), "and the meter is in dollars.")
    frame = pd.DataFrame(_measures(table))
    measures = list(frame.columns)
    if "cost_usd" in measures:
        cents = frame["cost_usd"] * 100
        frame["rounding"] = 0.005 if ((cents - cents.round()).abs() < 1e-6).all() else 0.00005
    names = table.labels("model")
    models = names.map({name: model_id(name, catalog) for name in names.unique()})
    by_model = bool((models != NO_MODEL).any())
    frame = frame.assign(day=days.dt.date, model=models if by_model else ALL_MODELS)
    notes = list(table.notes)
    for field in ("workspace", "api_key"):
        labels = table.labels(field)[frame.index]
        if field in only:
            frame = frame[labels.str.casefold() == only[field].casefold()]
            if frame.empty:
                raise InputError(
                    f"{path} has no {field} {only[field]!r}. {suggest(only[field], set(labels))}"
                )
        elif labels.nunique() > 1:
            option = field.replace("_", "-")
            notes.append(f"The bill holds {labels.nunique()} values of {field}. Keep one with --{option}.")
    sums = frame.groupby(["day", "model"]).sum()
    lines = {key: dict(row) for key, row in zip(sums.index, sums.to_dict("records"), strict=True)}
    return Bill(lines, measures, by_model, notes)  # type: ignore[arg-type]


def _measures(table: Table) -> "dict[str, pd.Series[float]]":
    found = {name: table.numbers(name, whole=name != "cost_usd") for name in ("cost_usd", *TOKENS)}
    found = {name: values for name, values in found.items() if values.notna().any()}
    if not found:
        table.require("cost_usd")
        raise InputError(f"{table.name} states neither dollars nor tokens.")
    for name, values in found.items():
        table.refuse(name, values.abs() > 1e15, "which is too large.")
        if name == "cost_usd":
            table.refuse(name, values.isna(), "and an unknown cost cannot be compared. Fill in or remove it.")
        else:
            table.refuse(name, (values < 0) | (values % 1 > 0), "which is not a count of tokens.")
            if values.isna().any():
                table.notes.append(
                    f"{table.name}, {table.unit} {values.isna().idxmax()}: {table.fields[name].name} holds "
                    "no number. Such cells were counted as 0."
                )
    return {name: values.fillna(0.0) for name, values in found.items()}
