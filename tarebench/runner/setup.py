"""Building an experiment's parts from its config. This needs no key, engine or extra."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tarebench.agent import AGENTS
from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm, Experiment
from tarebench.core.kinds import Kind, Kinds
from tarebench.core.models import Json, validate
from tarebench.core.prices import Catalog
from tarebench.core.provider import Provider
from tarebench.grading import GRADERS, Grader
from tarebench.interventions import INTERVENTIONS
from tarebench.tasks import SUITES, Suite

PROVIDERS: Kinds[Provider] = Kinds(
    "providers",
    anthropic="tarebench.core.provider:Provider",
    simulated="tarebench.simulator:SimulatedProvider",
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
    def of(cls, config: Config) -> "Setup":
        catalog = Catalog.load(config.conf_dirs)
        arms = {
            name: _arm(config, name, arm, catalog) for name, arm in config.arms.items() if arm is not None
        }
        if len(arms) < 2:
            raise InputError("arms: an experiment needs a control and at least one other arm.")
        fields = config.model_dump(include={"name", "hypothesis", "limits", "repeats", "seed", "retries"})
        analysis = {"control": next(iter(arms))} | config.analysis
        suite = SUITES.build(config.suite, "suite")
        setup = cls(
            config=config,
            experiment=validate(Experiment, {**fields, "arms": arms, "analysis": analysis}, "config"),
            suite=suite,
            grader=GRADERS.build(suite.grader, "suite.grader"),
            provider=PROVIDERS.build(config.provider, "provider"),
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


def arm_parts(experiment: Experiment) -> list[Kind]:
    arms = experiment.arms.values()
    agents = [AGENTS.build(arm.agent) for arm in arms]
    return [*agents, *(INTERVENTIONS.build(spec) for arm in arms for spec in arm.interventions)]


def _arm(config: Config, name: str, written: Json, catalog: Catalog) -> Arm:
    where = f"arms.{name}"
    agent = written.get("agent") or {}
    if isinstance(agent, dict) and agent.get("kind") in (None, config.agent.get("kind")):
        agent = config.agent | agent
    arm = validate(Arm, {"model": config.model, "effort": config.effort, **written, "agent": agent}, where)
    model = catalog.resolve(arm.model)
    choices = [(arm.model, arm.effort), *([(arm.rework.model, arm.rework.effort)] if arm.rework else [])]
    for chosen, effort in choices:
        efforts = catalog.models[catalog.resolve(chosen)].efforts
        if effort and effort not in efforts:
            fix = f"Choose from: {', '.join(efforts)}." if efforts else "Set effort=null."
            raise InputError(f"{where}: {chosen} does not take the effort {effort!r}. {fix}")
    interventions = (INTERVENTIONS.build(spec, f"{where}.interventions") for spec in arm.interventions)
    return arm.model_copy(
        update={
            "agent": AGENTS.build(arm.agent, "agent").model_dump(mode="json"),
            "model": model,
            "plan_model": arm.plan_model and catalog.resolve(arm.plan_model),
            "rework": arm.rework
            and arm.rework.model_copy(update={"model": catalog.resolve(arm.rework.model)}),
            "interventions": tuple(intervention.model_dump(mode="json") for intervention in interventions),
        }
    )
