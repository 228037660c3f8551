"""Somebody else's trials, kept as tidy rows and analysed as ours are."""

import json
from pathlib import Path

import pandas as pd
from pydantic import ConfigDict
from rich.console import RenderableType

from tarebench.analysis import Summary, analyze
from tarebench.analysis.summary import RULES
from tarebench.core.config import Config
from tarebench.core.design import Design
from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.ladder import Facts
from tarebench.core.models import Json, Stored
from tarebench.report.benchmark import render
from tarebench.store import Run
from tarebench.store.rows import Rows
from tarebench.studies import public
from tarebench.studies.base import Report, Study


class TableManifest(Stored):
    experiment: str
    study: Spec


class ImportedRow(Stored):
    """The columns of `tarebench.analysis.analyze`."""

    model_config = ConfigDict(extra="allow")

    task: str
    arm: str


def trials(folder: Path) -> pd.DataFrame:
    rows = Rows(folder / "rows.jsonl", ImportedRow)
    return pd.DataFrame([row.model_dump(exclude={"version"}) for row in rows])


class TableStudy(Study):
    design: Design
    facts: Facts = Facts()
    notes: tuple[str, ...] = ()
    """What was assumed in reading the rows."""

    def run(self, config: Config) -> Report:
        raise InputError("A table is not run. Give it to `tarebench analyze` or `tarebench publish`.")

    def keep(self, rows: pd.DataFrame, experiment: str, folder: Path) -> None:
        """Make `folder` a run's folder that holds these rows."""
        run = Run(folder)
        manifest = TableManifest(experiment=experiment, study=self.model_dump(mode="json"))
        run.write_json("manifest.json", manifest.model_dump(mode="json"))
        known = (
            {k: v for k, v in row.items() if not pd.isna(v) and v != ""} for row in rows.to_dict("records")
        )
        lines = (json.dumps({"schema": 1, "solved": None, **row}) + "\n" for row in known)
        run.write("rows.jsonl", "".join(lines).encode())

    def render(self, summary: Json) -> RenderableType:
        return render(Summary.model_validate(summary), full=True)

    def public(self, folder: Path) -> dict[str, bytes]:
        return public.whole(folder, "manifest.json", "rows.jsonl")

    def recompute(self, folder: Path) -> Json:
        return self.recompute_under(folder, RULES)

    def recompute_under(self, folder: Path, rules: int) -> Json:
        name = Run(folder).read_manifest(TableManifest).experiment
        summary = analyze(trials(folder), design=self.design, rules=rules)
        facts = {"experiment": name, "evidence": self.facts.rung(), "warnings": self.notes + summary.warnings}
        return summary.model_copy(update=facts).to_dict()
