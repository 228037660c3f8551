"""Somebody else's migration rows, kept in a folder that can be published."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import Field
from rich.console import RenderableType

from tarebench.analysis.migration import RATES, Rules, analyse_cases
from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.ladder import Facts
from tarebench.core.models import Json
from tarebench.report.migration import render
from tarebench.store import Run
from tarebench.store.rows import Rows, json_lines
from tarebench.studies import public
from tarebench.studies.base import Report, Study
from tarebench.studies.equivalence.folder import CaseRow, frame
from tarebench.studies.table import TableManifest


class MigrationTable(Study):
    rules: Rules
    model: Literal["unverified", "real"] = "unverified"
    """What whoever keeps the rows says of the model behind them."""
    explanations: dict[str, str] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def run(self, config: Config) -> Report:
        raise InputError("A table is not run. Give it to `tarebench migration`.")

    def analyse_cases(self, rows: pd.DataFrame, experiment: str | None = None) -> Json:
        simulated = "simulated" in rows and (rows.simulated == 1).any()
        evidence = Facts(model="simulated" if simulated else self.model).rung()
        facts = {"experiment": experiment, "study": self.kind, "evidence": evidence}
        return analyse_cases(rows, self.rules, self.explanations, facts, self.notes)

    def keep(self, rows: pd.DataFrame, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"--out: {folder} is in use. Name a new folder.")
        run = Run(folder)
        manifest = TableManifest(experiment=folder.resolve().name, study=self.model_dump(mode="json"))
        run.write_json("manifest.json", manifest.model_dump(mode="json"))
        run.write(
            "rows.jsonl", json_lines([CaseRow.model_validate(_known(row)) for row in rows.to_dict("records")])
        )
        run.write_json("summary.json", self.recompute(folder))

    def render(self, summary: Json) -> RenderableType:
        return render(summary)

    def public(self, folder: Path) -> dict[str, bytes]:
        return public.whole(folder, "manifest.json", "rows.jsonl")

    def recompute(self, folder: Path) -> Json:
        name = Run(folder).read_manifest(TableManifest).experiment
        return self.analyse_cases(frame(list(Rows(folder / "rows.jsonl", CaseRow))), name)


def _known(row: Mapping[Any, Any]) -> Json:
    kept = {key: value for key, value in row.items() if not pd.isna(value) and value != ""}
    return {key: bool(value) if key in (*RATES, "simulated") else value for key, value in kept.items()}
