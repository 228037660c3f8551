"""The published results, and the experiments that are registered.

results/<experiment>/<run>/ holds publication.json, summary.json, manifest.json and the study's rows.

>>> for result in load(Path("results")):
...     print(result.name, result.evidence, result.summary["verdict"])
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import ConfigDict

from tarebench.analysis.table import tidy
from tarebench.analysis.trial_rows import TrialRows
from tarebench.core.errors import InputError
from tarebench.core.experiment import Name
from tarebench.core.ladder import Rung
from tarebench.core.lock import Lock
from tarebench.core.models import Frozen, Json, Stored
from tarebench.prereg import locks
from tarebench.store import Run
from tarebench.store.rows import read
from tarebench.studies import table

Status = Literal["complete", "stopped", "superseded"]
State = Literal["not yet run", "run", "stopped", "superseded"]


class Credit(Frozen):
    """Whose rows these are."""

    authors: str
    source: str
    licence: str
    licence_file: str | None = None
    """The licence's text, among the result's files."""


class Publication(Stored):
    experiment: Name
    run: Name
    title: str
    note: str = ""
    """What a reader must know that the rows do not say. Show it beside the verdict."""
    study: str
    """The study's kind. The summaries of `benchmark` and `table` are a `tarebench.analysis.Summary`."""
    harness_check: bool = False
    """The simulated provider played the model."""
    imported: Credit | None = None
    status: Status = "complete"
    superseded_by: Name | None = None
    """Another run of this experiment."""
    published: date
    rerun: str
    """The command that makes the figures again."""
    files: dict[str, str]
    """The SHA-256 of every other file in the folder."""
    added_fields: tuple[str, ...] = ()
    """The summary's fields beyond those of the first release, so that `verify` notices a deleted one."""


class _Document(Stored):
    model_config = ConfigDict(extra="allow")


class _Summary(_Document):
    evidence: Rung


def read_document(path: Path, model: type[Stored] = _Document) -> Json:
    try:
        return read(model, path).model_dump(mode="json")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class PublishedResult:
    path: Path
    publication: Publication

    @classmethod
    def at(cls, path: Path) -> "PublishedResult":
        file = path / "publication.json"
        if not file.is_file():
            raise InputError(f"{path} has no publication.json. Add a result with `tarebench publish`.")
        return cls(path, read(Publication, file))

    @property
    def name(self) -> str:
        return f"{self.publication.experiment}/{self.publication.run}"

    @cached_property
    def summary(self) -> Json:
        return read_document(self.path / "summary.json", _Summary)

    @cached_property
    def manifest(self) -> Json:
        """In the study's own shape. A registered run's has `registration`, which names its lock."""
        return read_document(self.path / "manifest.json")

    @property
    def evidence(self) -> Rung:
        rung: Rung = self.summary["evidence"]
        return rung

    @property
    def registered(self) -> bool:
        return bool(self.summary.get("registered"))

    @property
    def rows(self) -> list[Path]:
        return [self.path / name for name in self.publication.files if name.endswith((".jsonl", ".csv"))]

    def trials(self) -> pd.DataFrame | None:
        """A tidy row per trial (`task`, `arm`, `repeat`, `solved`, `cost_usd`…), if the study has trials."""
        if self.publication.study == "table":
            return tidy(table.trials(self.path))
        if self.publication.study == "benchmark":
            run = Run(self.path)
            return tidy(TrialRows(run).frame(run.manifest))
        return None


def folders(results: Path) -> list[Path]:
    if not results.is_dir():
        raise InputError(f"There is no folder {results}. Name the published results with --results DIR.")
    found = (path for path in sorted(results.glob("*/*")) if path.is_dir())
    return [path for path in found if not any(part.startswith(".") for part in path.parts[-2:])]


def load(results: Path) -> list[PublishedResult]:
    return [PublishedResult.at(path) for path in folders(results)]


def prereg(results: Path) -> Path:
    """Where the locks of these results are: conf/prereg, beside them."""
    return results.resolve().parent / "conf" / "prereg"


@dataclass(frozen=True)
class Registered:
    locks: tuple[Lock, ...]
    """The first lock, then its amendments. The last one is in force."""
    results: tuple[PublishedResult, ...]
    """The published runs that were made under one of them."""

    @property
    def experiment(self) -> str:
        return self.locks[0].experiment

    @property
    def amendments(self) -> tuple[Lock, ...]:
        return self.locks[1:]

    @property
    def state(self) -> State:
        found = {result.publication.status for result in self.results}
        if self.locks[-1].superseded_by or found == {"superseded"}:
            return "superseded"
        return "run" if "complete" in found else "stopped" if found else "not yet run"


def registered(folder: Path, results: list[PublishedResult]) -> list[Registered]:
    """Every experiment with a lock in `folder`, whether it has run or not.

    >>> registered(prereg(Path("results")), load(Path("results")))
    """
    return [
        Registered(
            tuple(locks.read(folder, name)),
            tuple(each for each in results if each.registered and each.publication.experiment == name),
        )
        for name in locks.experiments(folder)
    ]
