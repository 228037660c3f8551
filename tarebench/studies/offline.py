"""Seeded studies that need no provider or engine: settings in, a row per cell out, and a summary of those.

>>> manifest, rows = read(folder)
>>> study = STUDIES.build(manifest.study)
>>> study.summarize(manifest, rows) == json.loads((folder / "summary.json").read_bytes())
>>> study.row(rows[0].cell, manifest.seed) == rows[0]
"""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from tarebench import __version__
from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.models import Json, Stored, digest
from tarebench.core.privacy import scrub
from tarebench.core.text import count, plain
from tarebench.planning.assumptions import Assumptions
from tarebench.setup.earlier import without_added
from tarebench.store import Run
from tarebench.store.differences import refuse_changes
from tarebench.store.rows import Rows
from tarebench.studies import public
from tarebench.studies.base import Report, Study

log = logging.getLogger(__name__)


class OfflineManifest(Stored):
    experiment: str
    hypothesis: str = ""
    study: Spec
    """With every default filled in."""
    seed: int
    versions: dict[str, str]
    rerun: str = ""

    def identity(self) -> Json:
        return self.model_dump(mode="json", exclude={"hypothesis", "rerun"})


class CellRow(Stored):
    cell: str
    figures: Json


def read(folder: Path) -> tuple[OfflineManifest, list[CellRow]]:
    return Run(folder).read_manifest(OfflineManifest), list(Rows(folder / "rows.jsonl", CellRow))


class Offline(Study):
    @abstractmethod
    def cells(self) -> list[str]:
        """The name of each piece of work."""

    @abstractmethod
    def measure(self, cell: str, rng: np.random.Generator) -> Json:
        """One cell's figures. Prefer counts: unlike sums of floats, they repeat exactly on any machine."""

    @abstractmethod
    def tabulate(self, figures: dict[str, Json]) -> Json:
        """The study's own part of the summary, from every cell's figures and from nothing else."""

    def versions(self) -> dict[str, str]:
        return {"tarebench": __version__, "numpy": version("numpy"), "scipy": version("scipy")}

    def row(self, cell: str, seed: int) -> CellRow:
        """A cell is seeded by its name, so it comes out the same alone or among any others."""
        return CellRow(
            cell=cell, figures=self.measure(cell, np.random.default_rng([seed, int(digest(cell), 16)]))
        )

    def summarize(self, manifest: OfflineManifest, rows: Sequence[CellRow]) -> Json:
        """What summary.json holds. It depends on nothing but the manifest and the rows."""
        cells, found = self.cells(), [row.cell for row in rows]
        for cell in dict.fromkeys([*cells, *found]):
            if found.count(cell) != cells.count(cell):
                raise InputError(
                    f"rows.jsonl has {count(found.count(cell), 'row')} for the cell {cell!r}, "
                    f"and its manifest calls for {cells.count(cell)}."
                )
        head = {"schema": 1, "evidence": "simulated", "experiment": manifest.experiment, "study": self.kind}
        return head | {"seed": manifest.seed} | self.tabulate({row.cell: row.figures for row in rows})

    def run(self, config: Config) -> Report:
        folder, rows = Run(config.folder), Rows(config.folder / "rows.jsonl", CellRow)
        with folder.locked():
            earlier = folder.earlier(OfflineManifest)
            was = earlier if rows.path.exists() else None
            study = kept(self, was.study if was else None)
            manifest = OfflineManifest(
                experiment=config.name,
                hypothesis=config.hypothesis,
                study=study.model_dump(mode="json"),
                seed=config.seed,
                versions=self.versions(),
                rerun=config.command,
            )
            if was:
                now = without_added(manifest.identity(), was.identity(), OfflineManifest, study=type(self))
                refuse_changes(folder.path, was.identity(), now)
            folder.write_json("manifest.json", manifest.model_dump(mode="json"))
            cells, done = study.cells(), {row.cell for row in rows}
            for number, cell in enumerate(cells, 1):
                if cell not in done:
                    log.info("%d of %d: %s", number, len(cells), plain(cell))
                    rows.append(study.row(cell, config.seed))
            summary = study.summarize(*read(folder.path))
            folder.write_json("summary.json", summary)
        return Report(summary, self.render(summary))

    def public(self, folder: Path) -> dict[str, bytes]:
        manifest = read(folder)[0].model_dump(mode="json")
        manifest["study"] = scrub(manifest["study"], keep_text=True)
        return {"manifest.json": public.document(manifest), **public.whole(folder, "rows.jsonl")}

    def recompute(self, folder: Path) -> Json:
        return self.summarize(*read(folder))

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        cells = len(self.cells())
        return self.free(config, f"runs offline: {count(cells, 'cell')}, no trials", cells=cells)
