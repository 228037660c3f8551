"""Files, folders and DataFrames, each read by its format, joined into one table of trials."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tarebench.core.errors import InputError
from tarebench.importers import harbor, inspect, joins, swebench, terminal_bench
from tarebench.importers.cells import Table
from tarebench.importers.checks import checked
from tarebench.importers.files import Document, read_contents, read_json
from tarebench.importers.logs import Reading
from tarebench.importers.pricing import Pricer
from tarebench.importers.tables import Format, from_contents, read_table, spelling
from tarebench.importers.trials import ALIASES, has_grades, trials

InspectLogs = list[tuple[Path, inspect.Log]]


class Source(NamedTuple):
    rows: Path | pd.DataFrame
    arm: str | None = None

    @classmethod
    def of(cls, rows: object, arm: object = None) -> "Source":
        if not isinstance(rows, str | PathLike | pd.DataFrame):
            raise InputError(f"The rows must be a path or a DataFrame, not a {type(rows).__name__}.")
        return cls(rows if isinstance(rows, pd.DataFrame) else Path(rows), None if arm is None else str(arm))

    @classmethod
    def parse(cls, text: str) -> "Source":
        """`PATH` or `NAME=PATH`. A path that exists is a path, even if it holds an equals sign."""
        name, _, path = text.partition("=")
        if name.strip() and path and not Path(text).exists():
            return cls(Path(path).expanduser(), name.strip())
        return cls(Path(text))


def read_trials(
    sources: Sequence[Source], form: Format | None = None, pricer: Pricer | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Rows for `analyze`, and what was assumed in reading them."""
    form, pricer = form or Format(), pricer or Pricer()
    # A column that the user gives to one field is no other's, but a model may well name an arm too.
    if spelling(arm := form.columns.get("arm", "")).startswith("model") and "model" not in form.columns:
        form = replace(form, columns={**form.columns, "model": arm})
    if not sources:
        raise InputError("No rows were given.")
    form = replace(form, shared=len(sources) > 1)
    notes: list[str] = []
    frames: list[pd.DataFrame] = []
    tables: list[tuple[Table, Source, str]] = []
    for source, name, found in _read_all(sources, form, pricer, notes):
        if isinstance(found, Table):
            tables.append((found, source, name))
        else:
            frames.append(_named(found, source, name))
    if len(sources) == 1 and tables:
        table = tables[0][0]
        if "arm" not in table and table.labels("model").nunique() > 1:
            table.fields["arm"] = table.fields["model"]
        table.require("task", "arm")
    graded = [(frame.arm, frame.task) for frame in frames]
    graded += [_keys(*each) for each in tables if has_grades(each[0])]
    apart = [joins.holds_only_costs(each[0], _keys(*each), graded) for each in tables]
    _check_columns([table for table, _, _ in tables], apart)
    costs: list[pd.DataFrame] = []
    for (table, source, name), only_costs in zip(tables, apart, strict=True):
        (costs if only_costs else frames).append(_named(trials(table, pricer, not only_costs), source, name))
        notes += table.notes
    rows = joins.stacked(frames)
    if costs:
        rows = joins.with_costs(rows, joins.stacked(costs), notes)
    rows = checked(rows.drop(columns="place"), notes)
    costed = int(rows.cost_usd.notna().sum()) if "cost_usd" in rows else 0
    return rows, list(dict.fromkeys([*notes, *pricer.notes(costed)]))


def _read_all(
    sources: Sequence[Source], form: Format, pricer: Pricer, notes: list[str]
) -> Iterator[tuple[Source, str, Table | pd.DataFrame]]:
    """An arm's Inspect logs are read together, since one may be a retry of another."""
    logs: dict[str, tuple[Source, Reading, InspectLogs]] = {}
    for source, name in zip(sources, _names(sources), strict=True):
        reading = Reading(_where(source), pricer, form.columns.get("solved"), notes=notes)
        reading.stated_costs = form.columns.get("cost_usd") != ""
        found = _read(source.rows, form, reading)
        if isinstance(found, list):
            logs.setdefault(name, (source, reading, []))[2].extend(found)
        else:
            yield source, name, found
    for name, (source, reading, own) in logs.items():
        yield source, name, inspect.read(own, reading)


def _where(source: Source) -> str:
    return str(source.rows) if isinstance(source.rows, Path) else "The DataFrame"


def _named(rows: pd.DataFrame, source: Source, name: str) -> pd.DataFrame:
    if source.arm and "arm" in rows and rows.arm.nunique() > 1:
        raise InputError(f"{_where(source)} holds several arms, so it cannot be named {source.arm!r}.")
    return rows.assign(arm=name) if source.arm or "arm" not in rows else rows


def _keys(table: Table, source: Source, name: str) -> joins.Keys:
    own = "arm" in table and not source.arm
    return table.labels("arm") if own else pd.Series(name, table.index), table.labels("task")


def _check_columns(tables: list[Table], only_costs: list[bool]) -> None:
    """A column that the user names is in every table, or where grades and costs are apart, in some."""
    for table, apart in zip(tables, only_costs, strict=True):
        for key, error in table.lacking.items():
            elsewhere = any(only_costs) and any(key not in other.lacking for other in tables)
            if not (apart if key == "solved" else elsewhere):
                raise InputError(error)


def _names(sources: Sequence[Source]) -> list[str]:
    """Each file's name, or where names clash, its folder's."""
    paths = [s.rows.absolute() if isinstance(s.rows, Path) else Path("rows") for s in sources]
    names = [path.name if path.is_dir() else path.stem for path in paths]
    return [
        source.arm or (path.parent.name if names.count(name) > 1 else name)
        for source, path, name in zip(sources, paths, names, strict=True)
    ]


def _read(path: Path | pd.DataFrame, form: Format, reading: Reading) -> Table | pd.DataFrame | InspectLogs:
    if isinstance(path, pd.DataFrame):
        return read_table(path, ALIASES, form)
    if path.is_dir():
        return _read_folder(path, reading)
    if path.suffix.lower() == ".eval":
        return [(path, inspect.open_archive(path))]
    contents = read_contents(path, form.encoding)
    if isinstance(contents, Document):
        data = contents.data
        if inspect.is_log(data):
            return [(path, inspect.parse(data, path))]
        if terminal_bench.is_results(data):
            return terminal_bench.read(path, data, reading)
        if swebench.is_report(data):
            return swebench.read_report(path, data, reading)
        if path.name == "result.json" and harbor.results(path.parent):
            raise InputError(f"{path} is a Harbor job's summary. Give the job's folder, {path.parent}.")
    return from_contents(contents, str(path), ALIASES, form)


def _read_folder(folder: Path, reading: Reading) -> pd.DataFrame | InspectLogs:
    if harbor.results(folder):
        return harbor.read(folder, reading)
    if (path := folder / "results.json").is_file() and terminal_bench.is_results(data := read_json(path)):
        return terminal_bench.read(path, data, reading)
    if swebench.instances(folder):
        return swebench.read_folder(folder, reading)
    if logs := list(_inspect_logs(folder)):
        return logs
    raise InputError(
        f"{folder} is not a run, a Harbor job, a Terminal-Bench run, or a folder of Inspect logs or "
        "SWE-bench reports. Name the files or folders in it."
    )


def _inspect_logs(folder: Path) -> Iterator[tuple[Path, inspect.Log]]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".eval":
            yield path, inspect.open_archive(path)
        elif path.suffix == ".json" and inspect.is_log(data := read_json(path)):
            yield path, inspect.parse(data, path)
