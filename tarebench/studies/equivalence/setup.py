"""A run's parts from its config, what a lock fixes of them, and whether a folder holds the same run."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from tarebench import __version__
from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.errors import InputError, suggest
from tarebench.core.kinds import Spec
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json, digest, validate
from tarebench.core.prices import Catalog
from tarebench.providers.base import Provider
from tarebench.providers.simulator import SimulatedProvider
from tarebench.runner.earlier import as_in_lock, without_added
from tarebench.runner.setup import PROVIDERS, kept_config
from tarebench.store.differences import refuse_changes
from tarebench.studies.equivalence import harness, views
from tarebench.studies.equivalence.cases import Case, DecisionPoints
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.records import CaseInfo, EquivalenceDesign, EquivalenceManifest, Variant

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EquivalenceSetup:
    """Building one needs no key, data or extra."""

    config: Config
    design: EquivalenceDesign
    suite: DecisionPoints
    provider: Provider
    catalog: Catalog

    @classmethod
    def of(cls, config: Config, settings: Json, earlier: Json | None = None) -> "EquivalenceSetup":
        """`earlier` is the settings of the run or the lock to go on from, in the form of a lock's terms."""
        catalog, was = Catalog.load(config.conf_dirs), earlier or {}
        config = kept_config(config, was)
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
        design, provider = (
            validate(EquivalenceDesign, fields, "config"),
            PROVIDERS.build(config.provider, "provider"),
        )
        design, provider = kept(design, was), kept(provider, was.get("provider"))
        if any(arm.grader != "model" for arm in arms.values()) and provider.paid:
            raise InputError("A fake grader is played by the simulated provider. Add provider=simulated.")
        planted = provider.effects if isinstance(provider, SimulatedProvider) else {}
        for name in {design.analysis.incumbent, *planted} - set(arms):
            raise InputError(f"There is no arm {name!r}. {suggest(name, arms)}")
        if config.suite.get("kind") != "decision_points":
            raise InputError("This study takes suite=decision_points. Name recordings with suite.path.")
        suite = kept(validate(DecisionPoints, config.suite, "suite"), was.get("suite"))
        return cls(config, design, suite, provider, catalog)

    @property
    def models(self) -> set[str]:
        named = {arm.model for arm in self.design.arms.values()}
        return named | set(map(self.catalog.resolve, views.compressor(self.design.compressor).models()))

    def check(self) -> None:
        """The budget, the key and the extras."""
        problems = []
        if self.provider.paid and self.config.budget_usd is None:
            problems.append("A paid run needs a budget. Add budget_usd=DOLLARS; it is never exceeded.")
        if self.config.engine.get("kind") != "local":
            problems.append("This study runs on this machine alone. Leave out `engine`, and set `workers`.")
        if isinstance(self.provider, SimulatedProvider) and self.provider.base_url:
            problems.append(
                "This study starts a simulator that knows its cases. Leave out provider.base_url."
            )
        try:
            views.compressor(self.design.compressor).check()
            for model in self.models:
                self.provider.route(model, self.catalog)
        except InputError as error:
            problems.append(str(error))
        if problems:
            raise InputError("\n".join(problems))

    def check_acts(self, cases: list[Case]) -> None:
        """A compressor that changes no held-out case can give no verdict, and that is known for free."""
        design = self.design
        if not self.provider.paid or views.compressor(design.compressor).models():
            return
        name = next(name for name, view in views.VIEWS.items() if view.column == design.analysis.metric)
        for case in (case for case in cases if case.held_out):
            scoped = views.Scoped.of(design.compressor, views.VIEWS[name], case)
            request = views.request(case, name, design.control_chars)
            model = design.arms[design.analysis.incumbent].model
            # A crash on one case is that case's result, which the run records.
            with suppress(Exception):
                scoped.rewrite(request | {"model": model, "max_tokens": design.max_tokens})
            if scoped.actions:
                return
        raise InputError(
            f"The compressor {design.compressor['kind']} changes no held-out case in the view {name}, so the "
            "run could give no verdict. Change its settings, the cases or analysis.metric."
        )

    def describe(self, study: Spec, cases: list[Case]) -> EquivalenceManifest:
        return EquivalenceManifest(
            experiment=self.config.name,
            hypothesis=self.config.hypothesis,
            study=study,
            created_at=datetime.now(UTC),
            design=self.design,
            suite=self._suite(),
            cases={case.id: _info(case) for case in cases},
            views=tuple(views.asked_views(self.design.compressor)),
            provider=self._provider(),
            upstream=self.provider.upstream(self.models, self.catalog),
            versions={"tarebench": __version__, "harness": harness.version(), **self._versions()},
            prices=self.catalog,
            rerun=self.config.command,
        )

    def terms(self, lock: Lock | None) -> RegisteredPlan:
        fixed = _terms(self.design, self._suite(), self._provider(), self.catalog)
        left_open = {}
        try:
            fixed["versions"] = self._versions()
        except InputError:
            fixed["versions"] = _prompts()
            left_open["versions"] = "The compressor was not installed. A run's manifest records its version."
        if lock and "versions" in lock.left_open:
            fixed["versions"] = _prompts()
        if self.suite.path:
            fixed["cases"] = _hash({case.id: _info(case) for case in self.suite.draw(self.design.seed)})
        return RegisteredPlan(
            fixed=as_in_lock(fixed, lock, EquivalenceDesign, suite=DecisionPoints) if lock else fixed,
            left_open=left_open,
        )

    def _suite(self) -> Spec:
        """Pinned files and a seed fix the cases, with nothing downloaded."""
        return self.suite.model_dump(mode="json", exclude={"path", "sources"}) | {"pins": self.suite.pins()}

    def _provider(self) -> Spec:
        return self.provider.model_dump(mode="json", exclude=self.provider.operational)

    def _versions(self) -> dict[str, str]:
        return _prompts() | views.compressor(self.design.compressor).versions()


def recorded_terms(manifest: EquivalenceManifest, lock: Lock) -> Json:
    fixed = _terms(manifest.design, manifest.suite, manifest.provider, manifest.prices)
    fixed["versions"] = {name: manifest.versions.get(name) for name in lock.terms["versions"]}
    if "cases" in lock.terms:
        fixed["cases"] = _hash(manifest.cases)
    return as_in_lock(fixed, lock, EquivalenceDesign, suite=DecisionPoints)


def settings_of(manifest: EquivalenceManifest) -> Json:
    """What a run began with, in the form of a lock's terms."""
    return _terms(manifest.design, manifest.suite, manifest.provider, manifest.prices)


def open_run(folder: Folder, wanted: EquivalenceManifest, mix_harnesses: bool) -> None:
    """Start the run, or make sure that the one in the folder is the same experiment."""
    path, was = folder.run.path, folder.run.earlier(EquivalenceManifest)
    if not (was and any(file.stat().st_size for file in path.glob("*.jsonl"))):
        folder.save(wanted)
        return
    identity = _identity(was)
    refuse_changes(
        path, identity, without_added(_identity(wanted), identity, EquivalenceDesign, suite=DecisionPoints)
    )
    others = {answer.harness for answer in folder.answers} - {harness.version()}
    if (others or was.versions["prompts"] != wanted.versions["prompts"]) and not mix_harnesses:
        raise InputError(
            f"{path} was begun by the harness {was.versions['harness']}, and this is {harness.version()}: a "
            "prompt or the code that asks has changed. Start a new run with out=DIR or, if the change cannot "
            "alter an answer, add study.mix_harnesses=true."
        )
    same_prompts = was.versions["prompts"] == wanted.versions["prompts"]
    # The compressor is built from the manifest, so that takes any setting which is newer than the run.
    design = was.design.model_copy(update={"compressor": wanted.design.compressor})
    registration = wanted.registration if same_prompts else None
    folder.save(was.model_copy(update={"design": design, "registration": registration}))


def _identity(manifest: EquivalenceManifest) -> Json:
    identity = manifest.model_dump(mode="json", include={"experiment", "suite", "provider", "versions"})
    for name in ("tarebench", "harness", "prompts"):
        del identity["versions"][name]
    # A copy of the pinned files gives the same cases, and so the same run.
    del identity["suite"]["pins"]
    return identity | manifest.design.model_dump(mode="json") | {"cases": _hash(manifest.cases)}


def _variant(name: str, written: Json, catalog: Catalog) -> Variant:
    arm = validate(Variant, written, f"arms.{name}")
    model = catalog.resolve(arm.model)
    if arm.effort and arm.effort not in catalog.models[model].efforts:
        log.info("%s does not take the effort %s, so none is sent for %s.", model, arm.effort, name)
        arm = arm.model_copy(update={"effort": None})
    return arm.model_copy(update={"model": model})


def _terms(design: EquivalenceDesign, suite: Spec, provider: Spec, catalog: Catalog) -> Json:
    models = sorted({arm.model for arm in design.arms.values()})
    prices = {
        name: catalog.models[name].model_dump(mode="json", include={"prices"}, exclude_defaults=True)
        for name in models
    }
    return design.model_dump(mode="json") | {"suite": suite, "provider": provider, "prices": prices}


def _prompts() -> dict[str, str]:
    return {"prompts": digest(harness.prompts())[:16]}


def _info(case: Case) -> CaseInfo:
    return CaseInfo(run=case.run, held_out=case.held_out, digest=case.digest)


def _hash(cases: dict[str, CaseInfo]) -> str:
    return digest({name: case.model_dump() for name, case in cases.items()})[:16]
