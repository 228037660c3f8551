"""The set-up of a benchmark: its arms, tasks, grader and sandboxes."""

import logging
import math
import secrets
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, repeat
from typing import ClassVar

from tarebench.agent import AGENTS
from tarebench.core.config import Config
from tarebench.core.defaults import kept, kept_settings
from tarebench.core.design import Tiers
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm, Experiment
from tarebench.core.kinds import Kind, Spec
from tarebench.core.lock import Lock, Registration
from tarebench.core.models import Json, validate
from tarebench.core.prices import Catalog
from tarebench.core.records import Manifest, SuiteInfo, TaskInfo
from tarebench.core.task import Task
from tarebench.core.text import dollars
from tarebench.grading import GRADERS, Grader
from tarebench.interventions import INTERVENTIONS, SpawnRequest
from tarebench.interventions.router import Router
from tarebench.sandbox import Sandboxes, preferred
from tarebench.setup.base import Setup
from tarebench.setup.workloads import default_limits, workload
from tarebench.store import Run
from tarebench.tasks import SUITES, Suite

log = logging.getLogger(__name__)

_OF_THE_MACHINE = ("runs_in", "engine_socket", "build_network")


@dataclass(frozen=True)
class BenchmarkSetup(Setup[Manifest]):
    manifest_type = Manifest
    settings_types: ClassVar[Json] = {"model": Experiment}
    locked_price_fields: ClassVar[set[str]] = {"prices", "factors", "web_search_usd"}
    uses_sandboxes = True

    experiment: Experiment
    """With every default filled in and every model under its catalog id."""
    suite: Suite
    grader: Grader

    @classmethod
    def of(cls, config: Config, earlier: Json | None = None) -> "BenchmarkSetup":
        config, provider, catalog, was = cls.shared(config, earlier)
        if was:
            sandbox = config.sandbox | kept_settings(preferred(config.sandbox), was.get("sandbox"))
            config = config.model_copy(update={"sandbox": sandbox})
        arms = {
            name: _arm(config, name, arm, catalog, was.get("arms", {}).get(name, {}))
            for name, arm in config.arms.items()
            if arm is not None
        }
        if len(arms) < 2:
            raise InputError("arms: an experiment needs a control and at least one other arm.")
        if config.coupled and not config.traces:
            raise InputError("coupled=true takes the control's replies from its trace. Set traces=true.")
        fields = config.model_dump(
            include={"name", "hypothesis", "limits", "repeats", "seed", "retries", "coupled"}
        )
        analysis = {"control": next(iter(arms))} | config.analysis
        suite = SUITES.build(config.suite, "suite")
        if "limits" not in was:
            stated = config.limits.model_dump(exclude_unset=True)
            fields["limits"] = default_limits(arms.values(), suite) | stated
        experiment = validate(Experiment, {**fields, "arms": arms, "analysis": analysis}, "config")
        setup = cls(
            config=config,
            experiment=experiment.model_copy(
                update={"analysis": kept(experiment.analysis, was.get("analysis"))}
            ),
            suite=suite,
            grader=kept(GRADERS.build(suite.grader, "suite.grader"), was.get("suite", {}).get("grader")),
            provider=provider,
            earlier=was,
            catalog=catalog,
        )
        for model in setup.models():
            catalog.models[model].price(datetime.now(UTC).date())  # Refuses one without a price today.
        return setup

    def parts(self) -> list[Kind]:
        return [*arm_parts(self.experiment), self.grader]

    def models(self) -> set[str]:
        return {name for arm in self.experiment.arms.values() for name in self.models_of(arm)}

    def models_of(self, arm: Arm) -> set[str]:
        names = {arm.model, arm.plan_model, arm.rework.model if arm.rework else None}
        names.update(AGENTS.build(arm.agent).models())
        names.update(name for spec in arm.interventions for name in INTERVENTIONS.build(spec).models())
        return {self.catalog.resolve(name) for name in names if name}

    @cached_property
    def call_room(self) -> float:
        """What the budget must hold for a usual trial's last call, if an agent sets no limit on a reply."""
        return max(
            AGENTS.build(arm.agent).unlimited_call(
                self.catalog.models[model], workload(arm, self.suite).last_prompt_bytes
            )
            for arm in self.experiment.arms.values()
            for model in (arm.model, *([arm.rework.model] if arm.rework else []))
        )

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        budget, arms, limit = (
            self.config.budget_usd,
            len(self.experiment.arms),
            self.experiment.limits.cost_usd,
        )
        if budget is not None and self.call_room and budget < (needed := arms * limit + self.call_room):
            yield (
                f"budget_usd={budget:g} is too little to start. The agent sets no limit on a reply, so the "
                f"budget must hold about {dollars(self.call_room)} for the dearest that one call could be, "
                f"beside {arms} trials with limits.cost_usd={limit:g}. Only the real cost is spent. Set "
                f"budget_usd to {math.ceil(needed)} plus what you mean to spend, lower limits.cost_usd, or "
                "choose a cheaper model."
            )

    @cached_property
    def tasks(self) -> list[Task]:
        return self.suite.load()

    def suite_tasks(self) -> int:
        """How many tasks a larger run could have."""
        if len(self.tasks) != self.suite.limit:
            return len(self.tasks)
        return max(len(self.tasks), len(self.suite.model_copy(update={"limit": None}).outline()))

    def to_download(self) -> int:
        # A suite that would have to download its tasks outlines them without digests.
        return sum(not task.digest for task in self.suite.outline())

    @cached_property
    def sandboxes(self) -> Sandboxes:
        used_before = self.earlier.get("sandbox", {}).get("kind")
        return choose_sandboxes(self.config.sandbox, trusted=not self.provider.paid, used_before=used_before)

    def describe(self, registration: Registration | None) -> Manifest:
        run = Run(self.config.folder)
        return Manifest(
            # The id stays, because it labels any container that a killed run left.
            run_id=run.manifest.run_id if run.exists else secrets.token_hex(6),
            experiment=self.experiment,
            sandbox=self.sandboxes.model_dump(mode="json"),
            suite=self._suite_info(self.tasks),
            routes=_routes(self.experiment.analysis.tiers, self.tasks),
            **self.manifest_fields(registration),
        )

    @staticmethod
    def identity(manifest: Manifest) -> Json:
        identity = manifest.model_dump(
            mode="json", include={"experiment", "provider", "sandbox", "suite", "versions"}
        )
        identity["suite"]["tasks"] = {task.id: task.digest[:12] for task in manifest.suite.tasks}
        del identity["versions"]["tarebench"], identity["experiment"]["hypothesis"]
        del identity["experiment"]["retries"]
        return identity

    def resumed(self, run: Run, was: Manifest, wanted: Manifest) -> Json:
        """Trials are built from the manifest, so it takes the new retries and any setting newer than it."""
        old, new, retries = was.experiment, wanted.experiment, was.earlier_retries
        if new.retries != old.retries:
            log.info("retries was %d, and is %d from here on.", old.retries, new.retries)
            retries += (old.retries,)
        unchanged = {"hypothesis": old.hypothesis, "arms": {name: new.arms[name] for name in old.arms}}
        reuse, days = was.reuse, self.config.reuse_days
        if reuse and days:
            reuse = reuse.model_copy(update={"max_age_days": days})
        return {"experiment": new.model_copy(update=unchanged), "earlier_retries": retries, "reuse": reuse}

    def way_to_keep(self, run: Run, was: Manifest, wanted: Manifest) -> str:
        old, new = was.experiment, wanted.experiment
        tasks = [{task.id for task in each.suite.tasks} for each in (was, wanted)]
        if not (old.arms != new.arms or old.repeats < new.repeats or tasks[1] - tasks[0]):
            return ""
        apart = " coupled=false" if new.coupled else ""
        return (
            "\nTo add or change an arm, or add tasks or repeats, and pay only for what is missing, add "
            f"reuse={shlex.quote(str(run.path))}{apart} out=DIR."
        )

    def plan_settings(self) -> Json:
        # A paid run never falls back to this machine.
        sandbox = preferred(self.config.sandbox).model_dump(mode="json")
        return _settings(self.experiment, self.provider_settings, sandbox, self._suite_info([])) | {
            "upstream": self.provider.upstream(self.models(), self.catalog),
            "prices": self.locked_prices(self.catalog, self.models()),
        }

    def plan_tasks(self, lock: Lock | None, left_open: dict[str, str]) -> Json:
        suite = self.suite
        if not (lock and "tasks" in lock.left_open):
            try:
                return {"tasks": _hashes(self.tasks)}
            except InputError:
                if lock or suite.path:
                    raise
        left_open["tasks"] = (
            "The tasks could not be fetched where the lock was written, so it fixes their source and number "
            "and not their hashes. A run's manifest records the revision and the hashes."
        )
        settings = suite.model_dump(mode="json", exclude={"name", "real", "grader"})
        # With no hashes to hold it to, a file of the user's could hold any tasks.
        settings |= {"path": "a local copy" if suite.path else None, "count": len(suite.outline())}
        return {"tasks": settings}

    @staticmethod
    def settings_of(manifest: Manifest) -> Json:
        settings = _settings(manifest.experiment, manifest.provider, manifest.sandbox, manifest.suite)
        return settings | {"sandbox": manifest.sandbox, "suite": {"grader": manifest.suite.grader}}

    @staticmethod
    def recorded(manifest: Manifest, lock: Lock) -> Json:
        fixed = _settings(manifest.experiment, manifest.provider, manifest.sandbox, manifest.suite)
        fixed["upstream"] = manifest.upstream
        # Which endings are faults is this release's, and no part of a manifest.
        fixed["exclusions"]["faults"] = lock.terms["exclusions"]["faults"]
        if "tasks" not in lock.left_open:
            fixed["tasks"] = _hashes(manifest.suite.tasks)
        return fixed

    def _suite_info(self, tasks: list[Task]) -> SuiteInfo:
        return self.suite.info(tasks).model_copy(update={"grader": self.grader.model_dump(mode="json")})


def choose_sandboxes(spec: Spec, *, trusted: bool, used_before: str | None = None) -> Sandboxes:
    """`auto` is Docker if an engine answers. It falls back to this machine only for `trusted` commands."""
    auto = spec.get("kind") == "auto"
    sandboxes = preferred(spec)
    if auto and trusted and used_before == "local":
        return choose_sandboxes({"kind": "local"}, trusted=True)
    try:
        sandboxes.check()
    except InputError:
        if not (auto and trusted and not used_before):
            raise
        log.info("No Docker engine answers, so commands run in a temporary folder on this machine.")
        return choose_sandboxes({"kind": "local"}, trusted=True)
    return sandboxes


def arm_parts(experiment: Experiment) -> list[Kind]:
    arms = experiment.arms.values()
    agents = [AGENTS.build(arm.agent) for arm in arms]
    return [*agents, *(INTERVENTIONS.build(spec) for arm in arms for spec in arm.interventions)]


def _arm(config: Config, name: str, written: Json, catalog: Catalog, was: Json) -> Arm:
    where = f"arms.{name}"
    agent = written.get("agent") or {}
    if isinstance(agent, dict) and agent.get("kind") in (None, config.agent.get("kind")):
        agent = config.agent | agent
    arm = validate(Arm, {"model": config.model, "effort": config.effort, **written, "agent": agent}, where)
    arm = kept(arm, was)
    model = catalog.resolve(arm.model)
    choices = [(arm.model, arm.effort), *([(arm.rework.model, arm.rework.effort)] if arm.rework else [])]
    for chosen, effort in choices:
        efforts = catalog.models[catalog.resolve(chosen)].efforts
        if effort and effort not in efforts:
            fix = f"Choose from: {', '.join(efforts)}." if efforts else "Set effort=null."
            raise InputError(f"{where}: {chosen} does not take the effort {effort!r}. {fix}")
    interventions = (
        kept(INTERVENTIONS.build(spec, f"{where}.interventions"), earlier)
        for spec, earlier in zip(
            arm.interventions, chain(was.get("interventions", ()), repeat(None)), strict=False
        )
    )
    return arm.model_copy(
        update={
            "agent": kept(AGENTS.build(arm.agent, "agent"), was.get("agent")).model_dump(mode="json"),
            "model": model,
            "plan_model": arm.plan_model and catalog.resolve(arm.plan_model),
            "rework": arm.rework
            and arm.rework.model_copy(update={"model": catalog.resolve(arm.rework.model)}),
            "interventions": tuple(intervention.model_dump(mode="json") for intervention in interventions),
        }
    )


def _routes(tiers: Tiers | None, tasks: list[Task]) -> dict[str, str]:
    """The router starts from the frontier tier, so a task stays there unless it may safely go down."""
    if not tiers:
        return {}
    router = Router(kind="router")
    chosen = {task.id: router.decide(SpawnRequest(prompt=task.prompt), "frontier")[0] for task in tasks}
    return {task: getattr(tiers, tier or "frontier") for task, tier in chosen.items()}


def _hashes(tasks: Iterable[Task | TaskInfo]) -> dict[str, str]:
    return {task.id: f"sha256:{task.digest[:16]}" for task in tasks}


def portable(spec: Spec) -> Spec:
    return {name: value for name, value in spec.items() if name not in _OF_THE_MACHINE}


def _settings(experiment: Experiment, provider: Spec, sandbox: Spec, suite: SuiteInfo) -> Json:
    return {
        "primary_metric": "cost_per_solved_ratio",
        **experiment.model_dump(mode="json", exclude={"name", "hypothesis", "retries"}),
        "exclusions": {
            "faults": sorted(ending.value for ending in Ending if ending.is_fault),
            "retries": experiment.retries,
            "then": "the block leaves every arm",
        },
        "provider": provider,
        "sandbox": portable(sandbox),
        "suite": {"name": suite.name, "real": suite.real, "grader": portable(suite.grader)},
    }
