"""The set-up of decision equivalence: its arms, compressor and cases."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.errors import InputError, suggest
from tarebench.core.kinds import Kind, Spec
from tarebench.core.lock import Lock, Registration
from tarebench.core.models import Json, digest, validate
from tarebench.core.prices import Catalog
from tarebench.providers.simulator import SimulatedProvider
from tarebench.setup.base import Setup
from tarebench.store import Run
from tarebench.studies.equivalence import harness, views
from tarebench.studies.equivalence.cases import Case, DecisionPoints
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.records import CaseInfo, EquivalenceDesign, EquivalenceManifest, Variant
from tarebench.wire import DEFAULT_WIRE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EquivalenceSetup(Setup[EquivalenceManifest]):
    manifest_type = EquivalenceManifest
    settings_types: ClassVar[Json] = {"model": EquivalenceDesign, "suite": DecisionPoints}
    locked_price_fields: ClassVar[set[str]] = {"prices"}

    design: EquivalenceDesign
    suite: DecisionPoints
    mix_harnesses: bool

    @classmethod
    def of(cls, config: Config, settings: Json, earlier: Json | None = None) -> "EquivalenceSetup":
        config, provider, catalog, was = cls.shared(config, earlier)
        defaults = {"model": config.model, "effort": config.effort, "grader": settings["grader"]}
        arms = {
            name: _variant(name, defaults | arm, catalog)
            for name, arm in config.arms.items()
            if arm is not None
        }
        fields = {
            "arms": arms,
            "analysis": {"incumbent": next(iter(arms), "")} | config.analysis,
            "compressor": kept(views.compressor(settings["compressor"]), was.get("compressor")).model_dump(
                mode="json"
            ),
            **{name: settings[name] for name in ("max_tokens", "control_chars")},
            **config.model_dump(include={"limits", "repeats", "seed"}),
        }
        design = kept(validate(EquivalenceDesign, fields, "config"), was)
        if any(arm.grader != "model" for arm in arms.values()) and provider.paid:
            raise InputError("A fake grader is played by the simulated provider. Add provider=simulated.")
        planted = provider.effects if isinstance(provider, SimulatedProvider) else {}
        if unknown := {design.analysis.incumbent, *planted} - set(arms):
            name = min(unknown)
            raise InputError(f"There is no arm {name!r}. {suggest(name, arms)}")
        if config.suite.get("kind") != "decision_points":
            raise InputError("This study takes suite=decision_points. Name recordings with suite.path.")
        suite = kept(validate(DecisionPoints, config.suite, "suite"), was.get("suite"))
        return cls(config, provider, catalog, was, design, suite, settings["mix_harnesses"])

    def parts(self) -> list[Kind]:
        return [views.compressor(self.design.compressor)]

    def own_versions(self) -> dict[str, str]:
        return {"prompts": digest(harness.prompts())[:16]}

    @cached_property
    def tasks(self) -> list[Case]:
        return self.suite.draw(self.design.seed)

    def to_download(self) -> int:
        return 0 if self.suite.path else self.suite.limit

    def models(self) -> set[str]:
        named = {arm.model for arm in self.design.arms.values()}
        return named | set(map(self.catalog.resolve, views.compressor(self.design.compressor).models()))

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if self.config.engine.get("kind") != "local":
            yield "This study runs on this machine alone. Leave out `engine`, and set `workers`."
        if isinstance(self.provider, SimulatedProvider) and self.provider.base_url:
            yield "This study starts a simulator that knows its cases. Leave out provider.base_url."

    def _check_acts(self) -> None:
        """A compressor that changes no held-out case can give no verdict, and that is known for free."""
        design = self.design
        if not self.provider.paid or views.compressor(design.compressor).models():
            return
        name = next(name for name, view in views.VIEWS.items() if view.column == design.analysis.metric)
        for case in (case for case in self.tasks if case.held_out):
            scoped = views.Scoped.of(design.compressor, views.VIEWS[name], case)
            request = views.request(case, name, design.control_chars)
            model = design.arms[design.analysis.incumbent].model
            # A crash on one case is that case's result, which the run records.
            with suppress(Exception):
                scoped.rewrite(DEFAULT_WIRE.with_model(request, model, design.max_tokens, None))
            if scoped.actions:
                return
        raise InputError(
            f"The compressor {design.compressor['kind']} changes no held-out case in the view {name}, so the "
            "run could give no verdict. Change its settings, the cases or analysis.metric."
        )

    def describe(self, registration: Registration | None) -> EquivalenceManifest:
        self._check_acts()
        return EquivalenceManifest(
            experiment=self.config.name,
            hypothesis=self.config.hypothesis,
            study={"kind": self.config.study["kind"]},
            design=self.design,
            suite=self._suite(),
            cases=_infos(self.tasks),
            views=tuple(views.asked_views(self.design.compressor)),
            **self.manifest_fields(registration, harness=harness.version()),
        )

    @staticmethod
    def identity(manifest: EquivalenceManifest) -> Json:
        identity = manifest.model_dump(mode="json", include={"experiment", "suite", "provider", "versions"})
        for name in ("tarebench", "harness", "prompts"):
            del identity["versions"][name]
        # A copy of the pinned files gives the same cases, and so the same run.
        del identity["suite"]["pins"]
        return identity | manifest.design.model_dump(mode="json") | {"cases": _hash(manifest.cases)}

    def resumed(self, run: Run, was: EquivalenceManifest, wanted: EquivalenceManifest) -> Json:
        others = {answer.harness for answer in Folder(run.path).answers} - {harness.version()}
        same_prompts = was.versions["prompts"] == wanted.versions["prompts"]
        if (others or not same_prompts) and not self.mix_harnesses:
            raise InputError(
                f"{run.path} was begun by the harness {was.versions['harness']}, and this is "
                f"{harness.version()}: a prompt or the code that asks has changed. Start a new run with "
                "out=DIR or, if the change cannot alter an answer, add study.mix_harnesses=true."
            )
        # The compressor is built from the manifest, so that takes any setting which is newer than the run.
        design = was.design.model_copy(update={"compressor": wanted.design.compressor})
        return {"design": design} if same_prompts else {"design": design, "registration": None}

    def plan_settings(self) -> Json:
        prices = self.locked_prices(self.catalog, {arm.model for arm in self.design.arms.values()})
        settings = {"suite": self._suite(), "provider": self.provider_settings, "prices": prices}
        return self.design.model_dump(mode="json") | settings

    def plan_tasks(self, lock: Lock | None, left_open: dict[str, str]) -> Json:
        return {"cases": _hash(_infos(self.tasks))} if self.suite.path else {}

    @staticmethod
    def settings_of(manifest: EquivalenceManifest) -> Json:
        return manifest.design.model_dump(mode="json") | {
            "suite": manifest.suite,
            "provider": manifest.provider,
        }

    @staticmethod
    def recorded(manifest: EquivalenceManifest, lock: Lock) -> Json:
        cases = {"cases": _hash(manifest.cases)} if "cases" in lock.terms else {}
        return EquivalenceSetup.settings_of(manifest) | cases

    def _suite(self) -> Spec:
        """Pinned files and a seed fix the cases, with nothing downloaded."""
        return self.suite.model_dump(mode="json", exclude={"path", "sources"}) | {"pins": self.suite.pins()}


def _variant(name: str, written: Json, catalog: Catalog) -> Variant:
    arm = validate(Variant, written, f"arms.{name}")
    model = catalog.resolve(arm.model)
    if arm.effort and arm.effort not in catalog.models[model].efforts:
        log.info("%s does not take the effort %s, so none is sent for %s.", model, arm.effort, name)
        arm = arm.model_copy(update={"effort": None})
    return arm.model_copy(update={"model": model})


def _infos(cases: list[Case]) -> dict[str, CaseInfo]:
    return {case.id: CaseInfo(run=case.run, held_out=case.held_out, digest=case.digest) for case in cases}


def _hash(cases: dict[str, CaseInfo]) -> str:
    return digest({name: case.model_dump() for name, case in cases.items()})[:16]
