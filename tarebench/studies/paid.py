"""The base of the studies that pay for model calls: one way to start, resume, register and publish."""

from abc import abstractmethod
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.core.privacy import scrub
from tarebench.prereg import plan, registration
from tarebench.setup.base import Setup
from tarebench.setup.folder import open_run, to_resume
from tarebench.store import Run
from tarebench.store.invocation import Invocation
from tarebench.studies import public
from tarebench.studies.base import Report, Study


class PaidStudy(Study):
    calls_models: ClassVar[bool] = True
    setup_type: ClassVar[type[Setup[Any]]]

    @abstractmethod
    def setup(self, config: Config, earlier: Json | None = None) -> Setup[Any]:
        """`earlier` is the settings of the run or the lock to go on from."""

    @abstractmethod
    def carry_out(self, setup: Any, run: Run) -> Report:
        """Run the jobs that the open folder lacks, and write its summary."""

    @abstractmethod
    def public_rows(self, folder: Path) -> dict[str, bytes]:
        """The study's own public files, beside the manifest and the calls."""

    @abstractmethod
    def scrub_manifest(self, data: Json) -> None:
        """Remove what is private from the study's own fields of the manifest."""

    def begun(self, run: Run, config: Config) -> Any:
        """The manifest of the run to resume, or None."""
        return to_resume(run, self.setup_type.manifest_type)

    def first_settings(self, config: Config) -> Json | None:
        """What a new run takes its unstated settings from."""
        return registration.locked_settings(config)

    def open(self, run: Run, setup: Any, wanted: Any) -> None:
        """Make the locked folder ready for its jobs."""
        open_run(run, setup, wanted)

    def run(self, config: Config) -> Report:
        run = Run(config.folder)
        was = self.begun(run, config)
        if was:
            prices = was.prices.model_dump(mode="json")["models"]
            earlier: Json | None = self.setup_type.settings_of(was) | {"prices": prices}
        else:
            earlier = self.first_settings(config)
        setup = self.setup(config, earlier)
        if problems := dict.fromkeys(setup.problems()):
            raise InputError("\n".join(problems))
        if was:
            registered = registration.resume(config, was.registration)
        else:
            registered = registration.begin(config, partial(plan.of_setup, setup))
        wanted = setup.describe(registered)
        with run.locked():
            self.open(run, setup, wanted)
            Invocation.of(config, Invocation.read(run.path) if was else None).save()
            return self.carry_out(setup, run)

    def public(self, folder: Path) -> dict[str, bytes]:
        data = Run(folder).read_manifest(self.setup_type.manifest_type).model_dump(mode="json")
        self.scrub_manifest(data)
        data |= {"provider": scrub(data["provider"]), "versions": scrub(data["versions"], keep_text=True)}
        for model in data["prices"]["models"].values():
            model["endpoint"] = None
        files = {"manifest.json": public.document(data), "calls.jsonl": public.calls(folder)}
        return files | self.public_rows(folder)

    def terms(self, config: Config, lock: Lock | None = None) -> RegisteredPlan:
        return plan.of_setup(self.setup(config, lock.terms if lock else None), lock)

    def recorded_terms(self, folder: Path, lock: Lock) -> Json:
        manifest = Run(folder).read_manifest(self.setup_type.manifest_type)
        return plan.of_manifest(self.setup_type, manifest, lock)
