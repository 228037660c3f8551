"""The function `tarebench.analyze`, for use from Python."""

import datetime
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from tarebench.analysis.imported import analyze_sources
from tarebench.analysis.summary import Summary
from tarebench.core.errors import InputError
from tarebench.importers.files import UTF8
from tarebench.importers.pricing import Pricer
from tarebench.importers.sources import Source
from tarebench.importers.tables import Format

Rows = str | PathLike[str] | pd.DataFrame


def analyze(
    rows: Rows | Mapping[str, Rows],
    control: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str = UTF8,
    date: datetime.date | str | None = None,
    model: str = "",
    pricing: bool = True,
    config_dir: str | PathLike[str] | None = None,
    **design: object,
) -> Summary:
    """The verdict on a path or a DataFrame, or on one of them for each arm, as `tarebench analyze` gives it.

    Other keywords are those of a `Design`, such as `margin`, `alpha` and `gates`. Bad input raises
    `tarebench.core.errors.InputError`.

    >>> tarebench.analyze("rows.csv", control="plain").to_dict()
    >>> tarebench.analyze({"plain": "a.eval", "terse": "b.eval"}, control="plain").verdict
    """
    try:
        day = datetime.date.fromisoformat(str(date)[:10]) if date else None
    except ValueError:
        raise InputError(f"date: write the day as 2026-10-03, not {date!r}.") from None
    named = rows.items() if isinstance(rows, Mapping) else [(None, rows)]
    return analyze_sources(
        [Source.of(each, arm) for arm, each in named],
        design if control is None else design | {"control": control},
        Format(columns or {}, decimal, encoding),
        Pricer([Path(config_dir)] if config_dir else [], day, model, pricing),
    )
