"""The study. With one arm it asks whether decisions hold; with more, whether another model can grade them."""

import logging
from pathlib import Path
from typing import ClassVar

from pydantic import Field
from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.kinds import Spec
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.core.privacy import scrub
from tarebench.planning.assumptions import Assumptions
from tarebench.prereg import registration
from tarebench.report.migration import render
from tarebench.studies import public
from tarebench.studies.base import Report, Study
from tarebench.studies.equivalence import plan, setup
from tarebench.studies.equivalence.driver import Driver
from tarebench.studies.equivalence.folder import Folder, lines
from tarebench.studies.equivalence.records import EquivalenceManifest, GraderName
from tarebench.studies.equivalence.setup import EquivalenceSetup

log = logging.getLogger(__name__)


class Equivalence(Study):
    calls_models: ClassVar[bool] = True

    compressor: Spec = Field(default_factory=lambda: {"kind": "excerpt"})
    """Any intervention that acts on requests."""
    grader: GraderName = "model"
    """The default for every arm."""
    max_tokens: int = Field(default=8000, ge=1)
    control_chars: int = Field(default=200, ge=1)
    """What the control keeps of the system text and of the first message. It keeps nothing else."""
    mix_harnesses: bool = False
    """Resume a run that another version of the prompts or of the code began."""

    def run(self, config: Config) -> Report:
        folder = Folder(config.folder)
        was = folder.run.earlier(EquivalenceManifest) if folder.run.started else None
        parts = self._setup(config, setup.settings_of(was) if was else registration.locked_settings(config))
        parts.check()
        if was:
            registered = registration.resume(config, was.registration)
        else:
            registered = registration.begin(config, parts.terms)
        cases = parts.suite.draw(parts.design.seed)
        parts.check_acts(cases)
        with folder.run.locked():
            wanted = parts.describe({"kind": self.kind}, cases)
            setup.open_run(folder, wanted.model_copy(update={"registration": registered}), self.mix_harnesses)
            sizes = len(cases), len(parts.design.arms), parts.design.repeats, len(wanted.views)
            log.info(
                "%s: %d × %d × %d × %d cases, arms, repeats and views, in %s",
                config.name,
                *sizes,
                folder.run.path,
            )
            driver = Driver(folder, cases, config.budget_usd, config.retries)
            stopped = driver.drive(parts.provider, config.workers)
            summary = folder.grade()
        return Report(summary, render(summary), stopped)

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        return plan.plan(EquivalenceSetup.of(config, self.model_dump()), assumed)

    def render(self, summary: Json) -> RenderableType:
        return render(summary)

    def public(self, folder: Path) -> dict[str, bytes]:
        run = Folder(folder)
        data = run.manifest.model_dump(mode="json")
        data["design"]["compressor"] = scrub(data["design"]["compressor"])
        data |= {name: scrub(data[name]) for name in ("suite", "provider")}
        data["versions"] = scrub(data["versions"], keep_text=True)
        for model in data["prices"]["models"].values():
            model["endpoint"] = None
        files = {"manifest.json": public.document(data), "calls.jsonl": public.calls(folder)}
        return files | {"rows.jsonl": lines(run.rows())}

    def recompute(self, folder: Path) -> Json:
        return Folder(folder).summary()

    def terms(self, config: Config, lock: Lock | None = None) -> RegisteredPlan:
        return self._setup(config, lock.terms if lock else None).terms(lock)

    def recorded_terms(self, folder: Path, lock: Lock) -> Json:
        return setup.recorded_terms(Folder(folder).manifest, lock)

    def _setup(self, config: Config, earlier: Json | None) -> EquivalenceSetup:
        own = {name: earlier[name] for name in ("max_tokens", "control_chars")} if earlier else {}
        return EquivalenceSetup.of(config, kept(self, {"kind": self.kind} | own).model_dump(), earlier)
