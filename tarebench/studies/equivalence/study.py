"""The study. With one arm it asks whether decisions hold; with more, whether another model can grade them."""

import logging
from pathlib import Path

from pydantic import Field
from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.core.privacy import scrub
from tarebench.planning.assumptions import Assumptions
from tarebench.report.migration import render
from tarebench.store import Run
from tarebench.store.rows import json_lines
from tarebench.studies.base import Report
from tarebench.studies.equivalence import plan
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.questions import ask_all
from tarebench.studies.equivalence.records import GraderName
from tarebench.studies.equivalence.setup import EquivalenceSetup
from tarebench.studies.paid import PaidStudy

log = logging.getLogger(__name__)


class Equivalence(PaidStudy):
    setup_type = EquivalenceSetup

    compressor: Spec = Field(default_factory=lambda: {"kind": "excerpt"})
    """Any intervention that acts on requests."""
    grader: GraderName = "model"
    """The default for every arm."""
    max_tokens: int = Field(default=8000, ge=1)
    control_chars: int = Field(default=200, ge=1)
    """What the control keeps of the system text and of the first message. It keeps nothing else."""
    mix_harnesses: bool = False
    """Resume a run that another version of the prompts or of the code began."""

    def setup(self, config: Config, earlier: Json | None = None) -> EquivalenceSetup:
        own = {name: earlier[name] for name in ("max_tokens", "control_chars")} if earlier else {}
        return EquivalenceSetup.of(config, kept(self, {"kind": self.kind} | own).model_dump(), earlier)

    def carry_out(self, setup: EquivalenceSetup, run: Run) -> Report:
        folder, design = Folder(run.path), setup.design
        size = f"{len(setup.tasks)} × {len(design.arms)} × {design.repeats} × {len(folder.manifest.views)}"
        log.info("%s: %s cases, arms, repeats and views, in %s", setup.config.name, size, run.path)
        stopped = ask_all(setup, folder)
        summary = folder.grade()
        return Report(summary, render(summary), stopped)

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        return plan.plan(self.setup(config), assumed)

    def render(self, summary: Json) -> RenderableType:
        return render(summary)

    def public_rows(self, folder: Path) -> dict[str, bytes]:
        return {"rows.jsonl": json_lines(Folder(folder).rows())}

    def scrub_manifest(self, data: Json) -> None:
        data["design"]["compressor"] = scrub(data["design"]["compressor"])
        data["suite"] = scrub(data["suite"])

    def recompute(self, folder: Path) -> Json:
        return Folder(folder).summary()
