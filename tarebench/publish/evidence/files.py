"""A study's pinned file: where to get it, and its rows."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from tarebench.core.errors import InputError, suggest
from tarebench.core.models import file_sha256
from tarebench.importers import Format, read_table
from tarebench.importers.trajectories.pins import Pin, Pins, fetch
from tarebench.publish.evidence.studies import OutsideStudy, PinnedFile


@dataclass(frozen=True)
class FileSources:
    """Where pinned files may come from. By default nowhere, so that nothing is downloaded unasked."""

    copies: Sequence[Path] = ()
    """Files, and folders that hold them at any depth under their published names."""
    download: bool = False

    def find(self, study: OutsideStudy) -> Path | None:
        """The study's file, with its hash checked. None if there is no copy and no download was asked for."""
        assert study.file
        name, pinned = study.file.name, study.file.sha256
        places = (sorted(copy.rglob(name)) if copy.is_dir() else [copy] for copy in self.copies)
        hashes = {path: file_sha256(path) for paths in places for path in paths if path.is_file()}
        if match := next((path for path, found in hashes.items() if found == pinned), None):
            return match
        if self.download:
            return fetch(Pins(credit=study.by, files=(Pin(url=study.url, sha256=pinned),)))[0]
        if other := next((path for path in hashes if path.name == name), None):
            raise InputError(f"the copy {other} has the SHA-256 {hashes[other]}, not the pinned {pinned}.")
        return None


def read_rows(path: Path, file: PinnedFile) -> pd.DataFrame:
    """The columns that `analyze` reads. Costs are as published, but no task is solved for nothing."""
    names = file.columns
    labels = {"task": names.task, "arm": names.arm} | ({"repeat": names.repeat} if names.repeat else {})
    costs = {f"cost_{place}": name for place, name in enumerate(names.cost_usd)}
    tests = {f"where_{place}": name for place, name in enumerate(file.where)}
    columns = labels | costs | tests | {"solved": names.solved}
    source = _sqlite_table(path, file.table) if file.table else path
    table = read_table(source, dict.fromkeys(columns, ()), Format(columns))
    table = replace(table, name=str(path))
    for key, (name, wanted) in zip(tests, file.where.items(), strict=True):
        found = table.labels(key)
        if not (keep := found == str(wanted)).any():
            raise InputError(
                f"{path}: no row has {wanted!r} as its {name}. {suggest(str(wanted), set(found))}"
            )
        fields = {each: cells[keep] for each, cells in table.fields.items()}
        table = replace(table, index=table.index[keep], fields=fields)
    rows = pd.DataFrame({key: table.labels(key) for key in labels} | {"solved": table.flags("solved")})
    if costs:
        cost = pd.DataFrame({key: table.numbers(key) for key in costs}).sum(axis=1, skipna=False)
        rows["cost_usd"] = cost.mask((cost == 0) & (rows.solved == 1))
    return rows


def _sqlite_table(path: Path, name: str) -> pd.DataFrame:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            known = [
                row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            ]
            if name not in known:
                raise InputError(f"{path} has no table {name!r}. {suggest(name, known)}")
            rows = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
            return pd.DataFrame(rows.fetchall(), columns=[each[0] for each in rows.description], dtype=object)
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as an SQLite database: {error}.") from None
