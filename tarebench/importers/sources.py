"""Files, folders and DataFrames, each read by its format, joined into one table of trials."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tarebench.core.errors import InputError
from tarebench.core.models import validate
from tarebench.core.text import count
from tarebench.importers import harbor, inspect, swebench
from tarebench.importers.cells import Table
from tarebench.importers.files import parse_json, read_json, read_text
from tarebench.importers.logs import Reading
from tarebench.importers.pricing import Pricer
from tarebench.importers.tables import Format, from_document, from_text, is_document, read_table, spelling
from tarebench.importers.trials import ALIASES, trials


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
    frames: list[pd.DataFrame] = []
    notes: list[str] = []
    for source, name in zip(sources, _names(sources), strict=True):
        where = str(source.rows) if isinstance(source.rows, Path) else "The DataFrame"
        reading = Reading(where, pricer, form.columns.get("solved"))
        found = _read(source.rows, form, reading)
        if isinstance(found, Table):
            if len(sources) == 1 and "arm" not in found and found.labels("model").nunique() > 1:
                found.fields["arm"] = found.fields["model"]
            if len(sources) == 1:
                found.require("task", "arm")
            table, found = found, trials(found, pricer)
            reading.notes += table.notes
        if source.arm and "arm" in found and found.arm.nunique() > 1:
            raise InputError(f"{where} holds several arms, so it cannot be named {source.arm!r}.")
        frames.append(found.assign(arm=name) if source.arm or "arm" not in found else found)
        notes += reading.notes
    rows = _joined(frames)
    costed = int(rows.cost_usd.notna().sum()) if "cost_usd" in rows else 0
    return rows, list(dict.fromkeys([*notes, *_only_solves(rows), *pricer.notes(costed)]))


def _only_solves(rows: pd.DataFrame) -> Iterator[str]:
    """A harness that writes a row only on success makes the worse arm look as good as the better."""
    tasks = rows.task.nunique()
    for arm, own in rows.groupby("arm"):
        if (lacking := tasks - own.task.nunique()) and not (own.solved == 0).any():
            yield (
                f"{arm} has no unsolved row, and no row at all for {count(lacking, 'task')}, which left "
                "every arm. If it failed them, add those rows: leaving out failures flatters an arm."
            )


def _names(sources: Sequence[Source]) -> list[str]:
    """Each file's name, or where names clash, its folder's."""
    paths = [s.rows.absolute() if isinstance(s.rows, Path) else Path("rows") for s in sources]
    names = [path.name if path.is_dir() else path.stem for path in paths]
    return [
        source.arm or (path.parent.name if names.count(name) > 1 else name)
        for source, path, name in zip(sources, paths, names, strict=True)
    ]


def _read(path: Path | pd.DataFrame, form: Format, reading: Reading) -> Table | pd.DataFrame:
    if isinstance(path, pd.DataFrame):
        return read_table(path, ALIASES, form)
    if path.is_dir():
        return _read_folder(path, reading)
    if path.suffix.lower() == ".eval":
        return inspect.read([(path, inspect.open_archive(path))], reading)
    text = read_text(path, form.encoding)
    if not is_document(path, text):
        return from_text(text, path, ALIASES, form)
    data = parse_json(text, str(path))
    if inspect.is_log(data):
        return inspect.read([(path, validate(inspect.Log, data, str(path)))], reading)
    if swebench.is_report(data):
        return swebench.read_report(path, data, reading)
    if path.name == "result.json" and harbor.results(path.parent):
        raise InputError(f"{path} is a Harbor job's summary. Give the job's folder, {path.parent}.")
    return from_document(data, str(path), ALIASES, form)


def _read_folder(folder: Path, reading: Reading) -> pd.DataFrame:
    if harbor.results(folder):
        return harbor.read(folder, reading)
    if swebench.instances(folder):
        return swebench.read_folder(folder, reading)
    if logs := list(_inspect_logs(folder)):
        return inspect.read(logs, reading)
    raise InputError(
        f"{folder} is not a run, a Harbor job, or a folder of Inspect logs or SWE-bench reports. "
        "Name the files or folders in it."
    )


def _inspect_logs(folder: Path) -> Iterator[tuple[Path, inspect.Log]]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".eval":
            yield path, inspect.open_archive(path)
        elif path.suffix == ".json" and inspect.is_log(data := read_json(path)):
            yield path, validate(inspect.Log, data, str(path))


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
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
        usual = {str(name).casefold(): name for name in counts.index}
        if len(usual) < len(counts):
            folded = rows.assign(**{key: [usual[name.casefold()] for name in rows[key]]})
            rows = rows if folded.duplicated(keys).any() else folded
    return rows.drop(columns="place")
