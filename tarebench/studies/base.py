"""The interface of a study, and what one returns."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.pretty import Pretty

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.kinds import Kind
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.planning.assumptions import Assumptions
from tarebench.report.document import Document


@dataclass(frozen=True)
class Report:
    data: Json
    """What `--json` prints, and summary.json holds."""
    view: RenderableType
    """A `tarebench.report.document.Document`, or anything else that rich can print."""
    stopped: str | None = None
    """Why the work is incomplete."""


class Study(Kind):
    """To be published, a study keeps a manifest.json with `schema`, `experiment` and its own spec as
    `study`, and gives `public` and `recompute`. To be registered it gives `terms`, and keeps as the
    manifest's `registration` what `tarebench.prereg.registration` returns.
    """

    calls_models: ClassVar[bool] = False
    """If so, a simulated run of it is a check of the harness, and no finding."""

    @abstractmethod
    def run(self, config: Config) -> Report:
        """Carry the study out in `config.folder`, or resume it there."""

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        """What `run` would do and cost, found with no key, engine, extra or network.

        The data has `arms`, `tasks`, `trials`, `likely_usd`, `worst_usd` and `warnings`.
        """
        raise InputError(f"The study {self.kind!r} does not say what it would cost.")

    def free(self, config: Config, does: str, **fields: object) -> Report:
        """The plan of a study that calls no model."""
        data: Json = {"schema": 1, "experiment": config.name, "study": self.kind, "arms": [], "tasks": 0}
        data |= {"trials": 0, "likely_usd": 0.0, "worst_usd": 0.0, "warnings": []}
        return Report(data | fields, Document(verdict=f"{config.name} {does}, $0."))

    def render(self, summary: Json) -> RenderableType:
        """All of a summary, for a terminal."""
        return Document(verdict=summary["verdict"]) if "verdict" in summary else Pretty(summary)

    def render_run(self, folder: Path, summary: Json, *, shared: bool = False) -> RenderableType:
        """As `render`, for the run in `folder`. A `shared` report may be sent to others."""
        return self.render(summary)

    def public(self, folder: Path) -> dict[str, bytes]:
        """The manifest and the rows by file name, with no prompt, patch, key, path or private address.

        `tarebench.studies.public` has the parts. A calls.jsonl is repriced from the manifest's `prices`.
        """
        raise InputError(f"The study {self.kind!r} does not say which of its files are public.")

    def recompute(self, folder: Path) -> Json:
        """What summary.json holds, `schema` and `evidence` included, from the public files alone."""
        raise InputError(f"The study {self.kind!r} does not say how its summary follows from its rows.")

    def recompute_under(self, folder: Path, rules: int) -> Json:
        """As `recompute`, by older rules. Only a study whose summary numbers its `rules` needs this."""
        return self.recompute(folder)

    def terms(self, config: Config, lock: Lock | None = None) -> RegisteredPlan:
        """What a lock fixes, found with no key, engine or extra. Leave open whatever `lock` left open."""
        raise InputError(f"The study {self.kind!r} has nothing to register.")

    def recorded_terms(self, folder: Path, lock: Lock) -> Json:
        """Those of the lock's terms that the public files record, for `verify` to compare."""
        return {}
