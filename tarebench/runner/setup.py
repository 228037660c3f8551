"""Building an experiment's parts from its config. This needs no key, engine or extra."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, repeat

from tarebench.agent import AGENTS
from tarebench.core.config import Config
from tarebench.core.defaults import kept, kept_settings
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm, Experiment
from tarebench.core.kinds import Kind, Kinds
from tarebench.core.models import Json, validate
from tarebench.core.prices import Catalog
from tarebench.grading import GRADERS, Grader
from tarebench.interventions import INTERVENTIONS
from tarebench.providers.base import Provider
from tarebench.sandbox import preferred
from tarebench.tasks import SUITES, Suite

PROVIDERS: Kinds[Provider] = Kinds(
    "providers",
    anthropic="tarebench.providers.base:Provider",
    simulated="tarebench.providers.simulator:SimulatedProvider",
)


@dataclass(frozen=True)
class Setup:
    config: Config
    experiment: Experiment
    """With every default filled in and every model under its catalog id."""
    suite: Suite
    grader: Grader
    provider: Provider
    catalog: Catalog

    @classmethod
    def of(cls, config: Config, earlier: Json | None = None) -> "Setup":
        """`earlier` is the settings of the run or the lock to go on from, in the form of a lock's terms."""
        catalog, was = Catalog.load(config.conf_dirs), earlier or {}
        config = kept_config(config, was)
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
        fields = config.model_dump(include={"name", "hypothesis", "limits", "repeats", "seed", "retries"})
        analysis = {"control": next(iter(arms))} | config.analysis
        suite = SUITES.build(config.suite, "suite")
        experiment = validate(Experiment, {**fields, "arms": arms, "analysis": analysis}, "config")
        setup = cls(
            config=config,
            experiment=experiment.model_copy(
                update={"analysis": kept(experiment.analysis, was.get("analysis"))}
            ),
            suite=suite,
            grader=kept(GRADERS.build(suite.grader, "suite.grader"), was.get("suite", {}).get("grader")),
            provider=kept(PROVIDERS.build(config.provider, "provider"), was.get("provider")),
            catalog=catalog,
        )
        for model in setup.models():
            catalog.models[model].price(datetime.now(UTC).date())  # Refuses one without a price today.
        return setup

    def parts(self) -> list[Kind]:
        """Every arm's agent and interventions, and the grader."""
        return [*arm_parts(self.experiment), self.grader]

    def models(self) -> set[str]:
        """Every model that a trial may call."""
        names: set[str | None] = set()
        for arm in self.experiment.arms.values():
            names |= {
                arm.model,
                arm.plan_model,
                arm.rework.model if arm.rework else None,
                *AGENTS.build(arm.agent).models(),
            }
            names |= {name for spec in arm.interventions for name in INTERVENTIONS.build(spec).models()}
        return {self.catalog.resolve(name) for name in names if name}


def kept_config(config: Config, earlier: Json) -> Config:
    """`config`, with the earlier `limits`, `repeats` and `seed` wherever no file or override states them."""
    return kept(config, {name: earlier[name] for name in ("limits", "repeats", "seed") if name in earlier})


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
